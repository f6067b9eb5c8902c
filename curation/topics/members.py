"""Reading which reports are under which topic."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from sqlmodel import Session, col, select
from sqlmodel.sql.expression import SelectOfScalar

from models.bulk import select_in
from models.steering import Action, AuditDraw, ExpertFiling, TopicChange
from models.tables import Decision, Membership, Topic
from models.vocabulary import Kind, Origin, Status, Verdict

_PRECEDENCE = {Origin.EXPERT: 0, Origin.CLUSTER: 1, Origin.MODEL: 2}

# The smallest cluster that is proposed. A candidate left with fewer reports after a removal is superseded.
SMALLEST_TOPIC = 4


class Filed(NamedTuple):
    """A report's filing under a topic."""

    report_id: int
    topic_id: int
    confidence: float
    origin: Origin


def canonical_ids(session: Session, status: Status = Status.ACCEPTED) -> dict[int, int]:
    """Map the id of each accepted (or retired) topic to itself, and of each topic merged into one to that one."""
    query = select(Topic.id, Topic.merged_into).where(col(Topic.status).in_([status, Status.MERGED]))
    joined = dict(session.exec(query.order_by(col(Topic.id))).all())
    return {id_: into or id_ for id_, into in joined.items() if into is None or into in joined}


def accepted_candidates(session: Session) -> list[int]:
    """Return the ids of the discovered candidates that were accepted or merged, even if since retired."""
    accepting = Decision.kind == Kind.TOPIC, col(Decision.verdict).in_([Verdict.ACCEPT, Verdict.MERGE])
    query = select(Topic.id).where(col(Topic.id).in_(select(Decision.candidate_id).where(*accepting)))
    query = query.where(col(Topic.status).in_([Status.ACCEPTED, Status.MERGED, Status.RETIRED]))
    has_members = select(Membership.topic_id).filter_by(topic_id=Topic.id, origin=Origin.CLUSTER).exists()
    return list(session.exec(query.where(col(Topic.split_from).is_(None), has_members).order_by(col(Topic.id))))


def proposed_members(session: Session, topic_ids: Iterable[int]) -> dict[int, list[int]]:
    """Return the reports that each topic was proposed with, most typical first."""
    query = select(Membership.topic_id, Membership.report_id).where(Membership.origin == Origin.CLUSTER)
    query = query.order_by(col(Membership.confidence).desc(), col(Membership.report_id))
    members = defaultdict(list)
    for topic_id, report_id in select_in(session, query, col(Membership.topic_id), topic_ids):
        members[topic_id].append(report_id)
    return members


def expert_filings(
    session: Session, home: Mapping[int, int], reports: Iterable[int] | None = None
) -> dict[tuple[int, int], bool]:
    """Return, by report and topic, whether an expert last put the report in (True) or took it out (False)."""
    filings = select(ExpertFiling.change_id, ExpertFiling.belongs, ExpertFiling.report_id, ExpertFiling.topic_id)
    query = filings.add_columns(col(TopicChange.made_at)).join(TopicChange).where(col(TopicChange.undone_by).is_(None))
    column, values = (ExpertFiling.topic_id, home) if reports is None else (ExpertFiling.report_id, reports)
    # Having been taken out of a topic that later joined another does not undo being put into that other.
    rows = sorted(select_in(session, query, col(column), values), key=lambda row: (row.made_at, *row))
    latest = {(report, topic): belongs for _, belongs, report, topic, _ in rows if topic in home}
    said: dict[tuple[int, int], bool] = {}
    for (report, topic), belongs in latest.items():
        said[report, home[topic]] = belongs or said.get((report, home[topic]), False)
    return said


def filed_by_hand() -> SelectOfScalar[int]:
    """Select the reports that an expert has filed or checked. Imported labels and a topic's examples are not such."""
    standing = TopicChange.action == Action.FILE, col(TopicChange.undone_by).is_(None)
    return select(ExpertFiling.report_id).join(TopicChange).where(*standing)


def checked_reports(session: Session) -> dict[int, float]:
    """Return the reports that the audit drew and an expert has answered, with the chances that they were drawn with."""
    query = select(AuditDraw.report_id, AuditDraw.chance).where(col(AuditDraw.report_id).in_(filed_by_hand()))
    return dict(session.exec(query).all())


def filings(session: Session, home: Mapping[int, int], reports: Iterable[int] | None = None) -> list[Filed]:
    """Return the filings under the topics in `home`, each pair of report and topic once.

    An expert's filings come first, then those from a candidate's cluster, then the model's.
    """
    reports = None if reports is None else list(reports)
    query = select(Membership.report_id, Membership.topic_id, Membership.confidence, Membership.origin)
    query = query.where(~col(Membership.dropped))
    column, values = (Membership.topic_id, home) if reports is None else (Membership.report_id, reports)
    said = expert_filings(session, home, reports)
    rows = [Filed(*pair, 1.0, Origin.EXPERT) for pair, belongs in said.items() if belongs]
    for report, topic, confidence, origin in select_in(session, query, col(column), values):
        if topic in home and (report, home[topic]) not in said:
            rows.append(Filed(report, home[topic], confidence, origin))
    rows.sort(key=lambda row: (_PRECEDENCE[row.origin], -row.confidence, row.report_id, row.topic_id))
    once: dict[tuple[int, int], Filed] = {}
    for row in rows:
        once.setdefault(row[:2], row)
    return list(once.values())


def filed_under_accepted(session: Session, *, reports: Iterable[int] | None = None) -> list[tuple[int, int, float]]:
    """Return the filings under accepted topics as (report, topic, confidence), best first."""
    return [row[:3] for row in filings(session, canonical_ids(session), reports)]
