"""From files to scored candidates. Each step commits whole, so the next ingest finishes an interrupted one."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sqlmodel import Session, col, select

from curation.errors import TermtideError
from curation.progress import Progress
from curation.reports.batches import add_batch, check_name, new_reports
from curation.reports.reading import read_reports
from curation.results import Ingested
from curation.retraining import retrain
from curation.settings import Settings
from models.bulk import chunks
from models.database import Database
from models.tables import Batch, Fact, Passage, Report

if TYPE_CHECKING:
    from curation.text.analysis import Analyser

_REPORTS_AT_ONCE = 128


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
        with database.read() as session:
            new = new_reports(session, reports)
            if not new and not _unfinished(session):
                return Ingested(None, 0, len(reports), notes)
            if new:
                check_name(session, name)
            _check_models(session, settings)
        progress("Loading the models, which are fetched on first use", 0, 0)
        from curation.text.analysis import load_analyser

        analyser = load_analyser(settings.spacy_model, settings.encoder)
        with database.write() as session:
            session.merge(Fact(name="analysed with", value=_models(settings)))
            added = add_batch(session, new, name, paths[0].resolve().stem).name if new else None
            unfinished = _unfinished(session)
        for batch in unfinished:
            _analyse(database, batch, analyser, progress)
            notes += _find_candidates(database, settings, batch, analyser, progress)
            if batch.name != added:
                notes.append(f"Finished the batch {batch.name!r}, whose ingest had been interrupted.")
    return Ingested(added, len(new), len(reports) - len(new), notes)


def _unfinished(session: Session) -> Sequence[Batch]:
    return session.exec(select(Batch).where(~col(Batch.has_topics)).order_by(col(Batch.id))).all()


def _models(settings: Settings) -> dict[str, str]:
    return settings.model_dump(include={"spacy_model", "encoder"})


def _check_models(session: Session, settings: Settings) -> None:
    used = session.get(Fact, "analysed with")
    for name, model in _models(settings).items():
        if used and used.value[name] != model:
            raise TermtideError(
                f"This workspace was analysed with the {name} {used.value[name]!r}, and its results cannot be mixed "
                f"with those of {model!r}. Set it back, or start a new workspace."
            )


def _analyse(database: Database, batch: Batch, analyser: "Analyser", progress: Progress) -> None:
    analysed = select(Passage.id).where(Passage.report_id == Report.id).exists()
    with database.read() as session:
        waiting = session.exec(
            select(Report).where(Report.batch_id == batch.id, ~analysed).order_by(col(Report.id))
        ).all()
    for step, reports in enumerate(chunks(waiting, _REPORTS_AT_ONCE)):
        progress("Analysing reports", step * _REPORTS_AT_ONCE, len(waiting))
        passages = analyser.analyse(reports)
        with database.write() as session:
            session.add_all(passages)


def _find_candidates(
    database: Database, settings: Settings, batch: Batch, analyser: "Analyser", progress: Progress
) -> list[str]:
    from curation.terms.extraction import extract_terms
    from curation.topics.proposals import propose_topics

    with database.lock("ranking"):
        progress("Retraining", 0, 0)
        retrain(database, settings, before_new_batch=True)
        if not batch.has_terms:
            progress("Finding terms", 0, 0)
            extract_terms(database, batch, settings.target_recall)
        progress("Finding topics", 0, 0)
        note = propose_topics(database, batch, analyser.encoder.model, settings)
    return [note] if note else []
