"""The queue for enriching concepts: ranking their suggestions, and learning from which are taken and refused."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
from scipy.special import expit
from sqlmodel import Session, col, func, select, update

from curation.learning.logistic import fit_logistic
from curation.termbase import store
from curation.termbase.entries import Entry, TermType, report_source
from curation.termbase.equivalents import equivalents
from curation.termbase.history import undo
from curation.termbase.reading import version
from curation.termbase.requests import Edit, TermEdit
from curation.termbase.results import Enrichment, Suggested, Suggestion
from curation.termbase.suggestions import Evidence, Found, find_all
from curation.termbase.vocabulary import Vocabularies, is_abbreviation
from curation.text.folding import fold
from models.bulk import among, select_in
from models.tables import Batch, Term
from models.termbase import Change, Concept, Designation, SuggestionAnswer
from models.vocabulary import TermStatus

# What each cue is taken to be worth in log odds, until answers say otherwise. A kind's own name is its intercept.
WEIGHTS = {
    "equivalent": -1.5,
    "equivalent, meaning": 2.0,
    "equivalent, another is nearer": -4.0,
    "equivalent, nearer to another": -2.0,
    "equivalent, shared reports": 1.0,
    "equivalent, another is used more alike": -6.5,
    "equivalent, used more like another": -6.5,
    "equivalent, not compared in use": -2.0,
    "equivalent, spelling": 0.5,
    "equivalent, other length": -2.0,
    "equivalent, is a term": 1.5,
    "equivalent, is a concept": 1.5,
    "equivalent, is paired already": -1.0,
    "synonym": -1.0,
    "abbreviation": 4.0,
    "same abbreviation": 1.5,
    "part abbreviated": 2.5,
    "also called": 3.0,
    "rewording": 2.5,
    "initials": 1.0,
    "used alike": 0.0,
    "neighbour": 0.0,
    "alike in meaning": 4.0,
    "same stems": 2.0,
    "adds system": 0.0,
    "other head": -2.0,
    "other modifier": -2.0,
    "broader": -2.0,
    "head": 1.5,
    "fewer words": 1.0,
    "is a kind of": 0.5,
    "is a concept": 0.5,
    "is a term": 1.0,
    "one new word": -0.5,
    "near in meaning": 2.0,
    "definition": -1.0,
    "means": 3.5,
    "is a": 2.0,
    "purpose": 2.5,
    "aside": 1.5,
    "does": 1.5,
    "definition, about the term": 4.0,
    "definition, length": -0.5,
    "definition, figures": -1.0,
    "definition, capitals": 0.0,
    "definition, fragment": -0.5,
    "definition, past": -1.0,
    "context": 0.5,
    "context, about the term": 4.0,
    "context, length": -1.5,
    "context, figures": -1.0,
    "context, capitals": -1.0,
    "context, fragment": -2.0,
    "context, past": -0.5,
}
# The standard deviation of the prior around each weight: some five answers outweigh it.
_SPREAD = 1.0
_ANSWERS_LEARNT_FROM = 2000
_MOST_OF_A_KIND = {
    Suggested.EQUIVALENT: 3,
    Suggested.SYNONYM: 6,
    Suggested.BROADER: 3,
    Suggested.DEFINITION: 4,
    Suggested.CONTEXT: 2,
}
# The queue asks only about suggestions that are this likely. The concept's page has the others too.
WORTH_ASKING = 0.25
# One look at the queue passes over at most this many concepts that have nothing to ask.
_MOST_PASSED_OVER = 25


def learn(answers: Sequence[tuple[Evidence, bool]]) -> dict[str, float]:
    """Fit a logistic regression to which suggestions were taken, with a Gaussian prior around `WEIGHTS`."""
    if not answers:
        return WEIGHTS
    inputs = np.array([[evidence.get(cue, 0) for cue in WEIGHTS] for evidence, _ in answers], float)
    weights = fit_logistic(inputs, [taken for _, taken in answers], np.array([*WEIGHTS.values()]), _SPREAD)
    return dict(zip(WEIGHTS, weights.tolist(), strict=True))


def _standing(*columns: Any) -> Any:
    """Build a query of the answers that stand. Taking a suggestion and then undoing the change is no answer."""
    answers = select(*columns).select_from(SuggestionAnswer).outerjoin(Change)
    return answers.where(col(Change.undone_by).is_(None))


def scored(session: Session, found: Iterable[Found]) -> list[Found]:
    """Return the suggestions with their scores, best first, and mark those that were refused."""
    answers = _standing(SuggestionAnswer.evidence, SuggestionAnswer.taken).order_by(col(SuggestionAnswer.id).desc())
    weights, found = learn(session.exec(answers.limit(_ANSWERS_LEARNT_FROM)).all()), list(found)
    refusals = select(SuggestionAnswer.digest).where(~col(SuggestionAnswer.taken))
    ids = {id_ for one in found for id_ in one.ids}
    refused = {id_ for (id_,) in select_in(session, refusals, col(SuggestionAnswer.digest), ids)}

    def marked(one: Found) -> Found:
        score = round(float(expit(sum(weights[cue] * size for cue, size in one.evidence.items()))), 2)
        return one._replace(suggestion=replace(one.suggestion, score=score, refused=not refused.isdisjoint(one.ids)))

    return sorted(map(marked, found), key=lambda one: -one.suggestion.score)


def suggestions(session: Session, vocabularies: Vocabularies, entry: Entry) -> list[Found]:
    """Return a concept's best suggestions of each kind in each language, and then the refused ones."""
    found = [*equivalents(session, vocabularies, entry), *find_all(session, vocabularies, entry)]
    ranked, best = scored(session, found), []
    refused = [one for one in ranked if one.suggestion.refused]
    for (kind, most), language in product(_MOST_OF_A_KIND.items(), sorted({one.suggestion.language for one in found})):
        of_kind = [one for one in ranked if (one.suggestion.kind, one.suggestion.language) == (kind, language)]
        # Each refused context would be followed by another, without end.
        used_up = sum(one.suggestion.refused for one in of_kind if kind is Suggested.CONTEXT)
        best += [one for one in of_kind if not one.suggestion.refused][: max(most - used_up, 0)]
    return best + refused


