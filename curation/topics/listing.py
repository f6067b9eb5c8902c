"""Reading topics, in review order."""

import textwrap
from typing import Any

from sqlmodel import Session, col, func, select

from curation.ids import public_id
from curation.learning.versions import lowest_recommended
from curation.reports.batches import report_names
from curation.reports.exclusions import counted, excluded_ids
from curation.results import Example, TopicCandidate
from curation.text.search import has_words
from curation.topics.keywords import keywords_of, name_of
from curation.topics.lookup import accepted_names
from curation.topics.members import SMALLEST_TOPIC, canonical_ids, filings, proposed_members
from models.tables import Membership, Report, Topic
from models.vocabulary import Kind, Origin, Status

_EXCERPT = 400


def list_topics(
    session: Session,
    batch_id: int | None,
    status: Status | None,
    ids: list[int] | None,
    limit: int | None,
    examples: int,
    search: str | None = None,
) -> list[TopicCandidate]:
    return described(session, chosen_topics(session, batch_id, status, ids, search)[:limit], examples)


def chosen_topics(
    session: Session, batch_id: int | None, status: Status | None, ids: list[int] | None, search: str | None
) -> list[Topic]:
    """Return the matching topics by score, or in review order if pending ones are asked for.

    Merged and superseded topics are left out, unless asked for by status or id. Without ids, so are those that are
    not `worth_listing`.
    """
    first = col(Topic.place) if status is Status.PENDING else col(Topic.score)
    query = select(Topic).order_by(first.desc(), col(Topic.score).desc(), col(Topic.id))
    query = query.where(worth_listing() if ids is None else col(Topic.id).in_(ids))
    if status is not None:
        query = query.where(Topic.status == status)
    elif ids is None:
        query = query.where(col(Topic.status).not_in([Status.MERGED, Status.SUPERSEDED]))
    topics = list(session.exec(query))
    if batch_id is not None:
        present = select(Membership.topic_id).join(Report).where(Report.batch_id == batch_id).distinct()
        reports, home = session.exec(select(Report.id).where(Report.batch_id == batch_id)).all(), canonical_ids(session)
        with_members = set(session.exec(present)) - set(home.values())
        with_members |= {row.topic_id for row in filings(session, home, reports)}
        topics = [topic for topic in topics if topic.id in with_members]
    if search:
        # Which keywords are shown takes time to tell, so that is asked only where any of them would do.
        topics = [topic for topic in topics if _matches(topic, [*topic.keywords, *(topic.seeds or [])], search)]
        keywords = keywords_of(session, topics)
        topics = [topic for topic in topics if _matches(topic, keywords[topic.id], search)]
    return topics


def worth_listing() -> Any:
    """Return the SQL condition that a topic is no pending candidate which exclusions have left too small."""
    proposed = select(Membership.topic_id).where(Membership.origin == Origin.CLUSTER)
    reduced = proposed.where(~counted(Membership.report_id))
    sizes = proposed.where(col(Membership.topic_id).in_(reduced)).group_by(col(Membership.topic_id))
    too_small = sizes.having(func.count().filter(counted(Membership.report_id)) < SMALLEST_TOPIC)
    return (col(Topic.status) != Status.PENDING) | col(Topic.id).not_in(too_small)


def _matches(topic: Topic, keywords: list[str], search: str) -> bool:
    return has_words(" ".join([topic.name or "", *keywords]), search)


def described(session: Session, topics: list[Topic], examples: int) -> list[TopicCandidate]:
    """Turn topics into `TopicCandidate`s, each with up to `examples` example reports."""
    members = counted_members(session, topics)
    reports = {report for topic in topics for report in members[topic.id]}
    names = report_names(session, reports)
    keywords, lowest = keywords_of(session, topics), lowest_recommended(session, Kind.TOPIC)
    resembled: dict[int | None, str | None] = dict(accepted_names(session).items())
    return [
        TopicCandidate(
            id=public_id(Kind.TOPIC, topic.id),
            name=name_of(topic, keywords[topic.id]),
            keywords=keywords[topic.id],
            score=topic.score,
            recommended=topic.score >= lowest,
            status=topic.status,
            merged_into=None if topic.merged_into is None else public_id(Kind.TOPIC, topic.merged_into),
            resembles=resembled.get(topic.resembles) if topic.status is Status.PENDING else None,
            excluding=topic.excluding or [],
            report_ids=[names[report] for report in members[topic.id]],
            examples=[_example(session.get_one(Report, id_)) for id_ in spread(members[topic.id], examples)],
        )
        for topic in topics
    ]


def members_of(session: Session, topics: list[Topic]) -> dict[int, list[int]]:
    """Return each topic's report ids, by topic id.

    An accepted or retired topic also has the members of those merged into it, and the reports filed under it.
    """
    members = proposed_members(session, (topic.id for topic in topics))
    for status in (Status.ACCEPTED, Status.RETIRED):
        if wanted := {topic.id for topic in topics if topic.status is status}:
            members.update({id_: [] for id_ in wanted})
            for row in filings(
                session, {id_: into for id_, into in canonical_ids(session, status).items() if into in wanted}
            ):
                members[row.topic_id].append(row.report_id)
    return {topic.id: members[topic.id] for topic in topics}


def counted_members(session: Session, topics: list[Topic]) -> dict[int, list[int]]:
    """Return `members_of` the topics, without the reports that are excluded from all counts."""
    excluded = excluded_ids(session)
    return {id_: [one for one in its if one not in excluded] for id_, its in members_of(session, topics).items()}


def spread[T](members: list[T], count: int) -> list[T]:
    """Return up to `count` members at even steps from the most typical towards the least.

    The best alone would make any cluster look good.
    """
    return [members[i * len(members) // min(count, len(members))] for i in range(min(count, len(members)))]


def _example(report: Report) -> Example:
    excerpt = textwrap.shorten(report.text[: 2 * _EXCERPT], _EXCERPT, placeholder="…")
    return Example(report.name, report.title, excerpt)
