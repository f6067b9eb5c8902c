"""Finding possible synonyms, broader concepts, definitions and contexts for a concept, each with its evidence.

Nothing here changes the termbase. `enrichment` weighs the evidence.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import blake2b
from itertools import combinations, islice, pairwise
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.termbase import cues, store
from curation.termbase.concordance import occurrences, reports_that_may_have, reports_with
from curation.termbase.entries import Entry
from curation.termbase.reading import with_ancestors
from curation.termbase.results import Suggested, Suggestion
from curation.termbase.vocabulary import ALIKE, NEIGHBOURS, Known, Vocabulary, initials, is_abbreviation
from curation.terms.citation import citation_forms
from curation.terms.variants import read_variants
from curation.text.folding import fold
from curation.text.stop_words import STOP_WORDS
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
_PREPOSITIONS = STOP_WORDS - {"and", "or", "off", "out", "up"}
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


def find_all(session: Session, vocabulary: Vocabulary, entry: Entry) -> list[Found]:
    """Return all that the reports and the termbase suggest for a concept."""
    keys = store.keys_of(entry)
    terms, sentences = [key.text for key in keys], _sentences(session, keys)
    names = [*_stated_names(session, vocabulary, terms, sentences), *other_names(vocabulary, terms)]
    related = [
        *synonyms(vocabulary, entry.id, terms, names),
        *_broader(session, vocabulary, entry.id, terms, sentences),
    ]
    return [*_in_citation_form(session, related), *_quotations(vocabulary, entry, terms, sentences)]


def _in_citation_form(session: Session, found: list[Found]) -> Iterator[Found]:
    """Spell each suggested term that is in no concept yet as the termbase would."""
    new = {one.suggestion.text: term_id(fold(one.suggestion.text)) for one in found if not one.suggestion.concept}
    spellings = {id_: Counter([text]) for text, id_ in new.items()}
    for (term,) in select_in(session, select(Term), col(Term.id), spellings):
        spellings[term.id] = read_variants(term.text, term.variants, term.count) or spellings[term.id]
    forms = citation_forms(session, spellings)
    for one in found:
        text = one.suggestion.text
        yield one._replace(suggestion=replace(one.suggestion, text=forms[new[text]] if text in new else text))


def _found(concept: str, terms: Sequence[str], one: Suggestion, evidence: Evidence, *names: str) -> Found:
    """Give a suggestion its ids: a digest of each of the concept's terms with its text, or its other `names`.

    So a refusal holds through merges, when a candidate becomes a concept, and from either of two synonyms.
    """
    pairs = ([fold(term), fold(name)] for term in sorted(terms) for name in (one.text, *names))
    said = ("\n".join([one.kind, *(sorted(pair) if one.kind is Suggested.SYNONYM else pair)]) for pair in pairs)
    ids = [f"s{blake2b(text.encode(errors='replace'), digest_size=6).hexdigest()}" for text in said]
    return Found(concept, replace(one, id=ids[0]), evidence, ids)


def _sentences(session: Session, keys: tuple[store.Key, ...]) -> Sentences:
    """Return sentences that use the terms, from the earliest reports, where a term is likeliest to be introduced."""
    ids = sorted(set().union(*(reports_that_may_have(session, key.text, key.key) for key in keys)))[:_REPORTS_READ]
    found = list(islice(occurrences(session, ids, {key.key for key in keys}), _SENTENCES_READ))
    reports = reports_with(session, found)
    read = ((reports[one.report_id], one) for one in found)
    return [(r.name, sentence) for r, one in read if (sentence := cues.sentence_at(r.content, one.start, one.end))]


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
    own, ours, found = set(map(fold, terms)), _spelt_out(vocabulary, terms), dict[str, Found]()
    for (text, concepts, *_), cue, reason, report in signs:
        if fold(text) in own:
            continue
        # Which of several meanings this is, only a person can say.
        home = concepts[0].id if len(concepts) == 1 else None
        one = Suggestion(Suggested.SYNONYM, text, reason, home, report)
        one_found = _found(concept, terms, one, {"synonym": 1}, *(vocabulary.terms_of.get(home or "", [])))
        evidence = found.setdefault(home or fold(text), one_found).evidence
        evidence[cue] = 1
    for _, suggestion, evidence, _ in found.values():
        text = suggestion.text
        if evidence.keys() <= _GUESSES and not any(map(is_abbreviation, [text, *ours])):
            alike, nearest = max((vocabulary.similarity(term, text), term) for term in ours)
            evidence |= {"alike in meaning": round(alike - ALIKE, 2), _difference(nearest, text): 1}
    return list(found.values())


def _difference(term: str, other: str) -> str:
    """Return how two terms differ in their words. More words, or other words, tell of another thing."""
    ours, theirs = sorted((fold(text).lower().split() for text in (term, other)), key=len)
    if theirs == [*ours, "system"]:
        return "adds system"
    # Modifiers that begin alike are taken for forms of one word: preventive and preventative.
    first, second = ({word[:5] for word in words} for words in (ours, theirs))
    if ours[-1:] != theirs[-1:]:
        return "other head"
    return "same stems" if first == second else "other modifier"


def other_names(vocabulary: Vocabulary, terms: Sequence[str]) -> Iterator[Sign]:
    """Yield the signs of synonyms that need no sentence: abbreviations, rewordings, and the encoder's neighbours."""

    def held(text: str) -> Known | None:
        return vocabulary.held.get(term_id(fold(text)))

    def known(text: str) -> Known:
        return held(text) or next(iter(vocabulary.find([text])), Known(text, []))

    for term in terms:
        long_forms, short_forms = vocabulary.other_forms(term)
        has_its_own = len(set(map(fold, terms)) & set(map(fold, long_forms))) > 0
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
        if (found := held(initials(term))) and not vocabulary.other_forms(found.text)[0]:
            yield Sign(found, "initials", f"It has the initials of {term!r}.")
        for key in _rewordings(fold(term).split()):
            if found := vocabulary.held.get(term_id(key)):
                yield Sign(found, "rewording", f"It has the words of {term!r}.")
        yield from (Sign(one, "neighbour", f"It is close to {term!r} in meaning.") for one in vocabulary.nearest(term))


