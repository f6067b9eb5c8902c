"""Where verdicts and the termbase differ, since verdicts leave a person's edits alone, and the two ways out."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id, public_id
from curation.learning.answers import Answer
from curation.termbase import editing, store
from curation.termbase.requests import Edit, TermEdit
from curation.termbase.results import VerdictConflict
from curation.termbase.verdicts import accepted_terms, follow_verdicts
from curation.terms.lookup import possible_ids, term_languages
from curation.text.languages import LANGUAGES
from curation.text.masking import BLOCK
from models.bulk import select_in
from models.reviewing import CoveredForm
from models.tables import Decision, Term
from models.termbase import Action, Change, Concept, Designation, Revision
from models.vocabulary import DISCOURAGED, Kind, Status, Verdict


class _Difference(NamedTuple):
    """A term with its spelling by concept, and the spelling that its verdict asks for, if that is to have it at all."""

    id: int
    text: str
    listed: dict[str, str]
    wanted: str | None
    problem: str
    was_typed: bool = False


def find_conflicts(session: Session, term_ids: Iterable[int] | None = None) -> list[VerdictConflict]:
    """Return the conflicts about these terms, or about all, alphabetically."""
    return sorted(map(_described, _differences(session, term_ids)), key=lambda one: (one.term.casefold(), one.id))


def keep_verdict(session: Session, term: str, author: str) -> None:
    """End a conflict by changing the termbase. A concept that is left without a term is removed."""
    found, drafts = _difference(session, term), {}
    if not found.listed:
        follow_verdicts(session, [found.id], [], {found.id: author})
        return
    code = session.get_one(Term, found.id).language
    for name, text in found.listed.items():
        entry = store.get(session, name)
        language = next(one.language for one in entry.terms if (one.code, one.text) == (code, text))
        if found.wanted is None and len(entry.terms) == 1:
            drafts[name] = store.Draft()
        else:
            change = TermEdit(text, language, new_text=found.wanted, remove=found.wanted is None)
            drafts[name] = store.drafted(editing.edited(entry, Edit([change])))
    store.commit(session, Action.EDIT, author, f"Followed the verdict on {found.text!r}", drafts)


def answer_for_termbase(session: Session, term: str, reviewer: str, via: str) -> Answer:
    """Return the answer that ends a conflict by overruling the verdict."""
    found = _difference(session, term)
    is_respelled = bool(found.listed and found.wanted)
    text = found.text if is_respelled or found.was_typed else None
    return Answer(
        kind=Kind.TERM,
        candidate=public_id(Kind.TERM, found.id),
        verdict=Verdict.CORRECT if text else Verdict.ACCEPT if found.listed else Verdict.REJECT,
        text=text,
        together_with=None if is_respelled else [],
        reviewer=reviewer,
        via=via,
        settles=True,
    )


def _difference(session: Session, term: str) -> _Difference:
    id_ = parse_id(Kind.TERM, term)
    by_language = [[id_]] if id_ is not None else [[*possible_ids(term, one)] for one in term_languages(session)]
    differing = {one.id: one for one in _differences(session, chain(*by_language))}
    found = [one for ids in by_language if (one := next(filter(None, map(differing.get, ids)), None))]
    if not found:
        raise InputError(f"The verdict and the termbase do not differ on {term!r}.")
    if len(found) > 1:
        ids = ", ".join(public_id(Kind.TERM, one.id) for one in found)
        raise InputError(f"They differ on {term!r} in several languages. Give the id of one: {ids}.")
    return found[0]


def _differences(session: Session, term_ids: Iterable[int] | None) -> Iterator[_Difference]:
    decisions = select(Decision.candidate_id, Decision.verdict, Decision.text).where(Decision.kind == Kind.TERM)
    covered = select(CoveredForm.term_id)
    if term_ids is None:
        term_ids = {*session.scalars(decisions), *session.exec(covered)}
    ids, corrections = set(term_ids), defaultdict(set)
    for id_, verdict, text in select_in(session, decisions, col(Decision.candidate_id), ids):
        if verdict is Verdict.ACCEPT:
            corrections[id_].add(text)
    once_accepted = {*corrections, *(id_ for (id_,) in select_in(session, covered, col(CoveredForm.term_id), ids))}
    listed, known, from_review = _listed(session, ids)
    respelled = accepted_terms(session, [id_ for id_ in listed if corrections.get(id_, set()) - {None}])
    query: Any = select(Term.id, Term.text, Term.status, col(Decision.text).label("corrected"))
    query = query.add_columns(col(Term.decision_id), col(Term.language)).outerjoin(
        Decision, col(Decision.id) == Term.decision_id
    )
    for id_, shown, status, corrected, decision_id, language in select_in(session, query, col(Term.id), ids):
        has = listed.get(id_, {})
        text = next(iter(has.values()), shown)
        was_typed = text in corrections.get(id_, ())
        if status is not Status.ACCEPTED:
            if has:
                yield _Difference(id_, text, has, None, f"is {status} in review, but is in the termbase", was_typed)
        elif decision_id is None:
            if has and id_ in once_accepted and id_ in from_review:
                problem = "is no longer accepted in review, but is in the termbase"
                yield _Difference(id_, text, has, None, problem, was_typed)
        elif id_ not in known:
            # The index has no term in a language that is not analysed.
            if BLOCK not in text and language in LANGUAGES:
                yield _Difference(id_, text, {}, text, "is accepted in review, but is not in the termbase")
        elif id_ in respelled and (corrected or was_typed) and respelled[id_].text not in has.values():
            wanted = respelled[id_].text
            yield _Difference(id_, text, has, wanted, f"is in the termbase, but the review spells it {wanted!r}")


def _listed(session: Session, ids: set[int]) -> tuple[dict[int, dict[str, str]], set[int], set[int]]:
    """Return the terms' approved spellings by concept, the terms that any concept has, and those of reviewed concepts.

    That a deprecated term is rejected is no conflict.
    """
    reviewed = select(Revision.concept_id).join(Change).where(Change.action == Action.REVIEW)
    query = select(Designation, Concept.name, reviewed.where(Revision.concept_id == Concept.id).exists()).join(Concept)
    rows = select_in(session, query.order_by(col(Concept.id)), col(Designation.term_id), ids)
    listed = defaultdict[int, dict[str, str]](dict)
    for term, name, _ in rows:
        if term.status not in DISCOURAGED:
            listed[term.term_id][name] = term.text
    return dict(listed), {term.term_id for term, *_ in rows}, {term.term_id for term, _, was in rows if was}


def _described(one: _Difference) -> VerdictConflict:
    if one.wanted is None:
        ways = "Take it out of the termbase", "Accept it"
    elif one.listed:
        ways = f"Spell it “{one.wanted}”", f"Correct it to “{one.text}”"
    else:
        ways = "Put it back in the termbase", "Reject it"
    return VerdictConflict(public_id(Kind.TERM, one.id), one.text, list(one.listed), one.problem, *ways)
