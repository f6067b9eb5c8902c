"""Named entities, as users see them."""

from dataclasses import dataclass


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
