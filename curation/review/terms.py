"""Recording answers about terms."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id, public_id
from curation.learning.answers import Answer
from curation.learning.log import Log, draft, refusal, refuse_contradictions
from curation.learning.verdicts import CITED, TOGETHER, Outcome, covered_by, is_verdict, outcome, outcome_of_form
from curation.results import Recorded
from curation.termbase.conflicts import find_conflicts
from curation.termbase.verdicts import follow_spellings, follow_verdicts
from curation.terms.citation import citation_forms
from curation.terms.forms import undecided_forms
from curation.terms.listed import mark_listed
from curation.terms.lookup import (
    candidates_spelled,
    id_of,
    only_one,
    possible_ids,
    term_language,
    term_languages,
    usual_language,
    written_id,
)
from curation.terms.variants import read_variants
from curation.text.languages import ENGLISH, language_name
from curation.text.masking import BLOCK
from curation.text.search import index
from models.bulk import insert_all, select_in, update_all
from models.reviewing import CoveredForm
from models.search import Searched
from models.tables import Decision, Term
from models.vocabulary import Kind, Status, Verdict


def with_languages(session: Session, answers: list[Answer]) -> list[Answer]:
    """Return the answers with a language code for each term that is given by its spelling. Raises if one is unclear."""
    if all(answer.candidate and not answer.language for answer in answers):
        return answers
    languages, usual = term_languages(session), usual_language(session)
    unnamed = {one.term for one in answers if one.term and not (one.candidate or one.language) and languages[1:]}
    found = {text: candidates_spelled(session, text, languages) for text in unnamed}
    # A table of mostly French terms is not taken for English because the reports are.
    clear = Counter(next(iter(terms)) for terms in found.values() if len(terms) == 1)
    if usual and 2 * clear[usual] < clear.total():
        usual = None

    def language_of(answer: Answer) -> str | None:
        if answer.language:
            return term_language(answer.language)
        if answer.candidate or not answer.term:
            return None
        if term := only_one(answer.term, found.get(answer.term, {}), usual):
            return term.language
        if usual is None:
            raise InputError(f"No report has {answer.term!r}, so give its language, such as {' or '.join(languages)}.")
        return usual

    def completed(answer: Answer) -> Answer:
        try:
            return replace(answer, language=language_of(answer))
        except InputError as error:
            raise refusal(answer, str(error)) from None

    return [completed(answer) if answer.kind is Kind.TERM else answer for answer in answers]


def record_terms(session: Session, answers: list[Answer]) -> Recorded:
    """Log the answers about terms, and update the terms and the termbase. Raises if an answer is unusable."""
    log, terms = Log(session, Kind.TERM), _Terms(session, answers)
    drafts = [_drafts(answer, terms) for answer in answers]
    _add_forms(terms, log, answers, drafts)
    refuse_contradictions(answers, drafts)
    for answer, rows in zip(answers, drafts, strict=True):
        log.refuse_stale(answer, rows[-1])
    added = log.append(drafts)
    logged = [row for rows in added for row in rows]
    covering = {(id_, row.candidate_id) for row in logged for id_ in covered_by(row.shown)}
    new = covering - _covering(session, CoveredForm.asked_id, {asked for _, asked in covering})
    insert_all(session, CoveredForm, ({"term_id": id_, "asked_id": asked} for id_, asked in sorted(new)))
    logged += log.follow_corrections(logged)
    statuses = follow_decisions(session, {row.candidate_id: row.reviewer for row in logged})
    disputed = [public_id(Kind.TERM, id_) for id_, status in statuses.items() if status is Status.DISPUTED]
    conflicts = [one.sentence for one in find_conflicts(session, statuses)]
    return Recorded(sum(map(bool, added)), added.count([]), disputed, conflicts=conflicts)


def follow_decisions(session: Session, reviewers: Mapping[int, str]) -> dict[int, Status]:
    """Bring some terms, the forms that they were decided with and the termbase in line with the log.

    `reviewers` has each term's id, with the name in which the termbase is changed. Returns the verdicts by id.
    """
    covered = {id_: reviewers[asked] for id_, asked in sorted(_covering(session, CoveredForm.asked_id, reviewers))}
    reviewers = {**covered, **reviewers}
    outcomes = _outcomes(session, reviewers)
    session.flush()
    was_accepted = _accepted_among(session, outcomes)
    update_all(session, Term, ((id_, _columns(id_, outcome)) for id_, outcome in outcomes.items()))
    is_accepted = {id_ for id_, outcome in outcomes.items() if outcome.status is Status.ACCEPTED}
    follow_verdicts(session, sorted(is_accepted - was_accepted), sorted(was_accepted - is_accepted), reviewers)
    follow_spellings(session, {id_: reviewers[id_] for id_ in sorted(is_accepted & was_accepted)})
    mark_listed(session, (id_ for id_, outcome in outcomes.items() if outcome.status is Status.PENDING))
    return {id_: outcome.status for id_, outcome in outcomes.items()}


def _outcomes(session: Session, ids: Collection[int]) -> dict[int, Outcome]:
    log, asked_with = Log(session, Kind.TERM), defaultdict(list)
    for id_, asked in _covering(session, CoveredForm.term_id, ids):
        asked_with[id_].append(asked)
    others = log.outcomes({asked for some in asked_with.values() for asked in some})
    return {
        id_: outcome_of_form(id_, history, (others[asked] for asked in asked_with[id_]))
        for id_, history in log.histories(ids).items()
    }


def _covering(session: Session, column: int, ids: Iterable[int]) -> set[tuple[int, int]]:
    """Return the pairs of a covered form and the term that was asked about, of which `column` is among the ids."""
    return set(map(tuple, select_in(session, select(CoveredForm.term_id, CoveredForm.asked_id), col(column), ids)))


def _columns(id_: int, outcome: Outcome) -> dict[str, object]:
    """Return a term's status and the decision that it stands by: the latest that gives its spelling, if one does."""
    spelling = [one for one in outcome.opinions if one.text and one.candidate_id == id_]
    decision = outcome.decision and (spelling or outcome.opinions)[-1]
    return {"status": outcome.status, "decision_id": decision and decision.id}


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
            return self.written(answer, answer.term or "", answer.language or ENGLISH)
        if (term := self.by_id.get(parse_id(Kind.TERM, answer.candidate))) is None:
            raise refusal(answer, f"no term has the id {answer.candidate!r}.")
        if answer.language not in {None, term.language}:
            raise refusal(answer, f"{answer.candidate} is {language_name(term.language)}, not {answer.language!r}.")
        if answer.term and not _spells(answer.term, term):
            remedy = "To change its form, give the decision correct, and the new form as `corrected`."
            raise refusal(answer, f"{answer.candidate} is {term.text!r}, not {answer.term!r}. {remedy}")
        return term

    def written(self, answer: Answer, text: str, language: str) -> Term:
        """Return the term with this spelling. If no report has it yet, add it, so that it is not asked about later."""
        if not any(map(str.isalnum, text)):
            raise refusal(answer, f"{text!r} is not a term." if text.strip() else "the term is missing.")
        return self.stored(written_id(self.session, text, language), text, language)

    def stored(self, id_: int, text: str, language: str) -> Term:
        """Return the term with this id, which is added with this spelling if there is none."""
        if (term := self.session.get(Term, id_)) is None:
            self.session.add(term := Term(id=id_, text=" ".join(text.split()), language=language))
            index(self.session, Searched.TERMS, [(term.id, term.text, language)])
        return term


