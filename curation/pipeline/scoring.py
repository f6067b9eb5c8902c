"""The steps from an analysed batch to its scored candidates.

Steps run side by side only if neither writes what the other reads.
"""

from functools import partial

from sqlmodel import select

from curation.categories.assigning import classify_new, classify_passed_over
from curation.messages import Progress
from curation.pipeline.refiling import batch_to_refile
from curation.pipeline.retrain import learn_from_termbase, retrain
from curation.pipeline.set_aside import blaming_the_batch
from curation.pipeline.threads import afterwards, in_background
from curation.recurrences.finding import add_shared_terms, find_recurrences
from curation.reports.batches import newest_batch_id
from curation.settings import Settings
from curation.summaries.stand_ins import stand_ins
from curation.terms.extraction import extract_terms
from curation.topics.proposals import propose_topics, store_topics
from curation.topics.refiling import file_recent, refile
from models.bulk import count_rows
from models.database import Database
from models.tables import Batch, Passage, Report

_MOST_PASSAGES_SIDE_BY_SIDE = 4000


def score_batch(database: Database, settings: Settings, batch: Batch, progress: Progress) -> list[str]:
    """Retrain, find and score a batch's terms and topics, and return notes for the user.

    The caller holds the ingest lock and the ranking lock.
    """
    progress("Retraining", 0, 0)
    retrain(database, settings, before_new_batch=True)
    with blaming_the_batch():
        notes = _find_candidates(database, settings, batch, progress)
    with database.read() as session:
        newest = newest_batch_id(session)
    if due := batch_to_refile(newest, just_filed=batch.id):
        refile(database, settings, due)
    return notes


def _find_candidates(database: Database, settings: Settings, batch: Batch, progress: Progress) -> list[str]:
    """Find a batch's terms, recurrences, categories and topics, and mark it as finished."""
    progress("Finding terms", 0, 0)
    beside = in_background if _passages(database, batch) <= _MOST_PASSAGES_SIDE_BY_SIDE else afterwards
    with (
        beside(find_recurrences, database, batch.id) as grouping,
        beside(file_recent, database, settings, batch.id) as filing,
    ):
        if not batch.has_terms:
            extract_terms(database, batch, settings.target_recall)
    classify_passed_over(database, batch.id)
    classify_new(database)
    learn_from_termbase(database, settings, batch.id)
    progress("Finding topics", 0, 0)
    with in_background(add_shared_terms, database, grouping.result()):
        proposed = propose_topics(
            database, batch, filing.result(), settings, partial(stand_ins, database, settings, progress=progress)
        )
    store_topics(database, batch, filing.result(), proposed, settings.target_recall)
    return proposed.notes


def _passages(database: Database, batch: Batch) -> int:
    with database.read() as session:
        return count_rows(session, select(Passage.id).join(Report).where(Report.batch_id == batch.id))
