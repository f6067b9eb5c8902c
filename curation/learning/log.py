"""The append-only log of decisions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, func, select

from curation.answers import Answer
from curation.errors import InputError
from curation.ids import public_id
from curation.learning.verdicts import Outcome, is_verdict, outcome, standing
from curation.results import PastDecision
from models.bulk import chunks, insert_all
from models.columns import now
from models.tables import Batch, Decision
from models.vocabulary import Kind, Status, Verdict

# The source of an answer that has none of its own.
_OPINION = "reviewer:"
# The source of a decision that a change of topics made. Undoing the change takes it back.
CHANGE = "change:"
_CONTENT = {"candidate_id", "verdict", "reviewer", "settles", "manner", "text", "keywords"}
_AS_STORED = {"id", "kind", "verdict", "text", "keywords", "reviewer", "via", "source", "settles", "decided_at"}
_LONGEST_WORDING = 1000
_BROKEN = re.compile("[\x00\ud800-\udfff]")


def refusal(answer: Answer, cause: str) -> InputError:
    return InputError(f"{answer.place}: {cause}" if answer.place else cause[0].upper() + cause[1:])


def check_wording(answer: Answer) -> None:
    """Refuses what a slip in pasting gives, which a database or a search index may not take."""
    for text in filter(None, [answer.reviewer, answer.term, answer.text, *(answer.keywords or [])]):
        if len(text) > _LONGEST_WORDING:
            raise refusal(answer, f"{text[:20]!r}... is longer than {_LONGEST_WORDING:,} characters.")
        if _BROKEN.search(text):
            raise refusal(answer, f"{text!r} has a broken character.")


def draft(answer: Answer, candidate_id: int, batch_id: int | None, shown: dict[str, Any], **changes: Any) -> Decision:
    """An answer as a row of the log."""
    if not answer.reviewer.strip():
        raise InputError("The reviewer's name is empty.")
    candidate = public_id(answer.kind, candidate_id)
    values: dict[str, Any] = {
        "verdict": answer.verdict,
        "source": answer.source or f"{_OPINION}{answer.reviewer}:{candidate}",
        "text": " ".join((answer.text or "").split()) or None,
        "settles": answer.settles,
        "manner": answer.manner,
    }
    if answer.verdict is Verdict.REOPEN or (answer.verdict is Verdict.WITHDRAW and answer.settles):
        # A source of its own, so that the reviewer's next verdict does not undo it.
        values |= {"verdict": Verdict.REOPEN, "source": f"reopening:{candidate}", "settles": True}
    return Decision(
        kind=answer.kind,
        candidate_id=candidate_id,
        batch_id=batch_id,
        shown=shown,
        reviewer=answer.reviewer,
        via=answer.via,
        decided_at=answer.decided_at or now(),
        **values | changes,
    )


def refuse_contradictions(answers: list[Answer], drafts: list[list[Decision]]) -> None:
    """In a table, the later of two rows about one candidate is no more likely to be meant than the earlier."""
    seen: dict[tuple[str, str | None, int], tuple[Answer, Decision]] = {}
    for answer, rows in zip(answers, drafts, strict=True):
        for row in rows if answer.place else []:
            first, earlier = seen.setdefault((answer.reviewer, answer.source, row.candidate_id), (answer, row))
            if first is not answer and _opinion(earlier) != _opinion(row):
                label = row.shown["label"]
                raise refusal(answer, f"{_said(answer)} for {label!r}, but {_said(first)} at {first.place}.")


def _said(answer: Answer) -> str:
    if answer.verdict is Verdict.MERGE:
        return f"merge into {answer.merge_into}"
    word = {Verdict.ACCEPT: "as", Verdict.CORRECT: "to"}.get(answer.verdict)
    return f"{answer.verdict} {word} {answer.text!r}" if word and answer.text else answer.verdict


class Log:
    """Adds what is new in some answers, and leaves out what the log says already."""

    def __init__(self, session: Session, kind: Kind) -> None:
        self.session, self.kind = session, kind

    def append(self, answers: list[list[Decision]]) -> list[list[Decision]]:
        """Takes each answer's rows, which share a source, and gives back the rows that each one added."""
        earlier: dict[str, list[Decision]] = defaultdict(list)
        for decision in standing(self._rows(Decision.source, {rows[0].source for rows in answers})):
            earlier[decision.source].append(decision)
        outcomes = self.outcomes(row.candidate_id for rows in answers for row in rows)
        added: list[list[Decision]] = []
        for rows in answers:
            before, after = earlier[rows[0].source], [row for row in rows if row.verdict is not Verdict.WITHDRAW]
            same = [_content(row) for row in before] == [_content(row) for row in after]
            elsewhere = [] if after else self._said_elsewhere(rows[0])
            if same and not elsewhere and not any(_worth_repeating(row, outcomes[row.candidate_id]) for row in after):
                added.append([])
                continue
            dropped = [row for row in before if row.candidate_id not in {new.candidate_id for new in after}]
            added.append([*(_withdrawal(row, rows[0]) for row in dropped + elsewhere), *after])
            earlier[rows[0].source] = after
        if rows := [row for rows in added for row in rows]:
            values = [{name: getattr(row, name) for name in Decision.model_fields if name != "id"} for row in rows]
            insert_all(self.session, Decision, values)
        return added

    def outcomes(self, candidate_ids: Iterable[int]) -> dict[int, Outcome]:
        by_candidate: dict[int, list[Decision]] = {candidate_id: [] for candidate_id in candidate_ids}
        for decision in self.history(by_candidate):
            by_candidate[decision.candidate_id].append(decision)
        return {candidate_id: outcome(decisions) for candidate_id, decisions in by_candidate.items()}

    def history(self, candidate_ids: Iterable[int]) -> list[Decision]:
        return self._rows(Decision.candidate_id, candidate_ids)

    def _said_elsewhere(self, withdrawal: Decision) -> list[Decision]:
        """A withdrawal that names no source covers all of the reviewer's verdicts, wherever they were given."""
        if not withdrawal.source.startswith(_OPINION):
            return []
        said = filter(is_verdict, standing(self.history([withdrawal.candidate_id])))
        own = [row for row in said if row.reviewer == withdrawal.reviewer and row.source != withdrawal.source]
        own = [row for row in own if not row.source.startswith(CHANGE)]
        corrections = {row.source for row in own if row.verdict is Verdict.CORRECT}
        return standing([*own, *self._rows(Decision.source, corrections)])

    def _rows(self, column: Any, values: Iterable[Any]) -> list[Decision]:
        query = select(Decision).where(Decision.kind == self.kind).order_by(col(Decision.id))
        return [row for some in chunks(values) for row in self.session.exec(query.where(column.in_(some)))]