def worth_asking(entry: Entry, found: Iterable[Found]) -> list[Suggestion]:
    """Return the likely suggestions that are not refused: synonyms, and those of a kind that the entry lacks."""
    has = {
        Suggested.BROADER: entry.broader,
        Suggested.DEFINITION: entry.definition,
        Suggested.CONTEXT: any(term.contexts for term in entry.terms),
    }
    offered = (one.suggestion for one in found)
    return [one for one in offered if one.score >= WORTH_ASKING and not one.refused and not has.get(one.kind)]


def edit_for(entry: Entry, suggestion: Suggestion) -> Edit:
    """Return the edit that gives an entry a suggested term, definition or context."""
    text, source, language = suggestion.text, report_source(suggestion.report_id or ""), suggestion.language
    if suggestion.kind is Suggested.DEFINITION:
        return Edit(definition=text, definition_source=source, language=language)
    terms = [term for term in entry.terms if term.code == language]
    if suggestion.kind is Suggested.CONTEXT:
        term = max(terms, key=lambda term: fold(term.text, language).lower() in fold(text, language).lower())
        return Edit([TermEdit(term.text, term.language, context=text, context_source=source)])
    if is_abbreviation(text):
        return Edit([TermEdit(text, language, type=TermType.ABBREVIATION)])
    is_long_form = all(is_abbreviation(term.text) for term in terms)
    return Edit([TermEdit(text, language, status=TermStatus.PREFERRED if is_long_form else None)])


def answers_to(session: Session, ids: Iterable[str]) -> list[SuggestionAnswer]:
    """Return the answers that stand to a suggestion, given its ids."""
    query = _standing(SuggestionAnswer).where(among(session, col(SuggestionAnswer.digest), ids))
    return list(session.exec(query.order_by(col(SuggestionAnswer.id).desc())))


def note_answer(
    session: Session, found: Found, id_: str, author: str, change: int | None, asked: Sequence[Suggestion]
) -> None:
    """Store that a suggestion was taken in that `change`, or without one refused. `asked` is what the queue had.

    `id_` is the one that it was answered by, and may be withdrawn by. Its first id changes as the concept gains terms.
    """
    one = found.suggestion
    # Of the other kinds, one is enough, or of equivalents one in each language.
    alike = [other for other in asked if other.kind is one.kind and change and one.kind is not Suggested.SYNONYM]
    settled = [other for other in alike if other.language == one.language or one.kind is not Suggested.EQUIVALENT]
    session.add(
        SuggestionAnswer(
            concept_id=session.exec(select(Concept.id).where(Concept.name == found.concept)).one(),
            digest=id_,
            evidence=found.evidence,
            taken=change is not None,
            change_id=change,
            finishes=all(other.id == one.id or other in settled for other in asked),
            author=author,
        )
    )


def withdraw_answers(session: Session, answers: Iterable[SuggestionAnswer], author: str) -> int | None:
    """Delete the answers, undo what they changed, and return the change that does so. Their concepts queue again."""
    change = None
    for answer in answers:
        change = undo(session, answer.change_id, author).id if answer.change_id else change
        of_concept = col(SuggestionAnswer.concept_id) == answer.concept_id
        session.delete(answer)
        session.exec(update(SuggestionAnswer).where(of_concept).values(finishes=False))
    return change


def next_to_enrich(session: Session, vocabularies: Vocabularies, offset: int, staying: str | None) -> Enrichment:
    """Return the first concept that has something to ask, from the place of `staying` or else from the offset."""
    names = _queue(session)
    offset = names.index(staying) if staying in names else offset
    for at, name in enumerate(names[offset : offset + _MOST_PASSED_OVER], offset):
        entry = store.get(session, name)
        if asked := worth_asking(entry, suggestions(session, vocabularies, entry)):
            return Enrichment(entry, version(session, name), asked, at, len(names))
    return Enrichment(None, None, [], min(offset + _MOST_PASSED_OVER, len(names)), len(names))


def _queue(session: Session) -> list[str]:
    """Return the ids of the concepts that the reports use, the most used first.

    One whose suggestions were all answered is left out, until it changes or a later batch uses it.
    """
    last = _standing(func.max(SuggestionAnswer.id)).group_by(col(SuggestionAnswer.concept_id))
    answers = select(SuggestionAnswer.concept_id, SuggestionAnswer.answered_at)
    finished = dict(session.exec(answers.where(col(SuggestionAnswer.id).in_(last), SuggestionAnswer.finishes)).all())
    used = select(Concept.id, Concept.name, func.max(Batch.created_at), func.max(Change.made_at)).select_from(Concept)
    used = used.join(Change, col(Change.id) == Concept.change_id)
    used = used.join(Designation, col(Designation.concept_id) == Concept.id)
    used = used.join(Term, col(Term.id) == Designation.term_id).join(Batch).group_by(col(Concept.id))
    rows = session.exec(used.order_by(func.max(Term.reports).desc(), col(Concept.id)))
    return [name for id_, name, *times in rows if id_ not in finished or finished[id_] < max(times)]
