"""The append-only log of decisions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import UTC, datetime
from functools import cached_property
from typing import Any

from sqlalchemy import ColumnElement
from sqlmodel import Session, and_, col, func, select

from curation.errors import InputError, StaleError
from curation.ids import public_id
from curation.learning.aliases import Aliases
from curation.learning.answers import Answer
from curation.learning.restatements import as_decision, note_restatements, restatements_after
from curation.learning.verdicts import (
    OPINION,
    REOPENING,
    Outcome,
    can_be_withdrawn,
    covered_by,
    given_order,
    is_verdict,
    latest_versions,
    outcome,
    standing,
    withdraws_all,
)
from curation.results import PastDecision
from models.bulk import among, insert_all, select_in
from models.columns import now
from models.tables import Batch, Decision, Term
from models.vocabulary import Kind, Verdict

# Until it is logged, the place of an answer that is being given now: after all others, whatever their clocks said.
_LAST = datetime.max.replace(tzinfo=UTC)
_CONTENT = {"candidate_id", "verdict", "reviewer", "settles", "manner", "text", "keywords", "excluding"}
_AS_STORED = {"id", "kind", "verdict", "text", "keywords", "reviewer", "via", "source", "settles", "decided_at"}
_LONGEST_WORDING = 1000
_BROKEN = re.compile("[\x00\ud800-\udfff]")


def refusal(answer: Answer, cause: str) -> InputError:
    """Return the error that refuses an answer, naming its place if it has one."""
    return InputError(f"{answer.place}: {cause}" if answer.place else cause[0].upper() + cause[1:])


def check_wording(answer: Answer) -> None:
    """Refuse an answer with overlong text or broken characters, which a database or search index may not take."""
    lists = [*(answer.keywords or []), *(answer.excluding or []), *(answer.together_with or [])]
    for text in filter(None, [answer.reviewer, answer.term, answer.text, *lists]):
        if len(text) > _LONGEST_WORDING:
            raise refusal(answer, f"{text[:20]!r}... is longer than {_LONGEST_WORDING:,} characters.")
        if _BROKEN.search(text):
            raise refusal(answer, f"{text!r} has a broken character.")


def draft(answer: Answer, candidate_id: int, batch_id: int | None, shown: dict[str, Any], **changes: Any) -> Decision:
    """Return the answer as a decision that is not logged yet. `changes` override its fields."""
    if not answer.reviewer.strip():
        raise InputError("The reviewer's name is empty.")
    candidate = public_id(answer.kind, candidate_id)
    values: dict[str, Any] = {
        "verdict": answer.verdict,
        "source": answer.source or f"{OPINION}{answer.reviewer}:{candidate}",
        "text": " ".join((answer.text or "").split()) or None,
        "settles": answer.settles,
        "manner": answer.manner,
    }
    if answer.verdict is Verdict.REOPEN or (answer.verdict is Verdict.WITHDRAW and answer.settles):
        # A source of its own, so that the reviewer's next verdict does not undo it.
        values |= {"verdict": Verdict.REOPEN, "source": f"{REOPENING}{candidate}", "settles": True}
    given = answer.decided_at and answer.decided_at.astimezone(UTC)
    return Decision(
        kind=answer.kind,
        candidate_id=candidate_id,
        batch_id=batch_id,
        shown=shown,
        reviewer=answer.reviewer,
        via=answer.via,
        decided_at=given or now(),
        effective_at=given - answer.clock_offset if given else _LAST,
        **values | changes,
    )


def refuse_contradictions(answers: list[Answer], drafts: list[list[Decision]]) -> None:
    """Refuse a table in which a reviewer's rows disagree about one candidate.

    The later row is no more likely to be meant than the earlier.
    """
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
    """The decisions on one kind of candidate. Appending adds only what the log does not say already."""

    def __init__(self, session: Session, kind: Kind) -> None:
        self.session, self.kind = session, kind

    @cached_property
    def aliases(self) -> Aliases:
        return Aliases(self.session)

    def append(self, answers: list[list[Decision]]) -> list[list[Decision]]:
        """Log each answer's rows, and return the rows that each one added.

        An answer's rows share a source, and the last is about the candidate that was asked about. One that comes
        late also adds what was said after it, where that changed nothing then and does now.
        """
        by_source: dict[str, dict[int, Decision]] = defaultdict(dict)
        for row in latest_versions(self._rows(Decision.source, {rows[0].source for rows in answers})):
            by_source[row.source][row.candidate_id] = row
        ids = {row.candidate_id for rows in answers for row in rows}
        histories = self.histories(ids.union(*by_source.values()))
        moment, added, unlogged = now(), [], []
        for rows in answers:
            for row in rows:
                self._attribute(row)
            said = by_source[rows[0].source]
            added.append(_news(rows, said, histories))
            for row in added[-1]:
                _place(row, histories[row.candidate_id], said.get(row.candidate_id), moment)
                said[row.candidate_id] = row
                histories[row.candidate_id].append(row)
            for row in [] if added[-1] else rows:
                row.effective_at = min(row.effective_at, moment)
                unlogged.append((row, said.get(row.candidate_id)))
        self._insert(row for rows in added for row in rows)
        note_restatements(self.session, unlogged)
        added_to = {row.candidate_id: rows for rows in added for row in rows}
        for row in self._log_restatements([row for rows in added for row in rows], moment):
            added_to[row.candidate_id].append(row)
        return added

    def _attribute(self, row: Decision) -> None:
        name, row.reviewer = row.reviewer, self.aliases.reviewer(row.reviewer)
        row.alias = None if name == row.reviewer else name

    def _log_restatements(self, logged: list[Decision], moment: datetime) -> list[Decision]:
        """Log and return the restatements that would have been news, had the `logged` rows come in time."""
        added = []
        for restated in restatements_after(self.session, self.kind, logged, moment):
            history = self.history([restated.candidate_id])
            self._attribute(row := as_decision(restated, history))
            before = [other for other in history if other.effective_at < row.effective_at]
            is_edited = any(other.source == row.source for other in history[len(before) :])
            if not is_edited and _worth_repeating(row, before):
                self._insert([row])
                added.append(row)
        return added

    def follow_corrections(self, causes: Iterable[Decision]) -> list[Decision]:
        """Keep a corrected form accepted for as long as its correction counts, and return the rows that this adds.

        `causes` are the rows that were just logged, whose candidates' corrections may have lost, or count again.
        """
        cause_of, corrections = {row.candidate_id: row for row in causes}, {}
        corrected = self._rows(Decision.candidate_id, cause_of, Decision.verdict == Verdict.CORRECT)
        for id_, history in self.histories(row.candidate_id for row in corrected).items():
            for row in latest_versions(history):
                if row.verdict is Verdict.CORRECT:
                    corrections[row.source] = cause_of[id_], row in outcome(history).opinions
        rows = self._rows(Decision.source, corrections)
        accepts = {row.source: row for row in sorted(rows, key=lambda row: row.id) if row.verdict is Verdict.ACCEPT}
        latest, added = {(row.source, row.candidate_id): row for row in latest_versions(rows)}, []
        for source, accept in accepts.items():
            (cause, counts), last = corrections[source], latest[source, accept.candidate_id]
            if counts != (last is accept):
                added.append(
                    Decision(**accept.model_dump(exclude={"id", "recorded_at"}))
                    if counts
                    else _withdrawal(accept, cause)
                )
                added[-1].effective_at = max(added[-1].effective_at, last.effective_at)
        self._insert(added)
        return added

    def refuse_stale(self, answer: Answer, row: Decision) -> None:
        """Refuse a settlement that would overrule what someone else said after its reviewer last looked."""
        if answer.seen is None or not row.settles:
            return
        history, reviewer = self.history([row.candidate_id]), self.aliases.reviewer(answer.reviewer)
        counting = outcome(history).opinions or [one for one in standing(history) if one.verdict is Verdict.REOPEN]
        for other in counting:
            if other.id > answer.seen and other.reviewer != reviewer and _substance(other) != _substance(row):
                raise StaleError(other.reviewer, row.shown["label"], other.verdict)

    def outcomes(self, candidate_ids: Iterable[int]) -> dict[int, Outcome]:
        """Return what each candidate's decisions add up to, by id."""
        return {id_: outcome(history) for id_, history in self.histories(candidate_ids).items()}

    def history(self, candidate_ids: Iterable[int]) -> list[Decision]:
        """Return the candidates' decisions, in the order given."""
        return sorted(self._rows(Decision.candidate_id, candidate_ids), key=given_order)

    def histories(self, candidate_ids: Iterable[int]) -> dict[int, list[Decision]]:
        """Return each candidate's decisions, in the order given, by id."""
        by_candidate: dict[int, list[Decision]] = {candidate_id: [] for candidate_id in candidate_ids}
        for decision in self.history(by_candidate):
            by_candidate[decision.candidate_id].append(decision)
        return by_candidate

    def _rows(self, column: Any, values: Iterable[Any], *conditions: Any) -> list[Decision]:
        query = select(Decision).where(Decision.kind == self.kind, *conditions)
        return list(self.session.exec(query.where(among(self.session, column, values))))

    def _insert(self, rows: Iterable[Decision]) -> None:
        names = [name for name in Decision.model_fields if name != "id"]
        insert_all(self.session, Decision, ({name: getattr(row, name) for name in names} for row in rows))


