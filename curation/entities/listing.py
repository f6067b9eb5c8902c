"""Listing the stored named entities, and grouping topics by the entities that their reports name."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping
from dataclasses import dataclass

from sqlmodel import Session, col, func, select

from curation.reports.exclusions import counted
from curation.topics.scope import Scope
from models.bulk import among
from models.summaries import EntityMention, EntityScan

_ID = re.compile(r"e([0-9a-f]{15})")
# A topic is listed under an entity if at least this many of its searched reports, and this share of them, name it.
_FEWEST_REPORTS = 2
_LEAST_SHARE = 0.2
# What reports of every subject name, such as their regulator, groups nothing.
_TIMES_AS_COMMON = 2


@dataclass(frozen=True, slots=True)
class Entity:
    """A named entity, under the `name` and `label` that most reports give it.

    `reports` counts those asked about that name it.
    """

    id: str
    name: str
    label: str
    reports: int


@dataclass(frozen=True, slots=True)
class MarkedTopic:
    """A topic that an entity marks. `share` is that of the topic's searched reports which name the entity."""

    topic_id: str
    name: str
    reports: int
    share: float


@dataclass(frozen=True, slots=True)
class EntityGroup:
    """The topics whose reports name an entity at least twice as often as other reports do."""

    entity: Entity
    topics: list[MarkedTopic]


@dataclass(frozen=True, slots=True)
class Coverage:
    """How many reports there are, and how many of them were searched for entities."""

    searched: int
    reports: int

    @property
    def unsearched(self) -> int:
        return self.reports - self.searched


def entity_number(id_: str) -> int:
    """Return the number in an entity's public id, or -1 if the text is not such an id."""
    return int(found[1], 16) if (found := _ID.fullmatch(id_.strip().lower())) else -1


def counts_of(session: Session, report_ids: Iterable[int] | None) -> dict[int, int]:
    """Count how many of those reports, or of all, name each entity."""
    query = select(EntityMention.entity_id, func.count()).where(counted(EntityMention.report_id))
    query = query.group_by(col(EntityMention.entity_id))
    if report_ids is not None:
        query = query.where(among(session, col(EntityMention.report_id), report_ids))
    return dict(session.exec(query).all())


def described(session: Session, counts: Mapping[int, int]) -> dict[int, Entity]:
    """Return the counted entities under their commonest names and labels, those in most reports first."""
    columns = col(EntityMention.entity_id), col(EntityMention.text), col(EntityMention.label)
    query = select(*columns, func.count()).where(among(session, columns[0], counts)).group_by(*columns)
    names: dict[int, Counter[str]] = defaultdict(Counter)
    labels: dict[int, Counter[str]] = defaultdict(Counter)
    for id_, text, label, count in sorted(session.exec(query)):
        names[id_][text] += count
        labels[id_][label] += count
    entities = {
        id_: Entity(f"e{id_:015x}", names[id_].most_common(1)[0][0], labels[id_].most_common(1)[0][0], counts[id_])
        for id_ in names
    }
    return dict(sorted(entities.items(), key=lambda item: (-item[1].reports, item[1].name)))


def groups_of(session: Session, scope: Scope) -> list[EntityGroup]:
    """Return each entity that marks a topic with the topics that it marks, those with most topics first."""
    searched, entities = set(session.exec(select(EntityScan.report_id))), defaultdict(list)
    for report_id, entity_id in session.exec(select(EntityMention.report_id, EntityMention.entity_id)):
        entities[report_id].append(entity_id)
    members = {at: searched.intersection(topic.reports) for at, topic in enumerate(scope.topics)}
    marked, counts = marked_topics(members, entities, len(searched)), counts_of(session, None)
    groups = []
    for id_, entity in described(session, {id_: counts[id_] for id_ in marked}).items():
        topics = (
            MarkedTopic(scope.topics[at].id, scope.topics[at].name, count, count / len(members[at]))
            for at, count in marked[id_].items()
        )
        groups.append(EntityGroup(entity, sorted(topics, key=lambda topic: -topic.share)))
    return sorted(groups, key=lambda group: -len(group.topics))


def marked_topics[Topic: Hashable](
    topics: Mapping[Topic, Collection[int]], entities: Mapping[int, Collection[int]], reports: int
) -> dict[int, dict[Topic, int]]:
    """Return, for each entity, the topics that name it unusually often, and how many of their reports do.

    It takes each topic's reports, each report's entities, and the number of reports in all.
    """
    overall = Counter(entity for named in entities.values() for entity in named)
    marked: dict[int, dict[Topic, int]] = defaultdict(dict)
    for topic, members in topics.items():
        for entity, count in Counter(entity for report in members for entity in entities.get(report, ())).items():
            elsewhere = (overall[entity] - count) / max(reports - len(members), 1)
            if count >= _FEWEST_REPORTS and count / len(members) >= max(_LEAST_SHARE, _TIMES_AS_COMMON * elsewhere):
                marked[entity][topic] = count
    return marked
