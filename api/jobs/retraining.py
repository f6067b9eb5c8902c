"""When the service retrains, and when it files all reports under a changed topic."""

from datetime import timedelta
from typing import TYPE_CHECKING

from sqlmodel import Session, func, select

from api.jobs import records
from curation.learning.versions import serving, untrained_decisions
from curation.reports.state import stage
from curation.settings import Settings
from curation.terms.listed import needs_retraining
from curation.topics.staleness import changed_topics
from models.columns import now
from models.jobs import JobKind, JobRecord, JobStatus
from models.tables import Model
from models.vocabulary import Kind

if TYPE_CHECKING:
    from curation import Workspace


REFILE = "refile"


def ask_if_due(workspace: Workspace) -> None:
    """Submit a retraining if one is due."""
    with workspace.database.read() as session:
        is_filing_due = _is_filing_due(session)
    if is_filing_due:
        records.ask_for_study(workspace.database, REFILE, {"changed": True})
    with workspace.database.read() as session:
        if not _is_due(session, workspace.settings):
            return
    with workspace.database.write() as session:
        if _is_due(session, workspace.settings):
            last = records.latest(session, JobKind.RETRAIN)
            # A cause that lasts makes one failed job, not a list of them.
            if last and last.status is JobStatus.FAILED:
                records.retry(session, last.id)
            else:
                records.add(session, JobKind.RETRAIN)


def retrain(workspace: Workspace) -> str:
    return " ".join(model.description for model in workspace.retrain()) or "There were no new decisions."


def _is_filing_due(session: Session) -> bool:
    """Return whether a topic was accepted or changed, and no job sees to it. Filings by hand wait for a retraining."""
    if stage(session) or not changed_topics(session, by_hand=False):
        return False
    # A cause that lasts makes one failed job, not a list of them.
    unfinished = select(JobRecord).where(JobRecord.study == REFILE, JobRecord.status != JobStatus.DONE)
    return all(records.is_outdated(session, record) for record in session.exec(unfinished).all())


def _is_due(session: Session, settings: Settings) -> bool:
    """Tell whether there are enough new decisions, or any at all and the newest model is old enough."""
    untrained = sum(untrained_decisions(session, kind) for kind in Kind)
    if not (untrained or needs_retraining(session, serving(session, Kind.TERM))):
        return False
    recently = now() - timedelta(seconds=settings.retrain_seconds)
    last = records.latest(session, JobKind.RETRAIN)
    if last and last.status in records.UNFINISHED:
        return False
    if last and last.status is JobStatus.FAILED and last.ended_at and last.ended_at > recently:
        return False
    trained_at = session.exec(select(func.max(Model.created_at))).one()
    return untrained >= settings.retrain_after or trained_at is None or trained_at <= recently
