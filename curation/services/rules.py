"""What reports are counted by: excluding reports, ignoring passages, and merging and grouping sites."""

import getpass
from collections.abc import Sequence

from sqlmodel import col, select

from curation.errors import InputError
from curation.host import reproducible
from curation.messages import Progress, silently
from curation.reports import exclusions, rules
from curation.reports.batches import report_ids
from curation.reports.rules import RuleSummary, SiteSummary
from curation.settings import Settings
from curation.text.masking import Mask
from models.database import Database
from models.rules import Rule
from models.vocabulary import RuleKind


@reproducible
class Rules:
    """Analysts' rules and exclusions, as `Workspace.rules` gives them. Each can be taken back, and nothing is removed.

    A rule holds for the stored reports and for later ones. `author` is by default the user who is logged in.
    """

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def exclude(self, reports: Sequence[str], reason: str = "", author: str | None = None) -> int:
        """Leave these reports out of all counts, and return how many of them counted until now."""
        return self._decide(reports, True, reason, author)

    def include(self, reports: Sequence[str], author: str | None = None) -> int:
        """Have these reports count, even against a rule, and return how many of them were excluded."""
        return self._decide(reports, False, "", author)

    def add(
        self, kind: RuleKind, subjects: Sequence[str], target: str = "", author: str | None = None
    ) -> list[RuleSummary]:
        """Make a rule of each subject, or none if one is unusable.

        | Kind | Subject | Target |
        |---|---|---|
        | `column`, `wording` | A condition such as "status=retracted", or a pattern, that excludes a report | Why |
        | `passage` | A pattern of text to ignore. Call `reanalyse` for the stored reports | Why |
        | `merge`, `group` | A site | The site or the group to count it under |
        """
        kind, who = RuleKind(kind), _author(author)
        subjects = _listed(subjects, "site" if kind in {RuleKind.MERGE, RuleKind.GROUP} else "condition or pattern")
        with self._database.write() as session:
            made = [rules.add_rule(session, kind, one, target, who) for one in subjects]
            return rules.described(session, made)

    def withdraw(self, id_: int, author: str | None = None) -> RuleSummary:
        """End a rule. After one for a passage, call `reanalyse`."""
        with self._database.write() as session:
            return rules.described(session, [rules.withdraw_rule(session, id_, _author(author))])[0]

    def reanalyse(self, progress: Progress = silently) -> int:
        """Analyse again the reports in which a passage is newly ignored, or no longer, and return their number."""
        from curation.pipeline.reanalysing import reanalyse

        return reanalyse(self._database, self._settings, progress)

    def all(self, *, withdrawn: bool = False) -> list[RuleSummary]:
        """Return the standing rules, or the `withdrawn` ones too, oldest first."""
        with self._database.read() as session:
            found = session.exec(select(Rule).order_by(col(Rule.id)))
            return rules.described(session, [rule for rule in found if withdrawn or not rule.withdrawn_at])

    def sites(self) -> list[SiteSummary]:
        """Return the sites in alphabetical order, with their reports, groups and spellings."""
        with self._database.read() as session:
            return rules.list_sites(session)

    def _decide(self, reports: Sequence[str], exclude: bool, reason: str, author: str | None) -> int:
        with self._database.write() as session:
            ids = report_ids(session, _listed(reports, "report's id"), "Nothing was changed.").values()
            Mask.read(session).refuse([reason])
            return exclusions.decide(session, ids, exclude, " ".join(reason.split()), _author(author))


def _listed(given: Sequence[str], what: str) -> Sequence[str]:
    if not given:
        raise InputError(f"No {what} was given.")
    return [given] if isinstance(given, str) else given


def _author(name: str | None) -> str:
    if name is not None and not name.strip():
        raise InputError("The author's name is empty.")
    return name or getpass.getuser()
