"""Finding a concept's possible terms in the reports' other languages, each with its evidence.

What the workspace has stored of their use picks a few, and the encoder then reads those. `enrichment` weighs the cues.
"""

from collections.abc import Iterator
from difflib import SequenceMatcher
from math import log

import numpy as np
from sqlmodel import Session

from curation.termbase import store
from curation.termbase.entries import Entry
from curation.termbase.profiles import Profiles
from curation.termbase.results import Suggested, Suggestion
from curation.termbase.suggestions import Evidence, Found, identified, in_citation_form
from curation.termbase.vocabulary import Vocabularies
from curation.terms.contexts import read_contexts
from curation.terms.lookup import id_of
from curation.text.languages import language_name
from models.vocabulary import DISCOURAGED

_SHORTLIST = 20
# What counts in picking those, beside use in like contexts.
_FOR_SHARED_REPORTS, _FOR_OTHER_RATE, _FOR_SCORE = 0.5, -0.05, 0.1


def equivalents(session: Session, vocabularies: Vocabularies, entry: Entry) -> Iterator[Found]:
    """Yield the likeliest terms for a concept in each language of the reports in which it has none to use."""
    keys = [key for key in store.keys_of(entry) if key.status not in DISCOURAGED]
    for language in vocabularies.languages:
        if keys and all(key.language != language for key in keys):
            yield from in_citation_form(session, _in_language(session, vocabularies, entry.id, keys, language))


def _in_language(
    session: Session, vocabularies: Vocabularies, concept: str, keys: list[store.Key], language: str
) -> list[Found]:
    """Return the suggestions in one language, as equivalents of the concept's first term that the reports use."""
    key = next((one for one in keys if one.term_id in vocabularies.profiles(one.language).rows), keys[0])
    ours, theirs = vocabularies[key.language], vocabularies[language]
    nearest = [id_of(one.text, language) for one in theirs.nearest(key.text)]
    by_use = _by_use(vocabularies.profiles(key.language), key.term_id, vocabularies.profiles(language), nearest)
    if not (terms := theirs.look_up([*by_use, *nearest])):
        return []
    texts = [one.text.lower() for one in terms.values()]
    vectors = ours.vectors(texts)
    meanings = vectors @ ours.vectors([key.text.lower()])[0]
    rivals = np.maximum(ours.highest_cosines(vectors) - meanings, 0)
    contexts, found = read_contexts(session, [key.term_id, *terms], 1), []
    for (id_, one), text, meaning, rival in zip(terms.items(), texts, meanings.tolist(), rivals.tolist(), strict=True):
        cues = by_use.get(id_, {"not compared in use": 1}) | {
            "meaning": meaning,
            "another is nearer": float(meanings.max()) - meaning,
            "nearer to another": rival,
            "spelling": SequenceMatcher(None, key.text.lower(), text).ratio(),
            "other length": abs(log(len(key.text) / len(text))),
            "is a term": 0 if one.concepts else one.score,
            "is a concept": bool(one.concepts),
            "is paired already": any(home.id in ours.terms_of for home in one.concepts),
        }
        evidence = {"equivalent": 1.0} | {f"equivalent, {cue}": round(float(size), 2) for cue, size in cues.items()}
        # Which of several meanings this is, only a person can say.
        home = one.concepts[0].id if len(one.concepts) == 1 else None
        reason = f"It may be {key.text!r} in {language_name(language)}."
        quoted = (*contexts.get(key.term_id, ()), *contexts.get(id_, ()))
        suggestion = Suggestion(Suggested.EQUIVALENT, one.text, reason, home, language=language, contexts=quoted)
        names = theirs.terms_of.get(home or "", [])
        found.append(identified(concept, [own.term_id for own in keys], suggestion, evidence, *names))
    return _one_for_each_concept(found)


def _by_use(ours: Profiles, term: int, theirs: Profiles, also: list[int]) -> dict[int, Evidence]:
    """Return the other language's terms that are used most like this one, and those `also` named, with the cues."""
    if (row := ours.rows.get(term)) is None or not theirs.ids:
        return {}
    contexts, shared = theirs.vectors @ ours.vectors[row], ours.shared_reports(row, theirs)
    other_rate = np.abs(np.log(theirs.rates / ours.rates[row]))
    fit = contexts + _FOR_SHARED_REPORTS * shared + _FOR_OTHER_RATE * other_rate + _FOR_SCORE * theirs.scores
    chosen = [*np.argsort(-fit, kind="stable")[:_SHORTLIST], *(theirs.rows[id_] for id_ in also if id_ in theirs.rows)]
    rivals = (theirs.vectors[chosen] @ ours.vectors.T).max(axis=1)
    return {
        theirs.ids[at]: {
            "shared reports": shared[at],
            "another is used more alike": fit.max() - fit[at],
            "used more like another": rival - contexts[at],
        }
        for at, rival in zip(chosen, rivals, strict=True)
    }


def _one_for_each_concept(found: list[Found]) -> list[Found]:
    """Keep the first of the terms of each concept, since taking any of them does the same."""
    kept: dict[str, Found] = {}
    for one in found:
        kept.setdefault(one.suggestion.concept or one.suggestion.text, one)
    return list(kept.values())
