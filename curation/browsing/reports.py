"""Reading a page of reports, or one report in full with its terms and topics."""

from dataclasses import asdict

from sqlmodel import Session, col, select

from curation.browsing.report_lists import described, matching_reports, term_with_id
from curation.browsing.results import EarlierVersion, Filing, FoundReport, Mention, WholeReport
from curation.ids import public_id
from curation.learning.versions import lowest_recommended
from curation.reports.headings import opening
from curation.reports.query import ReportQuery
from curation.results import Context, Page
from curation.terms.candidates import find_candidates
from curation.terms.contexts import context_at
from curation.text.search import first_match
from curation.text.stored import read_reports
from curation.topics.keywords import keywords_of, name_of
from curation.topics.members import canonical_ids, filings
from models.bulk import select_in
from models.reports import ReportVersion
from models.tables import Batch, Membership, Report, Term, Topic
from models.vocabulary import Kind, Origin, Status

_OPENING = 240
_READ_FOR_EXCERPT = 20_000
# The lowest that is recommended can be very low, and a text that is all marks shows nothing.
_LIKELY = 0.5


def page_of_reports(
    session: Session, query: ReportQuery, term: str | None, topic: str | None, offset: int, limit: int
) -> Page[FoundReport]:
    """Return a page of the reports that pass the filters, each with an excerpt."""
    ids = matching_reports(session, query, term, topic)
    marked = query.search or query.wording or (term and term_with_id(session, term).text)
    return Page(found_reports(session, ids[offset : offset + limit], marked), offset, len(ids))


def found_reports(session: Session, ids: list[int], marked: str | None) -> list[FoundReport]:
    """Return those reports, each with an excerpt around the first match of `marked`, or else its opening."""
    reports = {report.id: report for report in session.exec(select(Report).where(col(Report.id).in_(ids)))}
    return [
        FoundReport(**asdict(filed), excerpt=_excerpt(reports[id_], marked))
        for id_, filed in zip(ids, described(session, ids), strict=True)
    ]


def whole_report(session: Session, name: str) -> WholeReport | None:
    """Return a report with its terms, topics and earlier versions, or None if no report has that id."""
    if (report := session.exec(select(Report).where(Report.name == name)).first()) is None:
        return None
    return WholeReport(
        **asdict(described(session, [report.id])[0]),
        source=report.source,
        content=report.content,
        mentions=mentions_in(session, report.id),
        topics=_filings(session, report.id),
        earlier_versions=_earlier_versions(session, report.id),
    )


def _earlier_versions(session: Session, report_id: int) -> list[EarlierVersion]:
    query = select(Batch.name, ReportVersion).join(ReportVersion).where(ReportVersion.report_id == report_id)
    return [
        EarlierVersion(batch, one.source, one.date, one.site, one.columns, one.content)
        for batch, one in session.exec(query.order_by(col(ReportVersion.id).desc()))
    ]


def _excerpt(report: Report, search: str | None) -> Context:
    if search and (match := first_match(report.text[:_READ_FOR_EXCERPT], search, report.language)):
        return context_at(report.name, report.text, *match)
    return Context(report.name, "", "", opening(report.text[: 2 * _OPENING], _OPENING))


def _filings(session: Session, report_id: int) -> list[Filing]:
    """Return a report's accepted topics, and then the undecided candidates that it is a member of."""
    found = {
        row.topic_id: (row.confidence, row.origin) for row in filings(session, canonical_ids(session), [report_id])
    }
    undecided = col(Topic.status).in_([Status.PENDING, Status.DISPUTED])
    query = select(Topic.id, Membership.confidence).join(Membership).where(Membership.report_id == report_id, undecided)
    found |= {id_: (confidence, Origin.CLUSTER) for id_, confidence in session.exec(query.order_by(col(Topic.id)))}
    topics = [session.get_one(Topic, id_) for id_ in found]
    keywords = keywords_of(session, topics)
    return [
        Filing(public_id(Kind.TOPIC, topic.id), name_of(topic, keywords[topic.id]), topic.status, *found[topic.id])
        for topic in topics
    ]


def mentions_in(session: Session, report_id: int) -> list[Mention]:
    """Return where accepted, disputed and likely terms occur in a report, in order.

    Where they overlap, the longest decided one wins, or else the likeliest.
    """
    corpus = read_reports(session, [report_id], word_vectors=False)
    if not corpus.passages:
        return []
    keys, found = find_candidates(corpus)
    ids, lowest = found.ids(keys), max(lowest_recommended(session, Kind.TERM), _LIKELY)
    terms = {
        term.id: term
        for term in select_in(session, select(Term.id, Term.text, Term.status, Term.score), col(Term.id), ids)
        if term.status in {Status.ACCEPTED, Status.DISPUTED} or (term.status is Status.PENDING and term.score >= lowest)
    }
    spans, ranked = found.spans, []
    for owner, at, first, last in zip(
        found.owners, corpus.passage_at(spans.starts), spans.starts, spans.ends - 1, strict=True
    ):
        if term := terms.get(ids[owner]):
            start, end = (int(corpus.passages[at].start + one) for one in (corpus.starts[first], corpus.ends[last]))
            rank = (True, -term.score) if term.status is Status.PENDING else (False, start - end)
            ranked.append((rank, Mention(start, end, public_id(Kind.TERM, term.id), term.text, term.status)))
    return _apart([mention for _, mention in sorted(ranked, key=lambda pair: pair[0])])


def _apart(best_first: list[Mention]) -> list[Mention]:
    """Drop each mention that overlaps a better one, and return the rest in the text's order."""
    kept, taken = [], set[int]()
    for mention in best_first:
        if taken.isdisjoint(places := range(mention.start, mention.end)):
            taken.update(places)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
