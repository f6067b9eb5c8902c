"""Analysing stored reports again, because their language or the passages to ignore have changed."""

from collections.abc import Sequence, Set
from functools import partial

from sqlmodel import Session, col, select

from curation.categories import LOCK
from curation.maintenance.forgetting import forget_for_reanalysis
from curation.maintenance.languages import changing_languages
from curation.maintenance.topics import supersede
from curation.messages import Progress, counted
from curation.pipeline.clearing import catch_up, removal_locks
from curation.pipeline.ingest import finish
from curation.pipeline.rebuild import follow_models
from curation.reports.batches import batch_id, report_ids
from curation.reports.exclusions import with_wording
from curation.reports.state import check_analysed, reinstated
from curation.settings import Settings
from curation.summaries.storing import summary_corpus
from curation.text.analysers import check_models
from curation.text.languages import language_name
from curation.topics.members import proposed_members
from curation.topics.proposals import propose_topics, store_topics
from curation.topics.refiling import file_recent
from models.bulk import among
from models.database import Database
from models.rules import Rule
from models.tables import Batch, Report, Topic
from models.vocabulary import Status


def reanalyse(database: Database, settings: Settings, progress: Progress) -> int:
    """Analyse again the reports that the changed rules match, and return their number. It is safe to repeat."""
    with removal_locks(database):
        with database.write() as session:
            ids = set[int]()
            for rule in session.exec(select(Rule).where(col(Rule.is_due))).all():
                ids |= with_wording(session, rule.subject)
                rule.is_due = False
            batches = _forget(session, settings, ids)
        _analyse_again(database, settings, batches, progress)
    return len(ids)


def set_language(
    database: Database, settings: Settings, language: str, batch: str | None, names: Sequence[str], progress: Progress
) -> list[str]:
    """Give a batch's reports, or else those named, a language, analyse them again, and return notes for the user."""
    with database.changing_reports():
        with database.lock("ranking"), database.lock(LOCK):
            with database.write() as session:
                in_batch = select(Report.id).where(Report.batch_id == batch_id(session, batch))
                asked = [*report_ids(session, names, "Nothing was changed.").values()] or session.exec(in_batch).all()
                query = select(Report.id).where(among(session, col(Report.id), asked), Report.language != language)
                ids = set(session.exec(query))
                with changing_languages(session, dict.fromkeys(asked, language)):
                    batches = _forget(session, settings, ids)
            _analyse_again(database, settings, batches, progress)
        notes = [f"Gave {counted(len(ids), 'report')} the language {language_name(language)}."]
        return notes + follow_models(database, settings) + finish(database, settings, [], progress)


def _forget(session: Session, settings: Settings, ids: Set[int]) -> list[int]:
    """Drop the reports' analysis, and return the batches whose topics are to be proposed again."""
    check_analysed(session)
    check_models(session, settings)
    batches = _supersede_candidates(session, ids)
    forget_for_reanalysis(session, ids)
    return [batch.id for batch in batches]


def _analyse_again(database: Database, settings: Settings, batch_ids: list[int], progress: Progress) -> None:
    with database.read() as session:
        is_due, batches = bool(reinstated(session)), [session.get_one(Batch, id_) for id_ in batch_ids]
    if is_due:
        catch_up(database, settings, progress)
    for batch in batches:
        progress("Finding topics", 0, 0)
        filed = file_recent(database, settings, batch.id)
        summaries = partial(summary_corpus, database, settings, progress=progress)
        proposed = propose_topics(database, batch, filed, settings, summaries)
        store_topics(database, batch, filed, proposed, settings.recall_or_default)


def _supersede_candidates(session: Session, changed: Set[int]) -> list[Batch]:
    """Supersede the pending candidates that a passage may have formed, and return their batches, oldest first.

    Those are the ones in which at least half of the reports have changed.
    """
    pending = session.exec(select(Topic).where(Topic.status == Status.PENDING)).all()
    members = proposed_members(session, (topic.id for topic in pending))
    stale = [one for one in pending if 2 * len(changed & set(members[one.id])) >= len(members[one.id]) > 0]
    supersede(stale)
    theirs = col(Batch.id).in_({topic.batch_id for topic in stale})
    return list(session.exec(select(Batch).where(theirs, Batch.has_topics).order_by(col(Batch.id))))
