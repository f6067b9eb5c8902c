"""Analysing the earlier versions that a removal has put back into finished batches, or reports that are due again."""

from collections import defaultdict
from itertools import batched

from sqlmodel import col, select

from curation.categories.assigning import classify_unlabelled
from curation.learning.versions import make_outdated
from curation.maintenance.terms import reinstate_terms
from curation.messages import Progress
from curation.pipeline.shards import ANALYSING
from curation.reports.rules import ignored_in
from curation.reports.state import reinstated, set_reinstated
from curation.settings import Settings
from curation.terms.extraction import measure_terms
from curation.text.analysers import analyser_for, check_models
from models.bulk import among
from models.database import Database
from models.tables import Batch, Passage, Report
from models.vocabulary import Kind

_REPORTS_AT_ONCE = 128


def analyse_reinstated(database: Database, settings: Settings, progress: Progress) -> None:
    """Give the reports that were put back their passages, terms and categories.

    Each step commits whole, and is safe to repeat. The caller holds the ingest lock and the ranking lock.
    """
    by_batch = defaultdict(list)
    with database.read() as session:
        waiting = set(reinstated(session))
        # A batch that has no terms yet will be analysed whole.
        query = select(Report.batch_id, Report.id).join(Batch).where(col(Batch.has_terms))
        for batch_id, id_ in session.exec(query.where(among(session, col(Report.id), waiting))):
            by_batch[batch_id].append(id_)
    for batch_id, ids in sorted(by_batch.items()):
        _add_passages(database, settings, ids, progress)
        progress("Finding terms", 0, 0)
        measured = measure_terms(database, batch_id)
        waiting.difference_update(ids)
        with database.write() as session:
            reinstate_terms(session, ids, measured)
            classify_unlabelled(session, ids)
            for kind in Kind:
                make_outdated(session, kind)
            set_reinstated(session, waiting)
    if waiting:
        with database.write() as session:
            set_reinstated(session, [])


def _add_passages(database: Database, settings: Settings, ids: list[int], progress: Progress) -> None:
    is_analysed = select(Passage.id).where(Passage.report_id == Report.id).exists()
    with database.read() as session:
        check_models(session, settings)
        query = select(Report).where(among(session, col(Report.id), ids), ~is_analysed)
        reports = session.exec(query.order_by(col(Report.id))).all()
        ignored = ignored_in(session, reports)
    for number, some in enumerate(batched(reports, _REPORTS_AT_ONCE)):
        progress(ANALYSING, number * _REPORTS_AT_ONCE, len(reports))
        passages = analyser_for(settings).analyse(some, ignored)
        with database.write() as session:
            session.add_all(passages)