def _spells(text: str, term: Term) -> bool:
    forms = [term.text, *read_variants(term.text, term.variants, term.count)]
    is_written_so = any(form.casefold().split() == text.casefold().split() for form in forms)
    return is_written_so or term.id in possible_ids(text, term.language)


def _drafts(answer: Answer, terms: _Terms) -> list[Decision]:
    """Return the decisions to log for an answer. A correction rejects the candidate and accepts the corrected form."""
    if answer.verdict in {Verdict.MERGE, Verdict.RETIRE}:
        raise refusal(answer, f"only topics are {answer.verdict}d. A term is accepted, rejected or corrected.")
    term = terms.asked_about(answer)
    if answer.verdict is not Verdict.CORRECT:
        return [_draft(answer, term, text=None)]
    if not (answer.text or "").strip():
        raise refusal(answer, f"the correction of {term.text!r} has no corrected form.")
    corrected = terms.written(answer, answer.text or "", term.language)
    if corrected.id == term.id and (typed := (answer.text or "").strip()).isupper():
        # An acronym is another term than the word that it spells.
        corrected = terms.stored(id_of(typed, term.language), typed, term.language)
    if corrected.id == term.id:
        return [_draft(answer, term, verdict=Verdict.ACCEPT)]
    correction = _draft(answer, term)
    return [_draft(answer, corrected, verdict=Verdict.ACCEPT, source=correction.source, manner=None), correction]


