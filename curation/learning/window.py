"""Which decisions a model trains on: those of the last k batches that have any."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import Session, case, col, exists, select

from curation.learning.log import last_decision_id
from models.tables import Batch, Decision, Sighting, Term, Topic
from models.vocabulary import Kind, Status

# A batch with fewer decisions than this was a quiet one.
FEW = {Kind.TERM: 20, Kind.TOPIC: 4}
_QUIET_SLOT_SIZE = 10
_FURTHER = 4


class Example(NamedTuple):
    """A decided candidate, as a training example."""

    batch_id: int
    candidate_id: int
    decision_id: int
    accepted: bool
    score: float


@dataclass(frozen=True, slots=True)
class Window:
    """The examples that a model trains on. `size` is how many batches it spans, as `last_batches` counts them."""

    kind: Kind
    size: int
    last_decision_id: int
    examples: list[Example]

    @property
    def accepted(self) -> int:
        return sum(example.accepted for example in self.examples)

    @property
    def has_both_classes(self) -> bool:
        return 0 < self.accepted < len(self.examples)


def last_batches(decisions_by_batch: Mapping[int, int], size: int, few: int) -> set[int]:
    """Return the ids of the batches in the last `size` slots of the window.

    A batch takes one slot, but quiet ones in a row, with under `few` decisions each, share one. This way some quiet
    days do not push out a month's campaign.
    """
    slots: list[list[int]] = []
    pooled = 0
    for batch, decisions in sorted(decisions_by_batch.items()):
        if decisions >= few or not 0 < pooled < few * _QUIET_SLOT_SIZE:
            slots.append([])
            pooled = 0
        slots[-1].append(batch)
        pooled += decisions if decisions < few else 0
    return {batch for slot in slots[-size:] for batch in slot}


def read_window(session: Session, kind: Kind, size: int) -> Window:
    """Return the window of the latest decisions.

    It reads further back only until `size` batches were not quiet, since none before those can change the window.
    """
    batches, reach = session.exec(select(Batch.id).order_by(col(Batch.id))).all(), size + 1
    while True:
        examples = read_examples(session, kind, min(batches[-reach:], default=0))
        counts = Counter(example.batch_id for example in examples).values()
        if reach >= len(batches) or sum(count >= FEW[kind] for count in counts) >= size:
            return window_of(examples, kind, size, last_decision_id(session, kind))
        reach *= _FURTHER


def window_of(examples: list[Example], kind: Kind, size: int, last_decision: int = 0) -> Window:
    """Return the window that keeps those of the examples that are in the last `size` batches."""
    batches = last_batches(Counter(example.batch_id for example in examples), size, FEW[kind])
    return Window(kind, size, last_decision, [example for example in examples if example.batch_id in batches])


def read_examples(session: Session, kind: Kind, since: int = 0) -> list[Example]:
    """Return an example for each decided candidate, by its latest verdict, from the batch `since` onwards."""
    table = Term if kind is Kind.TERM else Topic
    # A term that was decided before any report had it, or whose reports went since, goes with its latest batch.
    sighted = exists().where(col(Sighting.batch_id) == Decision.batch_id, col(Sighting.term_id) == Term.id)
    batch = case((sighted, col(Decision.batch_id)), else_=col(Term.batch_id)) if table is Term else col(Topic.batch_id)
    query = (
        select(batch, table.id, Decision.id, table.status)
        .add_columns(col(table.score))
        .join(Decision, (col(Decision.id) == table.decision_id) & (col(Decision.candidate_id) == table.id))
        .where(col(table.status).in_([Status.ACCEPTED, Status.REJECTED, Status.MERGED]), batch >= since)
    )
    # A term's latest batch is never before its example's, and is known without the join.
    rows = session.execute(query.where(col(Term.batch_id) >= since if table is Term else col(Topic.features) != b""))
    return sorted(Example(in_, id_, by, status != Status.REJECTED, score) for in_, id_, by, status, score in rows)