def _stated_names(session: Session, vocabulary: Vocabulary, terms: list[str], sentences: Sentences) -> Iterator[Sign]:
    """Yield the signs of synonyms that take a look into the reports: "also called", rare rewordings, and like use."""
    for report, sentence in sentences:
        for phrases in cues.other_names(sentence):
            if found := vocabulary.find(phrases):
                yield Sign(max(found, key=lambda one: one.score), "also called", str(sentence), report)
    vectors = WordVectors.read(session)
    for term in terms:
        for one in vocabulary.find(_rewordings(fold(term).split())):
            yield Sign(one, "rewording", f"It has the words of {term!r}.")
        alike = (word.word for word in vectors.related(term, NEIGHBOURS) if word.similarity >= _USED_ALIKE)
        for one in vocabulary.find(alike):
            yield Sign(one, "used alike", f"The reports use it like {term!r}. It may only be related, or an opposite.")


def _contracted(vocabulary: Vocabulary, term: str) -> Iterator[str]:
    """Yield the term with its opening words abbreviated or spelt out: AFW pump for auxiliary feedwater pump."""
    words = term.split()
    for end in range(1, len(words)):
        if term_id(fold(opening := " ".join(words[:end]))) in vocabulary.held:
            for forms in vocabulary.other_forms(opening):
                yield from (" ".join([form, *words[end:]]) for form in forms)


def _rewordings(words: list[str]) -> Iterator[str]:
    """Yield the term's words joined, split or reordered: shutdown for shut down, power loss for loss of power."""
    for at in range(1, len(words)):
        yield " ".join([*words[: at - 1], words[at - 1] + words[at], *words[at + 1 :]])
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
        heads, shortened = _heads(fold(term).split())
        # A phrase that is used no more often than the next longer one is only a piece of that.
        for longer, one in pairwise([*(vocabulary.find([term]) or [Known(term, [])]), *vocabulary.find(heads)]):
            if one.concepts or one.uses > longer.uses or " " not in one.text:
                signs.append(Sign(one, "head", f"It is the head of {term!r}."))
        listed = (one for one in vocabulary.find(shortened) if one.concepts)
        signs += [Sign(one, "fewer words", f"It is {term!r} with fewer words.") for one in listed]
    for source, sentence in sentences:
        for phrases in cues.kinds(sentence):
            if known := vocabulary.find(phrases):
                signs.append(Sign(max(known, key=lambda one: one.score), "is a kind of", str(sentence), source))
    above, own = with_ancestors(session, concept), set(map(fold, [*terms, *ours]))
    for (text, concepts, score, _), cue, reason, report in signs:
        homes: list[tuple[str | None, str]] = [(home.id, home.name) for home in concepts]
        for id_, name in homes or [(None, text)]:
            if fold(text) in own or (id_ and (id_ in above or concept in with_ancestors(session, id_))):
                continue
            broader = Suggestion(Suggested.BROADER, name, reason, id_, report)
            alike = max(vocabulary.similarity(term, text) for term in ours)
            evidence = {"broader": 1, "is a concept": float(bool(id_)), "is a term": score, "near in meaning": alike}
            evidence["one new word"] = float(not id_ and " " not in text)
            found.setdefault(id_ or fold(text), _found(concept, terms, broader, evidence, text)).evidence[cue] = 1
    yield from found.values()


def _heads(words: list[str]) -> tuple[list[str], list[str]]:
    """Return a term's heads, which end where it or its first preposition does, and those that skip other words too."""
    end = next((at for at, word in enumerate(words) if at and word in _PREPOSITIONS), len(words))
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
        cue, text = cues.defining_cue(sentence), str(sentence)
        # Reports repeat each other, with other figures and marks.
        words = " ".join(re.findall(r"[^\W\d]+", text.lower()))
        if text not in had and (cue or words not in found):
            kind = Suggested.DEFINITION if cue else Suggested.CONTEXT
            reason = "It is worded as a definition." if cue else f"It shows {sentence.term!r} in use."
            flaws = {f"{kind}, {flaw}": size for flaw, size in cues.flaws(sentence).items()}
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
            yield _found(entry.id, terms, one, evidence | {f"{one.kind}, about the term": round(fit, 2)})
