"""From files to scored candidates. Each step commits whole, so the next ingest finishes an interrupted one."""

from collections.abc import Callable, Sequence
from pathlib import Path

from sqlmodel import Session, col, select

from curation.progress import Progress
from curation.reports.batches import add_batch, check_name, new_reports
from curation.reports.reading import Incoming, read_reports
from curation.results import Ingested
from curation.retraining import retrain
from curation.settings import Settings
from curation.shares import (
    ANALYSING,
    Share,
    analyse,
    analyser_for,
    check_models,
    put_in_order,
    remember_models,
    waiting_shares,
)
from models.database import Database
from models.tables import Batch

# Offers a batch's shares to other workers, and returns when none of them is at work on one.
Spread = Callable[[list[Share]], None]


def ingest(
    database: Database,
    settings: Settings,
    paths: Sequence[Path],
    name: str | None,
    text_column: str,
    progress: Progress,
) -> Ingested:
    reports, passed_over = read_reports(paths, text_column)
    notes = [f"{file} was not read: it is not a text file or a table." for file in passed_over]
    with database.lock("ingest"):
        new = admit(database, settings, reports, name, progress)
        with database.write() as session:
            added = store(session, settings, new, name, paths[0].resolve().stem)
        notes += finish(database, settings, added, progress)
    return Ingested(added, len(new), len(reports) - len(new), notes)


def admit(
    database: Database, settings: Settings, reports: list[Incoming], name: str | None, progress: Progress
) -> dict[str, Incoming]:
    """The new reports, once nothing stands in their way. The caller holds the ingest lock from here to `finish`."""
    with database.read() as session:
        if not (new := new_reports(session, reports)):
            return new
        check_name(session, name)
        check_models(session, settings)
    progress("Loading the models, which are fetched on first use", 0, 0)
    analyser_for(settings)
    return new


def store(
    session: Session, settings: Settings, new: dict[str, Incoming], name: str | None, default_name: str
) -> str | None:
    """Gives the batch's name, if there was anything to make one of."""
    if not new:
        return None
    remember_models(session, settings)
    return add_batch(session, new, name, default_name).name


def finish(
    database: Database, settings: Settings, added: str | None, progress: Progress, spread: Spread | None = None
) -> list[str]:
    """Analyses and scores each batch that is stored but not finished, and gives notes for the user."""
    with database.read() as session:
        unfinished = session.exec(select(Batch).where(~col(Batch.has_topics)).order_by(col(Batch.id))).all()
        if unfinished:
            check_models(session, settings)
    notes = []
    for batch in unfinished:
        if not batch.has_terms:
            _analyse(database, settings, batch, progress, spread)
        notes += _find_candidates(database, settings, batch, progress)
        if batch.name != added:
            notes.append(f"Finished the batch {batch.name!r}, whose ingest had been interrupted.")
    return notes


def _analyse(database: Database, settings: Settings, batch: Batch, progress: Progress, spread: Spread | None) -> None:
    if spread:
        spread(waiting_shares(database, batch.id))
    # What a worker could not analyse is tried here, where a failure reaches the user.
    shares = waiting_shares(database, batch.id)
    done, total = 0, sum(share.reports for share in shares)
    for share in shares:
        progress(ANALYSING, done, total)
        analyse(database, settings, share)
        done += share.reports
    put_in_order(database, batch.id)


def _find_candidates(database: Database, settings: Settings, batch: Batch, progress: Progress) -> list[str]:
    analyser = analyser_for(settings)
    from curation.terms.extraction import extract_terms
    from curation.topics.proposals import propose_topics

    with database.lock("ranking"):
        progress("Retraining", 0, 0)
        retrain(database, settings, before_new_batch=True)
        if not batch.has_terms:
            progress("Finding terms", 0, 0)
            extract_terms(database, batch, settings.target_recall)
        progress("Finding topics", 0, 0)
        note = propose_topics(database, batch, analyser.encoder, settings)
    return [note] if note else []
