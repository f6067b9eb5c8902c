"""Taking reports out of a workspace, with all that was derived from them. Decisions stay.

A row that belongs to one report is deleted by its foreign key. This module corrects what is aggregated over several.
The caller holds the ingest lock and the ranking lock, or work under way would store it again.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from sqlmodel import Session, col, delete, func, or_, select, update

from curation.learning.versions import make_outdated
from curation.maintenance.terms import drop_unsighted, forget_terms
from curation.maintenance.topics import forget_members, supersede, trim_keywords, withdraw_candidates
from curation.recurrences.snapshots import drop_snapshots, restore_snapshots
from curation.reports.state import reinstated, set_reinstated, stage, take_rebuilt
from curation.terms.abbreviations import Meanings, stored_meanings
from curation.terms.definitions import defined_meanings
from curation.text.search import pack_ids, unindex
from curation.text.stored import read_reports
from curation.words.vectors import forget_words
from models.bulk import among, count_rows
from models.insight import Study
from models.label_studio import Retraction, ReviewProject
from models.recurrences import Citation, Cue, Neighbourhood, Occurrence, Profile, Recurrence
from models.reports import ReportVersion, next_generation
from models.reviewing import MovedTerm
from models.search import Searched
from models.steering import Capture
from models.summaries import ReportSummary, TopicLine
from models.tables import Batch, Passage, Report, Term, Topic
from models.vocabulary import Kind, Status

_HELD_BY_BATCHES: list[Any] = [Report, ReportVersion]
_ANALYSIS: list[Any] = [Passage, Profile, Neighbourhood, Cue, Citation, Capture]


def forget_reports(session: Session, report_ids: Collection[int]) -> None:
    """Delete the reports with their earlier versions, and each batch that is left with nothing."""
    retract_topics(session, forget_members(session, set(report_ids)))
    forget_rows(session, report_ids)
    drop_empty_batches(session)


def forget_rows(session: Session, report_ids: Collection[int]) -> None:
    """Delete the reports' rows and their share of the terms, and leave topics and batches as they are."""
    for batch, reports in _by_batch(session, report_ids):
        _forget(session, batch, reports)


def _by_batch(session: Session, report_ids: Collection[int]) -> list[tuple[Batch, list[Report]]]:
    by_batch: dict[int, list[Report]] = defaultdict(list)
    for report in session.exec(select(Report).where(among(session, col(Report.id), report_ids))):
        by_batch[report.batch_id].append(report)
    return [(session.get_one(Batch, id_), reports) for id_, reports in sorted(by_batch.items())]


def forget_analysis(session: Session, batch_id: int) -> None:
    """Take an unfinished batch back to how it was stored. What experts have said of its reports stays."""
    batch, in_batch = session.get_one(Batch, batch_id), Report.batch_id == batch_id
    if reports := session.exec(select(Report).where(in_batch)).all():
        _subtract(session, batch, reports)
    for table in _ANALYSIS:
        session.exec(delete(table).where(col(table.report_id).in_(select(Report.id).where(in_batch))))
    batch.has_terms = False


def forget_for_reanalysis(session: Session, report_ids: Collection[int]) -> None:
    """Drop the reports' analysis and summaries, and mark them as due again. Their topics and recurrences stay."""
    for batch, reports in _by_batch(session, report_ids):
        # First, or a batch whose reports are all among them would have its snapshots restored.
        drop_snapshots(session, batch.id)
        _subtract(session, batch, reports)
    for table in [*(one for one in _ANALYSIS if one is not Capture), ReportSummary, TopicLine]:
        session.exec(delete(table).where(among(session, col(table.report_id), report_ids)))
    topics = trim_keywords(session, set(report_ids))
    left = (session.get_one(Topic, id_) for id_ in topics)
    supersede(topic for topic in left if topic.status is Status.PENDING and not topic.keywords)
    retract_topics(session, topics)
    set_reinstated(session, {*reinstated(session), *report_ids})


def retract_topics(session: Session, topic_ids: Collection[int]) -> None:
    """Have the next sync rewrite the topics' tasks, which may quote what is gone."""
    if topic_ids:
        retract(session, Kind.TOPIC, topic_ids)


def drop_empty_batches(session: Session) -> None:
    """Delete the batches that hold neither a report nor an earlier version of one."""
    holds = (select(table.id).where(table.batch_id == Batch.id).exists() for table in _HELD_BY_BATCHES)
    for batch in session.exec(select(Batch).where(~or_(*holds)).order_by(col(Batch.id))).all():
        withdraw_candidates(session, batch.id, session.scalar(select(func.min(Batch.id)).where(Batch.id > batch.id)))
        session.delete(batch)
        session.flush()
    session.expire_all()


def forget_orphaned_terms(session: Session) -> None:
    """Before a removal, retract the term tasks and drop the terms that a rebuild has cut off from their reports.

    A rebuild loses track of which reports the earlier terms came from, so any of them may quote a removed one.
    """
    # Even with no terms this brings on a sync, at which the filing screen looks for tasks of reports that are gone.
    known = [*session.exec(select(Term.id)), *session.exec(select(MovedTerm.id))] if take_rebuilt(session) else []
    retract(session, Kind.TERM, known)
    if stage(session):
        drop_unsighted(session)


def retract(session: Session, kind: Kind, ids: Iterable[int]) -> None:
    """Have the next sync rewrite the candidates' tasks, if there are any projects."""
    if session.exec(select(ReviewProject)).first():
        session.add(Retraction(kind=kind, candidate_ids=pack_ids(sorted(ids))))


def _forget(session: Session, batch: Batch, reports: list[Report]) -> None:
    _subtract(session, batch, reports)
    unindex(session, Searched.REPORTS, ((one.id, one.searched, one.language) for one in reports))
    session.exec(delete(Report).where(among(session, col(Report.id), (one.id for one in reports))))
    session.flush()
    session.expire_all()


def _subtract(session: Session, batch: Batch, reports: Sequence[Report]) -> None:
    """Take some reports of one batch out of everything that is aggregated over reports."""
    contents = {report.id: report.content for report in reports}
    in_batch = select(Report.id).where(Report.batch_id == batch.id)
    is_emptied = count_rows(session, in_batch) == len(reports)
    if is_emptied and not session.exec(select(Batch.id).where(Batch.id > batch.id, Batch.has_terms)).first():
        restore_snapshots(session, batch)
    drop_snapshots(session, batch.id)
    if batch.has_terms:
        corpus = read_reports(session, contents, word_vectors=False)
        _forget_definitions(session, defined_meanings(corpus, contents))
        if terms := forget_terms(session, batch.id, corpus, contents):
            retract(session, Kind.TERM, terms)
        make_outdated(session, Kind.TERM)
    else:
        # The batch will be cut into other shards now, and a shard that has any passage counts as analysed.
        session.exec(delete(Passage).where(col(Passage.report_id).in_(in_batch)))
    holding = select(Occurrence.recurrence_id).where(among(session, col(Occurrence.report_id), contents))
    session.exec(update(Recurrence).where(col(Recurrence.id).in_(holding)).values(terms=[]))
    forget_words(session, min(contents))
    session.exec(delete(Study).where(col(Study.made_at) >= batch.created_at))
    next_generation(session)
    make_outdated(session, Kind.TOPIC)


def _forget_definitions(session: Session, meanings: Meanings) -> None:
    """Subtract these definitions from the abbreviations' counts, and delete meanings that nothing else gives."""
    for ids, known in stored_meanings(session, meanings).items():
        if ids in meanings:
            known.count = max(known.count - meanings[ids].count, 0)
            if not known.count and known.source is None:
                session.delete(known)
