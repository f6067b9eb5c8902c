"""Analysing stored reports again, because a passage of theirs is newly ignored, or no longer."""

from sqlmodel import col, select

from curation.maintenance.forgetting import forget_for_reanalysis
from curation.messages import Progress
from curation.pipeline.clearing import catch_up, removal_locks
from curation.reports.exclusions import with_wording
from curation.reports.state import check_analysed, reinstated
from curation.settings import Settings
from curation.text.analysers import check_models
from models.database import Database
from models.rules import Rule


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
            forget_for_reanalysis(session, ids)
            is_due = bool(reinstated(session))
        if is_due:
            catch_up(database, settings, progress)
    return len(ids)
