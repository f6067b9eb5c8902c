"""A page of reports, and one report whole."""

from dataclasses import asdict

from sqlmodel import Session, col, select

from curation.browsing.mentions import mentions_in
from curation.browsing.results import EarlierVersion, Filing, FoundReport, WholeReport
from curation.ids import public_id
from curation.paging import Page
from curation.reports.headings import opening
from curation.reports.listing import described, matching_reports, term_with_id
from curation.results import Context
from curation.terms.contexts import context_at
from curation.text.search import first_match
from curation.topics.keywords import keywords_of, name_of
from curation.topics.members import filings, homes
from models.reports import ReportVersion
from models.tables import Batch, Membership, Report, Topic
from models.vocabulary import Kind, Origin, Status

_OPENING = 240
_READ_FOR_EXCERPT = 20_000


def page_of_reports(
    session: Session,
    batch_id: int | None,
    search: str | None,
    term: str | None,
    topic: str | None,
    site: str | None,
    offset: int,
    limit: int,
) -> Page[FoundReport]:
    ids = matching_reports(session, batch_id, search, term, topic, site)
    marked = search or (term and term_with_id(session, term).text)
    return Page(found_reports(session, ids[offset : offset + limit], marked), offset, len(ids))


def found_reports(session: Session, ids: list[int], marked: str | None) -> list[FoundReport]:
    reports = {report.id: report for report in session.exec(select(Report).where(col(Report.id).in_(ids)))}
    return [
        FoundReport(**asdict(filed), excerpt=_excerpt(reports[id_], marked))
        for id_, filed in zip(ids, described(session, ids), strict=True)
    ]


def whole_report(session: Session, name: str) -> WholeReport | None:
    if (report := session.exec(select(Report).where(Report.name == name)).first()) is None:
        return None
    return WholeReport(
        **asdict(described(session, [report.id])[0]),
        source=report.source,
        columns=report.columns,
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
    if search and (match := first_match(report.text[:_READ_FOR_EXCERPT], search)):
        return context_at(report.name, report.text, *match)
    return Context(report.name, "", "", opening(report.text[: 2 * _OPENING], _OPENING))


def _filings(session: Session, report_id: int) -> list[Filing]:
    """Accepted topics first, then the candidates that it is a member of."""
    found = {row.topic_id: (row.confidence, row.origin) for row in filings(session, homes(session), [report_id])}
    undecided = col(Topic.status).in_([Status.PENDING, Status.DISPUTED])
    query = select(Topic.id, Membership.confidence).join(Membership).where(Membership.report_id == report_id, undecided)
    found |= {id_: (confidence, Origin.CLUSTER) for id_, confidence in session.exec(query.order_by(col(Topic.id)))}
    topics = [session.get_one(Topic, id_) for id_ in found]
    keywords = keywords_of(session, topics)
    return [
        Filing(public_id(Kind.TOPIC, topic.id), name_of(topic, keywords[topic.id]), topic.status, *found[topic.id])
        for topic in topics
    ]
