"""From files to scored candidates. Each step commits whole, so the next ingest finishes an interrupted one."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module

from sqlmodel import Session

from curation.analysers import analyser_for
from curation.keeping.state import Stage, stage
from curation.meanwhile import meanwhile
from curation.progress import Progress
from curation.reports.batches import add_batch, plan_batches, unfinished_batches
from curation.reports.changes import Changes, find_changes
from curation.reports.choosing import remember
from curation.reports.incoming import Incoming, Reading, summarised
from curation.reports.removed import lift_removals
from curation.results import Ingested
from curation.retraining import retrain
from curation.settings import Settings
from curation.shares import Spread, analyse_batch
from curation.stuck_batches import way_out
from models.database import Database
from models.tables import Batch

LOADING = "Loading the models, which are fetched on first use"


def ingest(database: Database, settings: Settings, reading: Reading, name: str | None, progress: Progress) -> Ingested:
    with database.changing_reports():
        with storing(database, settings, reading, name, progress) as (_, stored):
            pass
        return replace(stored, notes=stored.notes + finish(database, settings, stored.batches, progress))


@contextmanager
def storing(
    database: Database, settings: Settings, reading: Reading, name: str | None, progress: Progress
) -> Iterator[tuple[Session, Ingested]]:
    """The block is part of the transaction that stores the reports. The caller holds the ingest lock until `finish`."""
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
        yield session, Ingested([*batches], *counts, summarised([], changes.remarks))


def _store(session: Session, changes: Changes, batches: dict[str, dict[str, Incoming]]) -> None:
    added = []
    if batches:
        from curation.keeping.forgetting import revising

        with revising(session, changes.replaced.values()):
            added = [add_batch(session, reports, name) for name, reports in batches.items()]
        lift_removals(session, changes.reports, changes.lifted)
    if changes.updated:
        from curation.reports.column_updates import update_columns

        update_columns(session, changes.updated, added[-1].id if added else None)


def finish(
    database: Database, settings: Settings, added: Collection[str], progress: Progress, spread: Spread | None = None
) -> list[str]:
    """Analyses and scores each batch that is stored but not finished, and gives notes for the user."""
    with database.read() as session:
        if not (stage(session) or unfinished_batches(session)):
            return []
    from curation.keeping import rebuilding

    rebuilding.follow_models(database, settings)
    with database.read() as session:
        unfinished, reached, notes = unfinished_batches(session), stage(session), []
    if reached is Stage.ANALYSING:
        rebuilding.analyse_all(database, lambda batch: analyse_batch(database, settings, batch, progress, spread))
    for batch in unfinished:
        if interrupted := batch.name not in added and not reached:
            # Said first, since a process that runs out of memory says nothing more.
            progress(f"Finishing the batch {batch.name!r}. {way_out(batch)}", 0, 0)
        found = _finish_batch(database, settings, batch, progress, spread)
        notes += found if batch.name in added or not reached else []
        if interrupted:
            notes.append(f"Finished the batch {batch.name!r}, whose ingest had been interrupted.")
    if reached:
        notes.append(rebuilding.conclude(database, settings, progress))
    return notes


def _finish_batch(
    database: Database, settings: Settings, batch: Batch, progress: Progress, spread: Spread | None
) -> list[str]:
    analyser_for(settings)
    if not batch.has_terms:
        with meanwhile(_get_ready, database, settings):
            analyse_batch(database, settings, batch, progress, spread)
    from curation.scoring import score_batch

    with database.lock("ranking"):
        return score_batch(database, settings, batch, progress)


def _get_ready(database: Database, settings: Settings) -> None:
    import_module("curation.scoring")
    with database.lock("ranking"):
        retrain(database, settings, before_new_batch=True)