def _news(rows: list[Decision], said: dict[int, Decision], histories: dict[int, list[Decision]]) -> list[Decision]:
    """Return the rows that an answer adds to the log, given what its source last `said` about each candidate."""
    asked, last = rows[-1], said.get(rows[-1].candidate_id)
    if last and asked.effective_at != _LAST and asked.decided_at < last.decided_at:
        return []
    after = [row for row in rows if row.verdict is not Verdict.WITHDRAW]
    before = [row for row in said.values() if row.verdict is not Verdict.WITHDRAW]
    dropped = [row for row in before if row.candidate_id not in {new.candidate_id for new in after}]
    if dropped:
        return [*(_withdrawal(row, asked) for row in dropped), *after]
    if withdraws_all(asked):
        return rows if _worth_repeating(asked, histories[asked.candidate_id]) else []
    # Agreeing with one's own settlement must not take its place, which would bring the dispute back.
    same = last is not None and _content(last) == _content(asked) | {"settles": asked.settles or last.settles}
    return after if not same or any(_worth_repeating(row, histories[row.candidate_id]) for row in after) else []


def _place(row: Decision, history: list[Decision], edited: Decision | None, moment: datetime) -> None:
    """Set a new row's `effective_at`: when it was given, unless the clocks tell what cannot be.

    Nothing is given after it is logged, or before what it edits. Nor can a time be compared with one that a faster
    clock left in the future, so those two keep the order in which they came.
    """
    follows = [other for other in history if row.effective_at >= moment or other.effective_at > moment]
    follows += [edited] if edited else []
    row.effective_at = max([min(row.effective_at, moment), *(other.effective_at for other in follows)])


