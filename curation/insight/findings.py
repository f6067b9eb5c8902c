"""The results of studies of the topics."""

from dataclasses import dataclass
from datetime import datetime

from models.vocabulary import Refinement, Status


@dataclass(frozen=True, slots=True)
class Studied[T]:
    """A study's stored result. `status` is that of the topics that were studied.

    It is no longer `current` once topics, reports or decisions have changed.
    """

    id: int
    status: Status
    made_at: datetime
    current: bool
    result: T


@dataclass(frozen=True, slots=True)
class Branch:
    """A node of the topic tree.

    It is one topic, or else the join of the two branches that follow it at the next depth, at that `distance`.
    """

    depth: int
    name: str
    topic_id: str | None
    topics: int
    reports: int
    distance: float


@dataclass(frozen=True, slots=True)
class Part:
    """One of the topics in a proposed merge."""

    topic_id: str
    topic: str
    reports: int


@dataclass(frozen=True, slots=True)
class Merger:
    """A proposed merge, in which the first of the `parts` takes in the others.

    `similarity` is the cosine of the two that are least alike.
    """

    number: int
    keywords: list[str]
    reports: int
    similarity: float
    parts: list[Part]

    @property
    def topic_ids(self) -> list[str]:
        return [part.topic_id for part in self.parts]

    @property
    def topics(self) -> list[str]:
        return [part.topic for part in self.parts]


@dataclass(frozen=True, slots=True)
class Proposal:
    """Proposed merges, with the number of topics before and after them."""

    before: int
    after: int
    mergers: list[Merger]


@dataclass(frozen=True, slots=True)
class RefinedKeywords:
    topic_id: str
    topic: str
    method: Refinement
    keywords: list[str]


@dataclass(frozen=True, slots=True)
class SuggestedName:
    """A name suggested for a topic.

    `support` is the share of the topic's reports that have the term, or are nearest to the label. A name is `generated`
    if a language model wrote it. Nobody has checked such a name.
    """

    topic_id: str
    topic: str
    name: str
    support: float | None
    generated: bool


@dataclass(frozen=True, slots=True)
class Measures:
    """The diversity and coherence of one topic, or of all. Higher is better throughout.

    Coherence is that of the `keywords_found` in the corpus, and needs two.
    """

    topic_id: str | None
    topic: str
    inverted_rbo: float | None
    pairwise_distance: float | None
    centroid_distance: float | None
    npmi: float | None
    c_v: float | None
    keywords_found: int


@dataclass(frozen=True, slots=True)
class Assessment:
    """The quality of the topics, overall and one by one. `texts` is how many coherence was measured on."""

    texts: int
    overall: Measures
    topics: list[Measures]


@dataclass(frozen=True, slots=True)
class GroupKeywords:
    """A topic's keywords within one period or class.

    `distinctive` phrases are in a much larger share of the group's reports than of the whole topic's.
    """

    group: str
    reports: int
    keywords: list[str]
    distinctive: list[str]


@dataclass(frozen=True, slots=True)
class Wordings:
    """A topic's keywords, overall and in each period or class."""

    by: str
    overall: list[str]
    groups: list[GroupKeywords]


@dataclass(frozen=True, slots=True)
class TopicShare:
    report_id: str
    topic_id: str
    topic: str
    share: float


@dataclass(frozen=True, slots=True)
class Point:
    """A report's place on the map. `x` and `y` run from 0 to 1, and only nearness means anything."""

    report_id: str
    x: float
    y: float
    topic_id: str | None
    topic: str | None
