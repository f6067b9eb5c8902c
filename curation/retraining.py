"""Bringing both models up to date with the decisions."""

from curation.learning.versions import is_outdated
from curation.reports.batches import newest_batch_id
from curation.settings import Settings
from models.database import Database
from models.vocabulary import Kind


def retrain(database: Database, settings: Settings, *, before_new_batch: bool = False) -> list[Kind]:
    """Gives the kinds that had anything new. The caller holds the ranking lock.

    Before a new batch, the one that was newest is only backlog, and filing is left to the batch's own topic work.
    """
    with database.read() as session:
        outdated = [kind for kind in Kind if is_outdated(session, kind, settings.window)]
        newest = None if before_new_batch else newest_batch_id(session)
    if Kind.TERM in outdated:
        from curation.terms.ranking import retrain_terms

        retrain_terms(database, settings.window, settings.target_recall, newest)
    if Kind.TOPIC in outdated:
        from curation.topics.ranking import retrain_topics
        from curation.topics.refiling import refile

        # First, so that a retraining that dies here is still due.
        if newest is not None:
            refile(database, newest)
        retrain_topics(database, settings.window, settings.target_recall)
    return outdated
