"""Finding possible synonyms, broader concepts, definitions and contexts for a concept, each with its evidence.

Nothing here changes the termbase. `enrichment` weighs the evidence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from hashlib import blake2b
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.termbase import cues, store
from curation.termbase.concordance import Folded, occurrences, reports_that_may_have, reports_with
from curation.termbase.entries import Entry
from curation.termbase.reading import with_ancestors
from curation.termbase.results import Suggested, Suggestion
from curation.termbase.vocabulary import ALIKE, NEIGHBOURS, Known, Vocabularies, Vocabulary, is_abbreviation
from curation.terms.citation import citation_forms
from curation.terms.lookup import id_of
from curation.terms.variants import read_variants
from curation.text.languages import ENGLISH, language_of
from curation.text.stop_words import stop_words
from curation.words.vectors import WordVectors
from models.bulk import select_in
from models.tables import Term

# Evidence is looked for in only this many reports, the earliest that may have the term.
_REPORTS_READ, _SENTENCES_READ = 400, 2000
# The encoder reads this many of a concept's sentences of each kind.
_SENTENCES_ENCODED = 10
_USED_ALIKE = 0.6
# These cues say only that two terms are related, so their words are compared too.
_GUESSES = {"synonym", "neighbour", "used alike", "same abbreviation"}
_NO_PREPOSITIONS = {"and", "or", "off", "out", "up"}
# In letters. A shorter ending of a compound is a word mostly by chance.
_SHORTEST_PART = 4
# A longer term has too many ways to leave words out.
_LONGEST_SHORTENED = 7
# Each with its report's id.
type Sentences = list[tuple[str, cues.Sentence]]
# The strength of each cue that applies, by its name in `enrichment.WEIGHTS`.
type Evidence = dict[str, float]


class Found(NamedTuple):
    """A suggestion for a concept, the evidence for it, and the `ids` that it has had or could have had."""

    concept: str
    suggestion: Suggestion
    evidence: Evidence
    ids: list[str]


def find_all(session: Session, vocabularies: Vocabularies, entry: Entry) -> Iterator[Found]:
    """Yield all that the reports and the termbase suggest for a concept, within each language that it has."""
    all_keys = store.keys_of(entry)
    for language in dict.fromkeys([entry.language, *vocabularies.languages]):
        if keys := [key for key in all_keys if key.language == language]:
            vocabulary, terms = vocabularies[language], [key.text for key in keys]
            sentences = vocabularies.cache.get(("sentences", language), (*terms,), partial(_sentences, session, keys))
            names = [*_stated_names(session, vocabulary, terms, sentences), *other_names(vocabulary, terms)]
            yield from in_citation_form(session, synonyms(vocabulary, entry.id, terms, names))
            yield from in_citation_form(session, [*_broader(session, vocabulary, entry.id, terms, sentences)])
            yield from _quotations(vocabulary, entry, terms, sentences)


def in_citation_form(session: Session, found: list[Found]) -> Iterator[Found]:
    """Spell each suggested term that is in no concept yet as the termbase would."""
    new = {one: id_of(one.text, one.language) for _, one, *_ in found if not one.concept}
    spellings = {id_: Counter([one.text]) for one, id_ in new.items()}
    for (term,) in select_in(session, select(Term), col(Term.id), spellings):
        spellings[term.id] = read_variants(term.text, term.variants, term.count) or spellings[term.id]
    forms = citation_forms(session, spellings)
    for one in found:
        text = forms[new[one.suggestion]] if one.suggestion in new else one.suggestion.text
        yield one._replace(suggestion=replace(one.suggestion, text=text))


def identified(concept: str, term_ids: Iterable[int], one: Suggestion, evidence: Evidence, *names: str) -> Found:
    """Give a suggestion its ids: a digest of each of the concept's terms with its text, or its other `names`.

    So a refusal holds through merges, when a candidate becomes a concept, and from either of two terms of one meaning.
    """
    is_mutual = one.kind in {Suggested.SYNONYM, Suggested.EQUIVALENT}
    pairs = ([id_, id_of(name, one.language)] for id_ in sorted(term_ids) for name in (one.text, *names))
    said = (f"{one.kind} {sorted(pair) if is_mutual else pair}" for pair in pairs)
    ids = [f"s{blake2b(text.encode(), digest_size=6).hexdigest()}" for text in said]
    return Found(concept, replace(one, id=ids[0]), evidence, ids)


def _found(
    vocabulary: Vocabulary, concept: str, terms: Sequence[str], one: Suggestion, evidence: Evidence, *names: str
) -> Found:
    """Return `identified` for a suggestion in the language of the concept's `terms`."""
    ids = [id_of(term, vocabulary.language) for term in terms]
    return identified(concept, ids, replace(one, language=vocabulary.language), evidence, *names)