def _content(decision: Decision) -> dict[str, Any]:
    """A name that made a merge is the same answer, whatever that name has come to mean since."""
    content = {name: getattr(decision, name) for name in _CONTENT}
    if decision.verdict is Verdict.MERGE:
        content |= {"verdict": Verdict.ACCEPT} if decision.text else {"text": decision.merge_into}
    return content


def _opinion(decision: Decision) -> dict[str, Any]:
    """A term that is accepted outright, and as the correction of another, is accepted just the same."""
    accepts_term = decision.kind is Kind.TERM and decision.verdict is Verdict.ACCEPT
    return _content(decision) | ({"text": None} if accepts_term else {})


def _worth_repeating(decision: Decision, outcome: Outcome) -> bool:
    """Saying a thing again matters after a dispute or a reopening, or after one has said otherwise elsewhere."""
    if decision.verdict is Verdict.REOPEN:
        return bool(outcome.opinions)
    if decision.verdict is Verdict.SKIP or not decision.source.startswith(_OPINION):
        return False
    heard = [opinion for opinion in outcome.opinions if decision.settles or opinion.reviewer == decision.reviewer]
    return outcome.status is Status.PENDING or any(_opinion(opinion) != _opinion(decision) for opinion in heard)


def _withdrawal(decision: Decision, cause: Decision) -> Decision:
    kept = decision.model_dump(include={"kind", "candidate_id", "batch_id", "reviewer", "source", "shown"})
    return Decision(**kept, verdict=Verdict.WITHDRAW, via=cause.via, decided_at=cause.decided_at)


def is_telling(kind: Kind) -> ColumnElement[bool]:
    """A skip gives a model nothing new to learn."""
    return and_(Decision.kind == kind, Decision.verdict != Verdict.SKIP)


def last_decision_id(session: Session, kind: Kind) -> int:
    return session.exec(select(func.max(Decision.id)).where(is_telling(kind))).one() or 0


def all_decisions(session: Session, source_prefix: str = "", limit: int | None = None) -> list[Decision]:
    """The newest `limit`, oldest first."""
    query = select(Decision).where(col(Decision.source).startswith(source_prefix, autoescape=True))
    return list(session.exec(query.order_by(col(Decision.id).desc()).limit(limit)))[::-1]


def described(session: Session, decisions: Sequence[Decision]) -> list[PastDecision]:
    batches: dict[int | None, str] = dict(session.exec(select(Batch.id, Batch.name)).all())
    return [
        PastDecision(
            candidate=public_id(decision.kind, decision.candidate_id),
            label=decision.shown["label"],
            merge_into=None if decision.merge_into is None else public_id(Kind.TOPIC, decision.merge_into),
            batch=batches.get(decision.batch_id),
            **decision.model_dump(include=_AS_STORED),
        )
        for decision in decisions
    ]
