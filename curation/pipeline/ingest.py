"""The steps of an ingest, from reports that were read to scored candidates.

Each step commits whole, so the next ingest finishes an interrupted one.
"""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module

from sqlmodel import Session

from curation.messages import Progress
from curation.pipeline.retrain import retrain
from curation.pipeline.set_aside import Attempts, set_aside_batches, unfinished_holding
from curation.pipeline.shards import Spread, analyse_batch
from curation.pipeline.threads import in_background
from curation.reports.batches import add_batch, plan_batches, unfinished_batches
from curation.reports.changes import Changes, find_changes
from curation.reports.choosing import remember
from curation.reports.fingerprints import fingerprints
from curation.reports.incoming import Incoming, Reading, summarised
from curation.reports.removed import lift_removals
from curation.reports.replaced_values import remember_exports, remember_replaced
from curation.reports.state import Stage, reinstated, stage
from curation.results import Ingested
from curation.settings import Settings
from curation.text.analysers import analyser_for
from models.database import Database
from models.tables import Batch

LOADING = "Loading the models, which are fetched on first use"


def ingest(database: Database, settings: Settings, reading: Reading, name: str | None, progress: Progress) -> Ingested:
    """Store a reading's new and revised reports, then analyse and score them and any other unfinished batch."""
    with database.changing_reports():
        with storing(database, settings, reading, name, progress) as (session, stored):
            again = asked_again(session, reading)
        return replace(stored, notes=stored.notes + finish(database, settings, stored.batches, progress, again=again))


@contextmanager
def storing(
    database: Database, settings: Settings, reading: Reading, name: str | None, progress: Progress
) -> Iterator[tuple[Session, Ingested]]:
    """Store a reading's reports, and yield the open transaction with the counts so far.

    The caller holds the ingest lock until it has called `finish`.
    """
    with database.read() as session:
        changes = find_changes(session, reading)
        batches = plan_batches(session, changes.reports, name, reading)
    if batches:
        progress(LOADING, 0, 0)
        analyser_for(settings)
    with database.lock("ranking") if changes.replaced else nullcontext(), database.write() as session:
        remember(session, reading.choices)
        _store(session, changes, batches)
        counts = len(changes.reports), len(changes.replaced), changes.count("known")
        yield session, Ingested([*batches], *counts, summarised([], changes.remarks), changes.count("updated"))


def _store(session: Session, changes: Changes, batches: dict[str, dict[str, Incoming]]) -> None:
    added = []
    if batches:
        from curation.maintenance.revising import revising

        with revising(session, changes.replaced.values()):
            added = [add_batch(session, reports, name) for name, reports in batches.items()]
        lift_removals(session, changes.lifted)
        remember_replaced(session, changes.replaced_values, added[-1].id)
    if changes.updated:
        from curation.maintenance.column_updates import update_columns

        update_columns(session, changes.updated, added[-1].id if added else None)
    remember_exports(session, changes.exports)


def asked_again(session: Session, reading: Reading) -> list[str]:
    """Return the unfinished batches that hold reports of the reading. The watched folder asks for none of them."""
    return [] if reading.is_watched else unfinished_holding(session, fingerprints(reading.reports))


def finish(
    database: Database,
    settings: Settings,
    added: Collection[str],
    progress: Progress,
    spread: Spread | None = None,
    again: Collection[str] = (),
) -> list[str]:
    """Analyse and score each batch that is stored but not finished, and return notes for the user.

    One that cannot be analysed is set aside. If the caller has `added` it or asks for it `again`, a `BatchError` is
    raised once the others are finished. Only those, and a rebuild, take up a batch that was set aside before.
    """
    own = {*added, *again}
    with database.read() as session:
        if not (stage(session) or _due(session, own) or reinstated(session)):
            return Attempts(database, own).conclude([])
    from curation.pipeline import rebuild

    rebuild.follow_models(database, settings)
    with database.read() as session:
        due, reached, notes = _due(session, own), stage(session), []
    attempts = Attempts(database, {batch.name for batch in due} if reached and not own else own)
    if not reached:
        _finish_reinstated(database, settings, progress)
    if reached is Stage.ANALYSING:
        analyse = partial(analyse_batch, database, settings, progress=progress, spread=spread)
        rebuild.analyse_all(database, partial(attempts.make, analyse))
    for batch in due:
        if resumed := batch.name not in added and not reached:
            # Said first, since a process that runs out of memory says nothing more.
            progress(f"Finishing the batch {batch.name!r}", 0, 0)
        found = attempts.make(partial(_finish_batch, database, settings, progress=progress, spread=spread), batch)
        if found is not None and (batch.name in added or not reached):
            why = "which had been set aside" if batch.fault else "whose ingest had been interrupted"
            notes += found + [f"Finished the batch {batch.name!r}, {why}."] * resumed
    if reached:
        _finish_reinstated(database, settings, progress)
        notes.append(rebuild.conclude(database, settings, progress))
    return attempts.conclude(notes)


def _due(session: Session, own: Collection[str]) -> list[Batch]:
    """Return the batches to finish, oldest first. One that was set aside is included if asked for, or in a rebuild."""
    retried = (batch for batch in set_aside_batches(session) if batch.name in own or stage(session))
    return sorted([*unfinished_batches(session), *retried], key=lambda batch: batch.id)


def _finish_reinstated(database: Database, settings: Settings, progress: Progress) -> None:
    """Analyse the earlier versions that a removal put back, if it could not do so itself."""
    with database.read() as session:
        if not reinstated(session):
            return
    from curation.categories import LOCK
    from curation.pipeline.reinstating import analyse_reinstated

    with database.lock("ranking"), database.lock(LOCK):
        analyse_reinstated(database, settings, progress)


def _finish_batch(
    database: Database, settings: Settings, batch: Batch, progress: Progress, spread: Spread | None
) -> list[str]:
    """Analyse a batch if it still needs that, score it, and return notes for the user."""
    analyser_for(settings)
    if not batch.has_terms:
        with in_background(_get_ready, database, settings):
            analyse_batch(database, settings, batch, progress, spread)
    from curation.pipeline.scoring import score_batch

    with database.lock("ranking"):
        return score_batch(database, settings, batch, progress)


def _get_ready(database: Database, settings: Settings) -> None:
    """Import the slow scoring libraries and retrain, while the batch is being analysed."""
    import_module("curation.pipeline.scoring")
    with database.lock("ranking"):
        retrain(database, settings, before_new_batch=True)