def _sentences(session: Session, keys: list[store.Key]) -> Sentences:
    """Return sentences that use the terms, from the earliest reports, where a term is likeliest to be introduced."""
    texts = {Folded(key.key, key.language): key.text for key in keys}
    ids = sorted(set().union(*(reports_that_may_have(session, text, key) for key, text in texts.items())))
    found = list(islice(occurrences(session, ids[:_REPORTS_READ], texts), _SENTENCES_READ))
    reports = reports_with(session, found)
    read = ((reports[one.report_id], one.start, one.end) for one in found)
    return [(r.name, one) for r, start, end in read if (one := cues.sentence_at(r.content, start, end, r.language))]


def _spelt_out(vocabulary: Vocabulary, terms: Sequence[str]) -> list[str]:
    """Return a concept's terms that are no abbreviations. If it has none, return their long forms, or themselves."""
    long_forms = (form for term in terms for form in vocabulary.other_forms(term)[0][:1])
    return [term for term in terms if not is_abbreviation(term)] or list(long_forms) or list(terms)


class Sign(NamedTuple):
    """One cue that a term is related to a concept, and the report that shows it."""

    term: Known
    cue: str
    reason: str
    report: str | None = None


def synonyms(vocabulary: Vocabulary, concept: str, terms: Sequence[str], signs: Iterable[Sign]) -> list[Found]:
    """Gather the signs of other names for a concept into one suggestion for each name, or each other concept."""
    own, ours, found = set(map(vocabulary.fold, terms)), _spelt_out(vocabulary, terms), dict[str, Found]()
    for (text, concepts, *_), cue, reason, report in signs:
        if vocabulary.fold(text) in own:
            continue
        # Which of several meanings this is, only a person can say.
        home = concepts[0].id if len(concepts) == 1 else None
        one = Suggestion(Suggested.SYNONYM, text, reason, home, report)
        one_found = _found(vocabulary, concept, terms, one, {"synonym": 1}, *(vocabulary.terms_of.get(home or "", [])))
        evidence = found.setdefault(home or vocabulary.fold(text), one_found).evidence
        evidence[cue] = 1
    for _, suggestion, evidence, _ in found.values():
        text = suggestion.text
        if evidence.keys() <= _GUESSES and not any(map(is_abbreviation, [text, *ours])):
            alike, nearest = max((vocabulary.similarity(term, text), term) for term in ours)
            evidence |= {"alike in meaning": round(alike - ALIKE, 2), _difference(vocabulary, nearest, text): 1}
    return list(found.values())


def _difference(vocabulary: Vocabulary, term: str, other: str) -> str:
    """Return how two terms differ in their words. More words, or other words, tell of another thing."""
    ours, theirs = sorted((vocabulary.fold(text).lower().split() for text in (term, other)), key=len)
    if theirs == [*ours, "system"]:
        return "adds system"
    # Modifiers that begin alike are taken for forms of one word: preventive and preventative.
    first, second = ({word[:5] for word in words} for words in (ours, theirs))
    head = slice(1) if language_of(vocabulary.language).head_first else slice(-1, None)
    if ours[head] != theirs[head]:
        return "other head"
    return "same stems" if first == second else "other modifier"