def _content(decision: Decision) -> dict[str, Any]:
    """Return the fields by which two decisions count as the same answer.

    A merge that was made by giving a name compares by that name, whatever it has come to mean since.
    """
    content = {name: getattr(decision, name) for name in _CONTENT} | {"covers": set(covered_by(decision.shown))}
    if decision.verdict is Verdict.MERGE:
        content |= {"verdict": Verdict.ACCEPT} if decision.text else {"text": decision.merge_into}
    return content


def _opinion(decision: Decision) -> dict[str, Any]:
    """Return a decision's content, in which accepting a term outright equals accepting it as another's correction."""
    accepts_term = decision.kind is Kind.TERM and decision.verdict is Verdict.ACCEPT
    return _content(decision) | {"covers": None} | ({"text": None} if accepts_term else {})


def _substance(decision: Decision) -> dict[str, Any]:
    """Return what a decision says about its candidate, whoever said it and how."""
    return {name: value for name, value in _opinion(decision).items() if name not in {"reviewer", "settles", "manner"}}


def _worth_repeating(decision: Decision, history: list[Decision]) -> bool:
    """Tell whether saying a thing again matters: after a dispute or a reopening, or one's own word elsewhere."""
    if withdraws_all(decision):
        return any(row.reviewer == decision.reviewer and can_be_withdrawn(row) for row in standing(history))
    if decision.verdict is Verdict.REOPEN:
        return bool(outcome(history).opinions)
    if decision.verdict is Verdict.SKIP or not decision.source.startswith(OPINION):
        return False
    opinions = outcome(history).opinions
    if not opinions or all(row.source != decision.source for row in standing(history)):
        return True
    if decision.settles:
        return any(_opinion(opinion) != _opinion(decision) for opinion in opinions)
    return any(one.reviewer == decision.reviewer and _substance(one) != _substance(decision) for one in opinions)


def _withdrawal(decision: Decision, cause: Decision) -> Decision:
    """Return a row that withdraws the decision, as a result of `cause`."""
    kept = decision.model_dump(include={"kind", "candidate_id", "batch_id", "reviewer", "alias", "source", "shown"})
    caused = cause.model_dump(include={"via", "settles", "effective_at"})
    # A source's times never go back, or reading the withdrawn answer there again would pass for an edit.
    return Decision(**kept, **caused, verdict=Verdict.WITHDRAW, decided_at=max(cause.decided_at, decision.decided_at))


def is_informative(kind: Kind) -> ColumnElement[bool]:
    """Return the SQL condition for decisions of this kind that can change a model: all but skips."""
    return and_(Decision.kind == kind, Decision.verdict != Verdict.SKIP)


def last_decision_id(session: Session, kind: Kind) -> int:
    """Return the id of the newest decision of this kind that is not a skip, or 0."""
    return session.exec(select(func.max(Decision.id)).where(is_informative(kind))).one() or 0


def all_decisions(session: Session, source_prefix: str = "", limit: int | None = None) -> list[Decision]:
    """Return the newest `limit` decisions whose source has that prefix, oldest first."""
    query = select(Decision).where(col(Decision.source).startswith(source_prefix, autoescape=True))
    return list(session.exec(query.order_by(col(Decision.id).desc()).limit(limit)))[::-1]


def described(session: Session, decisions: Sequence[Decision]) -> list[PastDecision]:
    """Turn rows of the log into `PastDecision`s."""
    batches: dict[int | None, str] = dict(session.exec(select(Batch.id, Batch.name)).all())
    terms = {decision.candidate_id for decision in decisions if decision.kind is Kind.TERM}
    languages = dict(select_in(session, select(Term.id, Term.language), col(Term.id), terms))
    return [
        PastDecision(
            candidate=public_id(decision.kind, decision.candidate_id),
            label=decision.shown["label"],
            merge_into=None if decision.merge_into is None else public_id(Kind.TOPIC, decision.merge_into),
            batch=batches.get(decision.batch_id),
            together_with=list(covered_by(decision.shown).values()) if is_verdict(decision) else [],
            language=languages.get(decision.candidate_id) if decision.kind is Kind.TERM else None,
            **decision.model_dump(include=_AS_STORED),
        )
        for decision in decisions
    ]
