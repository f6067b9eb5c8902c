"""A page of reports, and one report whole."""

from dataclasses import asdict

from sqlmodel import Session, col, select

from curation.browsing.mentions import mentions_in
from curation.browsing.results import Filing, FoundReport, WholeReport
from curation.errors import InputError
from curation.ids import parse_id, public_id
from curation.paging import Page
from curation.reports.listing import described
from curation.results import Context
from curation.terms.contexts import context_at
from curation.text.search import first_match, matching, unpack_ids
from curation.topics.keywords import keywords_of, name_of
from curation.topics.listing import members_of
from curation.topics.lookup import find_topic
from curation.topics.members import filings, homes
from models.search import Searched
from models.tables import Membership, Report, Sighting, Term, Topic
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
    """Newest first. A topic's reports come most typical first."""
    chosen: list[set[int]] = []
    marked = search
    if search:
        chosen.append(matching(session, Searched.REPORTS, search))
    if term:
        if (found := session.get(Term, parse_id(Kind.TERM, term) or 0)) is None:
            raise InputError(f"No term has the id {term!r}.")
        chosen.append(unpack_ids(session.exec(select(Sighting.report_ids).where(Sighting.term_id == found.id))))
        marked = search or found.text
    conditions = [Report.batch_id == batch_id] * (batch_id is not None) + [Report.site == site] * bool(site)
    if conditions or not (chosen or topic):
        chosen.append(set(session.scalars(select(Report.id).where(*conditions))))
    order = _members(session, topic) if topic else sorted(chosen.pop(), reverse=True)
    ids = [id_ for id_ in order if all(id_ in some for some in chosen)]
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
    )


def _members(session: Session, topic: str) -> list[int]:
    found = find_topic(session, topic)
    return members_of(session, [found])[found.id]


def _excerpt(report: Report, search: str | None) -> Context:
    if search and (match := first_match(report.text[:_READ_FOR_EXCERPT], search)):
        return context_at(report.name, report.text, *match)
    opening = " ".join(report.text[: 2 * _OPENING].split())
    return Context(report.name, "", "", opening[:_OPENING].rsplit(" ", 1)[0] + "…" if opening[_OPENING:] else opening)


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
