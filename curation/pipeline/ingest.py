"""The steps of an ingest, from reports that were read to scored candidates.

Each step commits whole, so the next ingest finishes an interrupted one.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from importlib import import_module

from sqlmodel import Session, select

from curation.categories import LOCK
from curation.messages import Progress
from curation.pipeline.retrain import learn_from_termbase, retrain
from curation.pipeline.set_aside import Attempts, blaming_the_batch, set_aside_batches, unfinished_holding
from curation.pipeline.shards import Spread, analyse_batch
from curation.pipeline.threads import afterwards, in_background
from curation.reports.batches import add_batch, newest_batch_id, plan_batches, unfinished_batches
from curation.reports.changes import Changes, find_changes
from curation.reports.choosing import remember
from curation.reports.exclusions import update_exclusions
from curation.reports.fingerprints import fingerprints
from curation.reports.incoming import Incoming, Reading, summarised
from curation.reports.language import report_languages
from curation.reports.removed import lift_removals
from curation.reports.replaced_values import remember_exports, remember_replaced
from curation.reports.state import Stage, reinstated, stage
from curation.results import Ingested
from curation.settings import Settings
from curation.text.analysers import analyser_for, choose_encoder
from curation.topics.staleness import changed_topics
from models.bulk import count_rows
from models.database import Database
from models.tables import Batch, Passage, Report

LOADING = "Loading the models, which are fetched on first use"
# A larger batch takes its steps in turn, to save memory.
_MOST_PASSAGES_SIDE_BY_SIDE = 4000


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
        languages = Counter(report_languages(session)) + Counter(one.language for one in changes.reports.values())
    if batches:
        progress(LOADING, 0, 0)
        analyser_for(choose_encoder(database, settings, languages)[0])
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
        stored = select(Report.id).where(Report.batch_id >= added[0].id)
        update_exclusions(session, session.exec(stored))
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

    notes = rebuild.follow_models(database, settings)
    with database.read() as session:
        due, reached = _due(session, own), stage(session)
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
    load_slow_steps()
    from curation.topics.refiling import refile

    with database.lock("ranking"):
        progress("Retraining", 0, 0)
        retrain(database, settings, before_new_batch=True)
        with blaming_the_batch():
            notes = _find_candidates(database, settings, batch, progress)
        with database.read() as session:
            # A batch that had been set aside was filed without regard to the later ones.
            is_late, changed = batch.id != newest_batch_id(session), changed_topics(session)
        if is_late or changed:
            refile(database, settings, progress, everything=is_late, locked=True)
    return notes


def _get_ready(database: Database, settings: Settings) -> None:
    """Load the slow libraries and retrain, while the batch is being analysed."""
    load_slow_steps()
    with database.lock("ranking"):
        retrain(database, settings, before_new_batch=True)


def load_slow_steps() -> None:
    """Import the steps that need SciPy or scikit-learn, which only a batch that is being finished waits for."""
    for module in ("categories.assigning", "recurrences.finding", "terms.extraction", "topics.proposals"):
        import_module(f"curation.{module}")


def _find_candidates(database: Database, settings: Settings, batch: Batch, progress: Progress) -> list[str]:
    """Find a batch's terms, recurrences, categories and topics, and mark it as finished.

    Steps run side by side only if neither writes what the other reads.
    """
    from curation.categories.assigning import classify_new, classify_passed_over
    from curation.recurrences.finding import add_shared_terms, find_recurrences
    from curation.summaries.storing import summary_corpus
    from curation.termbase.verdicts import join_defined
    from curation.terms.extraction import extract_terms
    from curation.terms.second_encoder import add_second_vectors
    from curation.topics.proposals import propose_topics, store_topics
    from curation.topics.refiling import file_recent

    progress("Finding terms", 0, 0)
    beside = in_background if _passages(database, batch) <= _MOST_PASSAGES_SIDE_BY_SIDE else afterwards
    with (
        beside(find_recurrences, database, batch.id) as grouping,
        beside(file_recent, database, settings, batch.id) as filing,
    ):
        if not batch.has_terms:
            extract_terms(database, batch, settings)
    with database.write() as session:
        join_defined(session, batch.id)
    classify_passed_over(database, batch.id)
    classify_new(database)
    learn_from_termbase(database, settings, batch.id)
    progress("Finding topics", 0, 0)
    with (
        in_background(add_shared_terms, database, grouping.result()),
        beside(add_second_vectors, database, settings, batch.id) as reading,
    ):
        proposed = propose_topics(
            database, batch, filing.result(), settings, partial(summary_corpus, database, settings, progress=progress)
        )
    store_topics(database, batch, filing.result(), proposed, settings.recall_or_default)
    return proposed.notes + reading.result()


def _passages(database: Database, batch: Batch) -> int:
    with database.read() as session:
        return count_rows(session, select(Passage.id).join(Report).where(Report.batch_id == batch.id))
