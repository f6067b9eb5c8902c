"""From files to scored candidates. Each step commits whole, so the next ingest finishes an interrupted one."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module

from sqlmodel import Session, select

from curation.analysers import analyser_for
from curation.keeping.state import Stage, stage
from curation.meanwhile import afterwards, meanwhile
from curation.progress import Progress
from curation.reports.batches import add_batch, plan_batches, unfinished_batches
from curation.reports.changes import find_changes
from curation.reports.choosing import remember
from curation.reports.incoming import Reading
from curation.results import Ingested
from curation.retraining import learn_from_termbase, retrain
from curation.settings import Settings
from curation.shares import Spread, analyse_batch
from curation.stuck_batches import naming_the_way_out, way_out
from models.bulk import count_rows
from models.database import Database
from models.tables import Batch, Passage, Report

LOADING = "Loading the models, which are fetched on first use"
_MOST_PASSAGES_SIDE_BY_SIDE = 4000


def ingest(database: Database, settings: Settings, reading: Reading, name: str | None, progress: Progress) -> Ingested:
    with database.changing_reports():
        with storing(database, settings, reading, name, progress) as (_, stored):
            pass
        return replace(stored, notes=finish(database, settings, stored.batches, progress))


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
        if batches:
            from curation.keeping.forgetting import revising

            with revising(session, changes.replaced.values()):
                for its_name, reports in batches.items():
                    add_batch(session, reports, its_name)
        yield session, Ingested([*batches], len(changes.reports), len(changes.replaced), changes.known, [])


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
    """Each step that grows with the history runs beside one that writes nothing that it reads."""
    analyser_for(settings)
    if not batch.has_terms:
        with meanwhile(_get_ready, database, settings):
            analyse_batch(database, settings, batch, progress, spread)
    from curation.categories.assigning import classify_new
    from curation.recurrences.finding import find_recurrences
    from curation.recurrences.shared_terms import add_shared_terms
    from curation.terms.extraction import extract_terms
    from curation.topics.proposals import propose_topics, store_topics
    from curation.topics.refiling import file_recent

    with database.read() as session:
        size = count_rows(session, select(Passage.id).join(Report).where(Report.batch_id == batch.id))
    beside = meanwhile if size <= _MOST_PASSAGES_SIDE_BY_SIDE else afterwards
    with database.lock("ranking"):
        progress("Retraining", 0, 0)
        retrain(database, settings, before_new_batch=True)
        progress("Finding terms", 0, 0)
        with (
            naming_the_way_out(batch),
            beside(find_recurrences, database, batch.id) as grouping,
            beside(file_recent, database, settings, batch.id) as filing,
        ):
            if not batch.has_terms:
                extract_terms(database, batch, settings.target_recall)
        classify_new(database)
        learn_from_termbase(database, settings, batch.id)
        progress("Finding topics", 0, 0)
        with naming_the_way_out(batch):
            with meanwhile(add_shared_terms, database, grouping.result()):
                proposed = propose_topics(database, batch, filing.result(), settings, progress)
            store_topics(database, batch, filing.result(), proposed, settings.target_recall)
    return proposed.notes


def _get_ready(database: Database, settings: Settings) -> None:
    import_module("curation.topics.proposals")
    with database.lock("ranking"):
        retrain(database, settings, before_new_batch=True)
