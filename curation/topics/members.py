"""Which reports are under which topic."""

from collections import defaultdict
from collections.abc import Container, Iterable

from sqlmodel import Session, col, select

from models.bulk import select_in
from models.tables import Membership, Topic
from models.vocabulary import Origin, Status


def homes(session: Session) -> dict[int, int]:
    """The accepted topic that each accepted or merged topic stands for."""
    query = select(Topic.id, Topic.merged_into).where(col(Topic.status).in_([Status.ACCEPTED, Status.MERGED]))
    return {id_: merged_into or id_ for id_, merged_into in session.exec(query.order_by(col(Topic.id)))}


def proposed_members(session: Session, topic_ids: Iterable[int]) -> dict[int, list[int]]:
    """The reports that each topic was proposed with, most typical first."""
    query = select(Membership.topic_id, Membership.report_id).where(Membership.origin == Origin.CLUSTER)
    query = query.order_by(col(Membership.confidence).desc(), col(Membership.report_id))
    members = defaultdict(list)
    for topic_id, report_id in select_in(session, query, col(Membership.topic_id), topic_ids):
        members[topic_id].append(report_id)
    return members


def accepted_members(session: Session) -> dict[int, int]:
    """The accepted topic of each report that an expert saw in one."""
    home = homes(session)
    return {
        report: home[topic] for topic, reports in sorted(proposed_members(session, home).items()) for report in reports
    }


def filed_under_accepted(
    session: Session, *, reports: Iterable[int] | None = None, topics: Container[int] | None = None
) -> list[tuple[int, int, float]]:
    """Report, accepted topic and confidence, best first. What an expert saw comes before what a model filed."""
    home = homes(session)
    query = select(Membership.report_id, Membership.topic_id, Membership.confidence, Membership.origin)
    wanted = [topic for topic in home if topics is None or home[topic] in topics]
    if reports is None:
        rows = select_in(session, query, col(Membership.topic_id), wanted)
    else:
        rows = [row for row in select_in(session, query, col(Membership.report_id), reports) if row.topic_id in wanted]
    rows.sort(key=lambda row: (row.origin is Origin.MODEL, -row.confidence, row.report_id, row.topic_id))
    return [(row.report_id, home[row.topic_id], row.confidence) for row in rows]