def other_names(vocabulary: Vocabulary, terms: Sequence[str]) -> Iterator[Sign]:
    """Yield the signs of synonyms that need no sentence: abbreviations, rewordings, and the encoder's neighbours."""

    def held(text: str) -> Known | None:
        return vocabulary.held.get(id_of(text, vocabulary.language))

    def known(text: str) -> Known:
        return held(text) or next(iter(vocabulary.find([text])), Known(text, []))

    for term in terms:
        long_forms, short_forms = vocabulary.other_forms(term)
        has_its_own = len(set(map(vocabulary.fold, terms)) & set(map(vocabulary.fold, long_forms))) > 0
        for text in short_forms:
            yield Sign(known(text), "abbreviation", f"It abbreviates {term!r}.")
            for other in vocabulary.other_forms(text)[0]:
                yield Sign(known(other), "same abbreviation", f"{text!r} stands for it too.")
        for text in long_forms:
            yield Sign(known(text), "same abbreviation" if has_its_own else "abbreviation", f"{term!r} stands for it.")
        for text in _contracted(vocabulary, term):
            if found := held(text):
                yield Sign(found, "part abbreviated", f"It is {term!r}, with a part abbreviated or spelt out.")
        if is_abbreviation(term):
            for one in [] if long_forms else vocabulary.with_initials(term):
                yield Sign(one, "initials", f"Its initials spell {term!r}.")
            continue
        if (found := held(vocabulary.initials(term))) and not vocabulary.other_forms(found.text)[0]:
            yield Sign(found, "initials", f"It has the initials of {term!r}.")
        for key in _rewordings(vocabulary.fold(term).split(), vocabulary.language):
            if found := vocabulary.held.get(term_id(key, vocabulary.language)):
                yield Sign(found, "rewording", f"It has the words of {term!r}.")
        yield from (Sign(one, "neighbour", f"It is close to {term!r} in meaning.") for one in vocabulary.nearest(term))


def _stated_names(session: Session, vocabulary: Vocabulary, terms: list[str], sentences: Sentences) -> Iterator[Sign]:
    """Yield the signs of synonyms that take a look into the reports: "also called", rare rewordings, and like use."""
    for report, sentence in sentences:
        for phrases in cues.other_names(sentence, vocabulary.language):
            if found := vocabulary.find(phrases):
                yield Sign(max(found, key=lambda one: one.score), "also called", str(sentence), report)
    vectors = WordVectors.read(session)
    for term in terms:
        for one in vocabulary.find(_rewordings(vocabulary.fold(term).split(), vocabulary.language)):
            yield Sign(one, "rewording", f"It has the words of {term!r}.")
        alike = (word.word for word in vectors.related(term, NEIGHBOURS) if word.similarity >= _USED_ALIKE)
        for one in vocabulary.find(alike):
            yield Sign(one, "used alike", f"The reports use it like {term!r}. It may only be related, or an opposite.")


def _contracted(vocabulary: Vocabulary, term: str) -> Iterator[str]:
    """Yield the term with its opening words abbreviated or spelt out: AFW pump for auxiliary feedwater pump."""
    words = term.split()
    for end in range(1, len(words)):
        if id_of(opening := " ".join(words[:end]), vocabulary.language) in vocabulary.held:
            for forms in vocabulary.other_forms(opening):
                yield from (" ".join([form, *words[end:]]) for form in forms)


def _rewordings(words: list[str], language: str) -> Iterator[str]:
    """Yield the term's words joined, split or reordered: shutdown for shut down, power loss for loss of power."""
    for at in range(1, len(words)):
        yield " ".join([*words[: at - 1], words[at - 1] + words[at], *words[at + 1 :]])
        if language != ENGLISH:
            continue
        if words[at] == "of":
            yield " ".join([*words[at + 1 :], *words[:at]])
        elif "of" not in words:
            yield " ".join([*words[at:], "of", *words[:at]])
    for at, word in enumerate(words):
        for cut in range(2, len(word) - 1):
            yield " ".join([*words[:at], word[:cut], word[cut:], *words[at + 1 :]])


