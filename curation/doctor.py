"""The checks that `termtide doctor` runs on the database, the disk and the models."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from sqlalchemy.exc import DatabaseError
from sqlmodel import Session

from curation.errors import TermtideError
from curation.pipeline.clearing import CUT_SHORT, is_clearing_due
from curation.pipeline.set_aside import set_aside_batches, way_out, what_happened
from curation.reports.batches import unfinished_batches
from curation.reports.language import taken_for_english
from curation.reports.state import stage
from curation.text.analysers import changed_model

if TYPE_CHECKING:
    from curation.workspace import Workspace

RESTORE = "Restore the latest backup into a new workspace: `termtide restore FILE --workspace NEW`."
_LEAST_FREE = 200 * 2**20


@dataclass(frozen=True, slots=True)
class Check:
    """The result of one check. `remedy` is None when all is well."""

    subject: str
    finding: str
    remedy: str | None = None


def check_database(workspace: Workspace) -> Iterator[Check]:
    """Yield checks of the database's integrity, of unfinished work and of free disk space."""
    database = workspace.database
    try:
        with database.read() as session:
            damage = database.backend.damage(session.connection())
            loose_ends = [] if damage else list(_loose_ends(session, workspace))
    except DatabaseError as error:
        damage = str(error.orig)
    if damage:
        yield Check("Database", f"It is damaged: {' '.join(damage.split())}.", RESTORE)
    else:
        yield Check("Database", f"{database.backend.description}, with this release's tables.")
        yield from loose_ends
    # A removal rewrites the whole file, by way of a temporary one and the write-ahead log.
    needed = _LEAST_FREE + (2 * database.file.stat().st_size if database.file.exists() else 0)
    free = shutil.disk_usage(workspace.folder).free
    remedy = f"Make room for {needed // 2**20:,} MB. Old files in the workspace's backups folder can be deleted."
    yield Check("Disk", f"{free // 2**20:,} MB are free.", remedy if free < needed else None)


def check_models(workspace: Workspace) -> Iterator[Check]:
    """Yield a check that each model loads. A small one that is missing is fetched, and a large one is not."""
    from curation.maintenance.offline import awaits_fetching, model_name, models_in_use

    for setting, (subject, load, _, large) in models_in_use(workspace.settings).items():
        name = getattr(workspace.settings, setting)
        if large and awaits_fetching(name):
            yield Check(subject, f"{name} is not downloaded yet. Its first use fetches it, which needs a network.")
            continue
        try:
            load(model_name(workspace.settings, setting))
        except TermtideError as error:
            remedy = (
                "Check its name and the network. Without a network, run `termtide models save FOLDER` on a machine "
                f"that has one, bring the folder here, and `termtide settings set {setting} FOLDER/{setting}`."
            )
            if setting.endswith("second_encoder"):
                remedy += " Or rank terms without it: `termtide settings set second_encoder_words 0`."
            yield Check(subject, str(error), remedy)
        else:
            yield Check(subject, f"{name} loads.")


def _loose_ends(session: Session, workspace: Workspace) -> Iterator[Check]:
    """Yield a check for each piece of unfinished work: a rebuild, a batch, an upgrade or a removal."""
    if change := changed_model(session, workspace.settings):
        yield Check("Analysis", change, "Run `termtide rebuild`, or set it back.")
    elif stage(session):
        yield Check("Analysis", "A rebuild is unfinished.", "If none is running, go on with `termtide rebuild`.")
    elif batches := unfinished_batches(session):
        remedy = "If no ingest is running, ingest its files again."
        yield Check("Analysis", f"The batch {batches[0].name!r} is unfinished.", remedy)
    if finding := taken_for_english(session):
        yield Check("Languages", finding, "Run `termtide rebuild`. Decisions stay.")
    yield from (Check("Analysis", what_happened(batch), way_out(batch)) for batch in set_aside_batches(session))
    if is_clearing_due(session):
        yield Check("Removal", CUT_SHORT, "Run `termtide compact`.")