def _draft(answer: Answer, term: Term, **changes: object) -> Decision:
    forms = list(read_variants(term.text, term.variants, term.count))
    return draft(answer, term.id, term.batch_id, {"label": term.text, "forms": forms, "score": term.score}, **changes)


def _add_forms(terms: _Terms, log: Log, answers: list[Answer], drafts: list[list[Decision]]) -> None:
    """Add to what each verdict's reviewer was shown: the term's citation form, and the other forms that it covers."""
    session, pairs = terms.session, [pair for pair in zip(answers, drafts, strict=True) if is_verdict(pair[1][-1])]
    ids = {row.candidate_id for _, rows in pairs for row in rows}
    asked = {term.id: term for (term,) in select_in(session, select(Term), col(Term.id), ids)}
    cited = citation_forms(session, {id_: read_variants(t.text, t.variants, t.count) for id_, t in asked.items()})
    undecided, histories = undecided_forms(session, {id_: term.text for id_, term in asked.items()}), log.histories(ids)
    for answer, rows in pairs:
        history, now = histories[rows[-1].candidate_id], dict(undecided.get(rows[-1].candidate_id, ()))
        language = asked[rows[-1].candidate_id].language
        if answer.together_with is not None:
            offered = {id_: text for one in history for id_, text in covered_by(one.shown).items()} | now
            forms = _named_forms(terms, answer, offered, language)
        elif opinions := outcome(history).opinions:
            own = [one for one in opinions if one.reviewer == log.aliases.reviewer(answer.reviewer)]
            forms = {id_: text for one in own or opinions for id_, text in covered_by(one.shown).items()}
        elif asked[rows[-1].candidate_id].status is Status.PENDING:
            forms = {id_: text for id_, text in now.items() if id_ not in ids}
        else:
            forms = {}
        for id_, text in forms.items():
            terms.stored(id_, text, language)
        for row in rows:
            covered = {public_id(Kind.TERM, id_): text for id_, text in forms.items() if id_ != row.candidate_id}
            row.shown = row.shown | {CITED: cited[row.candidate_id]} | ({TOGETHER: covered} if covered else {})


def _named_forms(terms: _Terms, answer: Answer, offered: Mapping[int, str], language: str) -> dict[int, str]:
    """Return the forms that an answer names, by id. They may have been decided since they were shown."""
    by_text, forms = {text: id_ for id_, text in offered.items()}, {}
    for text in (" ".join(one.split()) for one in answer.together_with or () if one.strip() and BLOCK not in one):
        id_ = by_text.get(text) or written_id(terms.session, text, language)
        # A screen's answer names only what the screen showed, and counts even if its reports have gone since.
        if not (id_ in offered or answer.source or terms.session.get(Term, id_)):
            raise refusal(answer, f"no candidate is {text!r}. Take it out of `together_with`.")
        forms[id_] = text
    return forms
