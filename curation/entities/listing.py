"""Reading stored entities."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from sqlmodel import Session, col, func, select

from curation.entities.grouping import marked_topics
from curation.entities.results import Entity, EntityGroup, MarkedTopic
from curation.insight.scope import Scope
from models.bulk import among
from models.gists import EntityMention, EntityScan

_ID = re.compile(r"e([0-9a-f]{15})")


def entity_number(id_: str) -> int:
    """Negative for what is no id."""
    return int(found[1], 16) if (found := _ID.fullmatch(id_.strip().lower())) else -1


def counts_of(session: Session, report_ids: Iterable[int] | None) -> dict[int, int]:
    """How many of the reports, or of all, name each entity."""
    query = select(EntityMention.entity_id, func.count()).group_by(col(EntityMention.entity_id))
    if report_ids is not None:
        query = query.where(among(session, col(EntityMention.report_id), report_ids))
    return dict(session.exec(query).all())


def described(session: Session, counts: Mapping[int, int]) -> dict[int, Entity]:
    """Commonest first."""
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
    """Those that join most topics first."""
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
