"""Recording answers about terms."""

from collections.abc import Iterable, Mapping

from sqlmodel import Session, col, select

from curation.ids import parse_id, public_id
from curation.learning.answers import Answer
from curation.learning.log import Log, draft, refusal, refuse_contradictions
from curation.results import Recorded
from curation.termbase.verdicts import follow_verdicts
from curation.terms.listed import mark_listed
from curation.terms.lookup import possible_ids, written_id
from curation.terms.variants import read_variants
from curation.text.search import index
from models.bulk import select_in, update_all
from models.search import Searched
from models.tables import Decision, Term
from models.vocabulary import Kind, Status, Verdict


def record_terms(session: Session, answers: list[Answer]) -> Recorded:
    """Log the answers about terms, and update the terms and the termbase. Raises if an answer is unusable."""
    log, terms = Log(session, Kind.TERM), _Terms(session, answers)
    drafts = [_drafts(answer, terms) for answer in answers]
    refuse_contradictions(answers, drafts)
    for answer, rows in zip(answers, drafts, strict=True):
        log.refuse_stale(answer, rows[-1])
    added = log.append(drafts)
    logged = [row for rows in added for row in rows]
    logged += log.follow_corrections(logged)
    disputed = follow_decisions(session, {row.candidate_id: row.reviewer for row in logged})
    return Recorded(sum(map(bool, added)), added.count([]), disputed)


def follow_decisions(session: Session, reviewers: Mapping[int, str]) -> list[str]:
    """Bring some terms and the termbase in line with the log, and return the ids of the disputed ones.

    `reviewers` has each term's id, with the name in which the termbase is changed.
    """
    outcomes = Log(session, Kind.TERM).outcomes(reviewers)
    session.flush()
    changes = ((id_, {"status": o.status, "decision_id": o.decision and o.decision.id}) for id_, o in outcomes.items())
    was_accepted = _accepted_among(session, outcomes)
    update_all(session, Term, changes)
    is_accepted = {id_ for id_, outcome in outcomes.items() if outcome.status is Status.ACCEPTED}
    follow_verdicts(session, sorted(is_accepted - was_accepted), sorted(was_accepted - is_accepted), reviewers)
    mark_listed(session, (id_ for id_, outcome in outcomes.items() if outcome.status is Status.PENDING))
    return [public_id(Kind.TERM, id_) for id_, outcome in outcomes.items() if outcome.status is Status.DISPUTED]


def _accepted_among(session: Session, ids: Iterable[int]) -> set[int]:
    rows = select_in(session, select(Term.id, Term.status), col(Term.id), ids)
    return {id_ for id_, status in rows if status is Status.ACCEPTED}


class _Terms:
    """Looks up the terms that some answers refer to."""

    def __init__(self, session: Session, answers: list[Answer]) -> None:
        self.session = session
        ids = {parse_id(Kind.TERM, answer.candidate) for answer in answers if answer.candidate}
        self.by_id: dict[int | None, Term] = {
            term.id: term for (term,) in select_in(session, select(Term), col(Term.id), ids)
        }

    def asked_about(self, answer: Answer) -> Term:
        """Return the term that an answer names, by id or else by spelling. If it gives both, they must agree."""
        if not answer.candidate:
            return self.written(answer, answer.term or "")
        if (term := self.by_id.get(parse_id(Kind.TERM, answer.candidate))) is None:
            raise refusal(answer, f"no term has the id {answer.candidate!r}.")
        if answer.term and not _spells(answer.term, term):
            remedy = "To change its form, give the decision correct, and the new form as `corrected`."
            raise refusal(answer, f"{answer.candidate} is {term.text!r}, not {answer.term!r}. {remedy}")
        return term

    def written(self, answer: Answer, text: str) -> Term:
        """Return the term with this spelling. If no report has it yet, add it, so that it is not asked about later."""
        if not any(map(str.isalnum, text)):
            raise refusal(answer, f"{text!r} is not a term." if text.strip() else "the term is missing.")
        if (term := self.session.get(Term, id_ := written_id(self.session, text))) is None:
            self.session.add(term := Term(id=id_, text=" ".join(text.split())))
            index(self.session, Searched.TERMS, [(term.id, term.text)])
        return term


def _spells(text: str, term: Term) -> bool:
    forms = [term.text, *read_variants(term.text, term.variants, term.count)]
    return any(form.casefold().split() == text.casefold().split() for form in forms) or term.id in possible_ids(text)


def _drafts(answer: Answer, terms: _Terms) -> list[Decision]:
    """Return the decisions to log for an answer. A correction rejects the candidate and accepts the corrected form."""
    if answer.verdict in {Verdict.MERGE, Verdict.RETIRE}:
        raise refusal(answer, f"only topics are {answer.verdict}d. A term is accepted, rejected or corrected.")
    term = terms.asked_about(answer)
    if answer.verdict is not Verdict.CORRECT:
        return [_draft(answer, term, text=None)]
    if not (answer.text or "").strip():
        raise refusal(answer, f"the correction of {term.text!r} has no corrected form.")
    corrected = terms.written(answer, answer.text or "")
    if corrected.id == term.id:
        return [_draft(answer, term, verdict=Verdict.ACCEPT)]
    correction = _draft(answer, term)
    return [_draft(answer, corrected, verdict=Verdict.ACCEPT, source=correction.source, manner=None), correction]


def _draft(answer: Answer, term: Term, **changes: object) -> Decision:
    forms = list(read_variants(term.text, term.variants, term.count))
    return draft(answer, term.id, term.batch_id, {"label": term.text, "forms": forms, "score": term.score}, **changes)
