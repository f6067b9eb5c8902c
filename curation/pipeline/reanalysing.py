"""Analysing stored reports again, because a passage of theirs is newly ignored, or no longer."""

from collections.abc import Set
from functools import partial

from sqlmodel import Session, col, select

from curation.maintenance.forgetting import forget_for_reanalysis
from curation.maintenance.topics import supersede
from curation.messages import Progress
from curation.pipeline.clearing import catch_up, removal_locks
from curation.reports.exclusions import with_wording
from curation.reports.state import check_analysed, reinstated
from curation.settings import Settings
from curation.summaries.storing import summary_corpus
from curation.text.analysers import check_models
from curation.topics.members import proposed_members
from curation.topics.proposals import propose_topics, store_topics
from curation.topics.refiling import file_recent
from models.database import Database
from models.rules import Rule
from models.tables import Batch, Topic
from models.vocabulary import Status


def reanalyse(database: Database, settings: Settings, progress: Progress) -> int:
    """Analyse again the reports that the changed rules match, and return their number. It is safe to repeat."""
    with removal_locks(database):
        with database.write() as session:
            check_analysed(session)
            check_models(session, settings)
            ids = set[int]()
            for rule in session.exec(select(Rule).where(col(Rule.is_due))).all():
                ids |= with_wording(session, rule.subject)
                rule.is_due = False
            batches = _supersede_candidates(session, ids)
            forget_for_reanalysis(session, ids)
            is_due = bool(reinstated(session))
        if is_due:
            catch_up(database, settings, progress)
        for batch in batches:
            progress("Finding topics", 0, 0)
            filed = file_recent(database, settings, batch.id)
            summaries = partial(summary_corpus, database, settings, progress=progress)
            proposed = propose_topics(database, batch, filed, settings, summaries)
            store_topics(database, batch, filed, proposed, settings.recall_or_default)
    return len(ids)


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
