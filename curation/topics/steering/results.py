"""The results that the steering of topics returns."""

from dataclasses import dataclass
from datetime import datetime

from curation.messages import counted
from curation.reports.headings import heading
from models.steering import Action
from models.vocabulary import Status


@dataclass(frozen=True, slots=True)
class Change:
    """A logged change to topics.

    `topics` are the ids of those that it touched. A topic that it made, or merged others into, comes first.
    """

    id: int
    action: Action
    summary: str
    topics: list[str]
    reviewer: str
    via: str
    made_at: datetime
    undone_by: int | None

    @property
    def can_be_undone(self) -> bool:
        return self.undone_by is None and self.action is not Action.UNDO


@dataclass(frozen=True, slots=True)
class Relative:
    id: str
    name: str
    status: Status


@dataclass(frozen=True, slots=True)
class Facet:
    """A group of accepted topics. If it is `exclusive`, or "one of these", they compete for each report."""

    name: str
    exclusive: bool
    topics: list[Relative]

    @property
    def topic_ids(self) -> list[str]:
        return [topic.id for topic in self.topics]

    @property
    def topic_names(self) -> list[str]:
        return [topic.name for topic in self.topics]


@dataclass(frozen=True, slots=True)
class Lineage:
    """Where a topic came from and what became of it. `changes` are newest first."""

    split_from: Relative | None
    split_into: list[Relative]
    merged_into: Relative | None
    absorbed: list[Relative]
    former_names: list[str]
    changes: list[Change]


@dataclass(frozen=True, slots=True)
class Seed:
    """What a seed captured: the topic's reports that mention it, and others that it drew in by meaning.

    It is `waiting` until the next retraining has looked. `elsewhere` counts the reports outside that mention it.
    """

    seed: str
    waiting: bool
    report_ids: list[str]
    elsewhere: int

    @property
    def reports(self) -> int:
        return len(self.report_ids)

    @property
    def description(self) -> str:
        if self.waiting:
            return "not looked for yet"
        return f"captured {counted(self.reports, 'report')}" if self.reports else "captured nothing"


@dataclass(frozen=True, slots=True)
class Suggestion:
    topic_id: str
    name: str
    confidence: float


@dataclass(frozen=True, slots=True)
class UncertainFiling:
    """A report that only the model has filed. `topics` are best first."""

    id: str
    title: str | None
    text: str
    topics: list[Suggestion]

    @property
    def heading(self) -> str:
        return heading(self.title, self.text)

    @property
    def topic(self) -> str:
        return self.topics[0].name

    @property
    def confidence(self) -> float:
        return self.topics[0].confidence
