"""What steering answers with."""

from dataclasses import dataclass
from datetime import datetime

from models.steering import Action
from models.vocabulary import Status


@dataclass(frozen=True, slots=True)
class Change:
    """`topics` are the ids of those that it touched. A topic that it made, or merged others into, comes first."""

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
class Lineage:
    """Where a topic came from and what became of it. `changes` are newest first."""

    split_from: Relative | None
    split_into: list[Relative]
    merged_into: Relative | None
    absorbed: list[Relative]
    former_names: list[str]
    changes: list[Change]
