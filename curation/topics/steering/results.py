"""The results that the steering of topics returns."""

from dataclasses import dataclass, field
from datetime import datetime

from curation.messages import counted
from curation.reports.headings import heading
from models.steering import Action
from models.vocabulary import Status


@dataclass(frozen=True, slots=True)
class Change:
    """A logged change to topics.

    `topics` are the ids of those that it touched. A topic that it made, or merged others into, comes first.
    In a list of changes, `reports` are the ids of the first few that it filed, unless they were removed since.
    """

    id: int
    action: Action
    summary: str
    topics: list[str]
    reviewer: str
    via: str
    made_at: datetime
    undone_by: int | None
    reports: list[str] = field(default_factory=list, compare=False)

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
    """A report that the audit drew, with the `chance` that it had.

    `topics` are those that it is filed under, best first. If there is none, `topic` may name a `guess`.
    """

    id: str
    title: str | None
    text: str
    topics: list[Suggestion]
    topic: str | None
    confidence: float | None
    guess: bool
    chance: float

    @property
    def heading(self) -> str:
        return heading(self.title, self.text)


@dataclass(frozen=True, slots=True)
class TopicQuality:
    """How well a topic is filed, as estimated from the model's probabilities and the audit's `checks`.

    `precision` is the share of its `reports` that are on it, and `recall` the share of those on it that are filed.
    `checks_to_halve` is about how many more checks would halve the interval of its total, or None if there is no doubt.
    """

    id: str
    name: str
    reports: int
    precision: float | None
    recall: float | None
    checks: int
    checks_to_halve: int | None
