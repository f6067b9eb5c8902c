"""Restatements: answers that changed nothing when given, but may once an earlier answer reaches the log late.

Label Studio's answers arrive only with a sync. Until then, reversing one elsewhere looks like a mere repetition.
"""

from collections.abc import Iterable
from datetime import datetime
from itertools import batched

from sqlmodel import Session, col, delete, select, tuple_

from curation.learning.verdicts import OPINION, REOPENING
from models.bulk import among, insert_all
from models.reviewing import Restatement
from models.tables import Decision
from models.vocabulary import Kind, Verdict

_KEYS_AT_ONCE = 300


def note_restatements(session: Session, unlogged: Iterable[tuple[Decision, Decision | None]]) -> None:
    """Note when answers were given that added nothing to the log. Each comes with what its source said last."""
    rows = {
        (row.candidate_id, row.source, row.settles): {
            **row.model_dump(include={"candidate_id", "source", "settles", "kind", "via", "effective_at"}),
            "repeats": None if last is None or row.verdict is Verdict.WITHDRAW else last.effective_at,
            "reviewer": row.alias or row.reviewer,
        }
        for row, last in unlogged
        # An answer with a source of its own is only ever read again, not given again.
        if row.source.startswith((OPINION, REOPENING)) and (last is None or last.effective_at < row.effective_at)
    }
    key = tuple_(col(Restatement.candidate_id), col(Restatement.source), col(Restatement.settles))
    for some in batched(rows, _KEYS_AT_ONCE):
        session.exec(delete(Restatement).where(key.in_(some)))
    insert_all(session, Restatement, rows.values())


def restatements_after(session: Session, kind: Kind, logged: Iterable[Decision], until: datetime) -> list[Restatement]:
    """Return the restatements that were given after any of these decisions on the same candidate, oldest first."""
    earliest: dict[int, datetime] = {}
    for row in (row for row in logged if row.effective_at < until):
        earliest[row.candidate_id] = min(row.effective_at, earliest.get(row.candidate_id, until))
    if not earliest:
        return []
    query = select(Restatement).where(Restatement.kind == kind, among(session, col(Restatement.candidate_id), earliest))
    found = session.exec(query.order_by(col(Restatement.effective_at), col(Restatement.source)))
    return [one for one in found if earliest[one.candidate_id] < one.effective_at <= until]


def as_decision(restated: Restatement, history: list[Decision]) -> Decision:
    """Return the row that a restatement would have added to the log. `history` is its candidate's."""
    if repeated := [row for row in history if (row.source, row.effective_at) == (restated.source, restated.repeats)]:
        content = repeated[-1].model_dump(exclude={"id", "recorded_at"})
    else:
        content = history[-1].model_dump(include={"batch_id", "shown"}) | {"verdict": Verdict.WITHDRAW}
    content |= restated.model_dump(exclude={"repeats"})
    content["decided_at"] = restated.effective_at
    return Decision(**content)
