"""Reading a topic's history, and what its seeds captured."""

from dataclasses import replace

from sqlmodel import Session, col, func, select

from curation.ids import public_id
from curation.learning.aliases import Aliases
from curation.learning.log import Log
from curation.learning.verdicts import is_verdict
from curation.reports.batches import report_names
from curation.topics.keywords import keywords_of, name_of, typed_seeds
from curation.topics.listing import members_of
from curation.topics.lookup import name_key
from curation.topics.seeds import Mention, find_mentions, having, with_words_of
from curation.topics.steering.changes import described
from curation.topics.steering.results import Change, Lineage, Relative, Seed
from models.steering import Action, Capture, ExpertFiling, SeedVectors, TopicChange
from models.tables import Report, Topic
from models.vocabulary import Kind, Status

_REPORTS_NAMED = 5


def list_changes(session: Session, topic: Topic | None, offset: int = 0, limit: int | None = None) -> list[Change]:
    """Return the changes to the topic, or to any topic, newest first."""
    query = select(TopicChange).order_by(col(TopicChange.id).desc())
    if topic is None:
        rows = list(session.exec(query.offset(offset).limit(limit)))
    else:
        rows = [row for row in session.exec(query) if topic.id in row.topic_ids][offset:][:limit]
    aliases = Aliases(session)
    return [
        replace(described(row), reviewer=aliases.reviewer(row.reviewer), reports=_filed(session, row)) for row in rows
    ]


def _filed(session: Session, change: TopicChange) -> list[str]:
    """Return the first few reports that a change filed. Its summary would outlast them, so it names none."""
    if change.action is not Action.FILE:
        return []
    query = select(Report.name).join(ExpertFiling).where(ExpertFiling.change_id == change.id)
    return list(session.exec(query.distinct().order_by(col(Report.name)).limit(_REPORTS_NAMED)))


def lineage(session: Session, topic: Topic) -> Lineage:
    """Return the topic's splits, merges, former names and changes."""
    names = [decision.text for decision in Log(session, Kind.TOPIC).history([topic.id]) if is_verdict(decision)]
    former = {name: None for name in names if name and name_key(name) != name_key(topic.name or "")}
    return Lineage(
        split_from=next(iter(relatives(session, Topic.id == topic.split_from)), None),
        split_into=relatives(session, Topic.split_from == topic.id, Topic.status != Status.SUPERSEDED),
        merged_into=next(iter(relatives(session, Topic.id == topic.merged_into)), None),
        absorbed=relatives(session, Topic.merged_into == topic.id),
        former_names=list(former),
        changes=list_changes(session, topic),
    )


def relatives(session: Session, *conditions: bool) -> list[Relative]:
    """Return the id, name and status of each topic that meets the conditions."""
    topics = session.exec(select(Topic).where(*conditions).order_by(col(Topic.id))).all()
    keywords = keywords_of(session, [topic for topic in topics if not topic.name])
    return [Relative(public_id(Kind.TOPIC, t.id), name_of(t, keywords.get(t.id, [])), t.status) for t in topics]


def seeds(session: Session, topic: Topic) -> list[Seed]:
    """Return what each of the topic's seeds captured. Only an accepted topic has seeds."""
    if topic.status is not Status.ACCEPTED:
        return []
    members, looked_for = members_of(session, [topic])[topic.id], session.get(SeedVectors, topic.id)
    names = report_names(session, members)
    done = looked_for.seeds if looked_for else []
    captures = session.exec(select(Capture.position, Capture.report_id).where(Capture.topic_id == topic.id)).all()
    shown, typed = keywords_of(session, [topic])[topic.id], typed_seeds(session, [topic]).get(topic.id, [])
    said, found = find_mentions(session, typed), []
    for seed in shown:
        mentions = having(said, [seed], Mention.AFFIRMED) if seed in typed else with_words_of(session, seed)
        taken = mentions | {report for position, report in captures if done[position] == seed}
        waiting = seed in typed and seed not in done
        found.append(Seed(seed, waiting, [names[id_] for id_ in members if id_ in taken], len(mentions - names.keys())))
    return found


def unconsidered(session: Session, topic: Topic | None) -> int:
    """Count the reports that are too old to have been tried against this accepted topic, or against all of them."""
    accepted = select(func.max(Topic.filed_from)).where(Topic.status == Status.ACCEPTED)
    first = session.exec(accepted.where(Topic.id == topic.id) if topic else accepted).one()
    return session.exec(select(func.count()).where(Report.id < (first or 0))).one()
