"""The rules for when reports are filed again under the accepted topics. `topics/refiling.py` does the filing."""

from curation.topics.steering.results import Change
from models.steering import Action


def calls_for_refiling_all(change: Change, *, new_seeds: bool = False) -> bool:
    """Return whether every report is to be filed at once: after new seeds or examples, or an undoing.

    Any other change waits for a retraining.
    """
    return new_seeds or change.action in {Action.CREATE, Action.IMPORT, Action.UNDO}


def batch_to_refile(newest: int | None, *, topics_changed: bool = False, just_filed: int | None = None) -> int | None:
    """Return the `newest` batch if it, and the latest reports before it, are to be filed again.

    They are once the topics have changed, or an older batch that had been set aside was filed after them.
    """
    overtaken = just_filed is not None and newest is not None and just_filed < newest
    return newest if topics_changed or overtaken else None