def _broader(
    session: Session, vocabulary: Vocabulary, concept: str, terms: list[str], sentences: Sentences
) -> Iterator[Found]:
    """Yield the concepts, or the candidates that could be, that a term's head or a sentence gives as its kind.

    Concepts already above or below this one are left out.
    """
    ours, signs, found = _spelt_out(vocabulary, terms), list[Sign](), dict[str, Found]()
    for term in ours:
        heads, shortened = _heads(vocabulary.fold(term).split(), vocabulary.language)
        # A phrase that is used no more often than the next longer one is only a piece of that.
        for longer, one in pairwise([*(vocabulary.find([term]) or [Known(term, [])]), *vocabulary.find(heads)]):
            if one.concepts or one.uses > longer.uses or " " not in one.text:
                signs.append(Sign(one, "head", f"It is the head of {term!r}."))
        parts = (one for one in vocabulary.find(_last_parts(term, vocabulary.language)) if one.concepts)
        signs += [Sign(one, "head", f"It is the last part of {term!r}.") for one in islice(parts, 1)]
        listed = (one for one in vocabulary.find(shortened) if one.concepts)
        signs += [Sign(one, "fewer words", f"It is {term!r} with fewer words.") for one in listed]
    for source, sentence in sentences:
        for phrases in cues.kinds(sentence, vocabulary.language):
            if known := vocabulary.find(phrases):
                signs.append(Sign(max(known, key=lambda one: one.score), "is a kind of", str(sentence), source))
    above, own = with_ancestors(session, concept), set(map(vocabulary.fold, [*terms, *ours]))
    for (text, concepts, score, _), cue, reason, report in signs:
        homes: list[tuple[str | None, str]] = [(home.id, home.name) for home in concepts]
        for id_, name in homes or [(None, text)]:
            if vocabulary.fold(text) in own or (id_ and (id_ in above or concept in with_ancestors(session, id_))):
                continue
            broader = Suggestion(Suggested.BROADER, name, reason, id_, report)
            alike = max(vocabulary.similarity(term, text) for term in ours)
            evidence = {"broader": 1, "is a concept": float(bool(id_)), "is a term": score, "near in meaning": alike}
            evidence["one new word"] = float(not id_ and " " not in text)
            found.setdefault(
                id_ or vocabulary.fold(text), _found(vocabulary, concept, terms, broader, evidence, text)
            ).evidence[cue] = 1
    yield from found.values()


def _last_parts(term: str, language: str) -> list[str]:
    """Return the endings that may be the head of a compound, longest first: Ventil for Rückschlagventil."""
    is_compound = language_of(language).compounds and " " not in term
    return [term[at:] for at in range(_SHORTEST_PART, len(term) - _SHORTEST_PART + 1)] if is_compound else []


def _heads(words: list[str], language: str) -> tuple[list[str], list[str]]:
    """Return a term's heads, which end where it or its first preposition does, and those that skip other words too.

    Where the head comes first, they are its openings: pompe for pompe centrifuge.
    """
    breaks = stop_words(language) - _NO_PREPOSITIONS
    if language_of(language).head_first:
        return [" ".join(words[:end]) for end in range(len(words) - 1, 0, -1) if words[end - 1] not in breaks], []
    end = next((at for at, word in enumerate(words) if at and word in breaks), len(words))
    if not end:
        return [], []
    heads = [" ".join(words[at:end]) for at in range(end == len(words), end)]
    modifiers = words[: end - 1] if end <= _LONGEST_SHORTENED else []
    kept = (some for size in range(1, len(modifiers)) for some in combinations(modifiers, size))
    return heads, [phrase for some in kept if (phrase := " ".join([*some, words[end - 1]])) not in heads]


def _quotations(vocabulary: Vocabulary, entry: Entry, terms: list[str], sentences: Sentences) -> Iterator[Found]:
    """Yield the sentences that are worded as definitions, and the best of the others as contexts.

    The encoder tells how well each answers the question of what the term is.
    """
    had = {one.text for one in (*entry.definitions, *(quote for term in entry.terms for quote in term.contexts))}
    found: dict[str, tuple[Suggestion, Evidence]] = {}
    for report, sentence in sentences:
        cue, text = cues.defining_cue(sentence, vocabulary.language), str(sentence)
        # Reports repeat each other, with other figures and marks.
        words = " ".join(re.findall(r"[^\W\d]+", text.lower()))
        if text not in had and (cue or words not in found):
            kind = Suggested.DEFINITION if cue else Suggested.CONTEXT
            reason = "It is worded as a definition." if cue else f"It shows {sentence.term!r} in use."
            flaws = {f"{kind}, {flaw}": size for flaw, size in cues.flaws(sentence, vocabulary.language).items()}
            if words not in found or found[words][0].kind is not kind:
                found[words] = Suggestion(kind, text, reason, None, report), {kind: 1, **flaws, cue or kind: 1}
    least_flawed = sorted(found.values(), key=lambda pair: sum(pair[1].values()))
    chosen = [
        pair for kind in Suggested for pair in [p for p in least_flawed if p[0].kind is kind][:_SENTENCES_ENCODED]
    ]
    if chosen:
        question = vocabulary.vectors([f"What is {_spelt_out(vocabulary, terms)[0].lower()}?"], "query")[0]
        fits = vocabulary.vectors([one.text for one, _ in chosen]) @ question
        for (one, evidence), fit in zip(chosen, (fits - fits.mean()).tolist(), strict=True):
            yield _found(vocabulary, entry.id, terms, one, evidence | {f"{one.kind}, about the term": round(fit, 2)})
