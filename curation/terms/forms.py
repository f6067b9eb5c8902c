"""The forms of one concept, which share a place in the queue and a decision.

They are an abbreviation and its long form, and variants in case or spacing: SCRAM and scram, shut down and shutdown.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from sqlalchemy import select
from sqlmodel import Session, col

from curation.ids import term_id
from curation.terms.abbreviations import Link, imported_meanings, language_by_id, read_links
from curation.terms.citation import citation_forms
from curation.terms.listed import listed_among
from curation.terms.variants import read_variants
from curation.text.folding import fold
from curation.text.languages import ENGLISH, zipf
from curation.text.rejoining import is_known
from curation.text.stop_words import stop_words
from models.abbreviations import Meaning
from models.bulk import select_in
from models.tables import Decision, Term
from models.vocabulary import Status

# A shorter run of capitals spells a word by chance: US, LED, WHO.
_SHORTEST_SHOUTED = 4
_SHORTEST_PART = 2
# On wordfreq's Zipf scale. Acronyms are made to spell everyday words, such as LOOP and PORT, but seldom rare ones.
_EVERYDAY = 4.0


class Form(NamedTuple):
    """Another form of a term's concept, in its citation form."""

    id: int
    text: str


def undecided_forms(session: Session, terms: Mapping[int, str]) -> dict[int, list[Form]]:
    """Return the other forms that a decision on each term would cover, long forms first. `terms` maps ids to texts.

    An abbreviation goes with its commonest meaning, and each of its meanings goes with it.
    """
    main = main_meanings(read_links(session, terms))
    centres = {id_: (main[id_].long_id, main[id_].long) if id_ in main else (id_, terms[id_]) for id_ in terms}
    texts = dict(centres.values())
    variants = variants_of(session, texts)
    texts |= {id_: text for some in variants.values() for id_, text in some.items()}
    shorts = defaultdict(list)
    for link in read_links(session, texts):
        if link.short_is_used and link.is_clear:
            shorts[link.long_id].append(link.short_id)
    members = {}
    for id_, (centre, _) in centres.items():
        full = [centre, *variants.get(centre, ())]
        every = dict.fromkeys([*full, *(short for one in full for short in shorts.get(one, ()))])
        members[id_] = [one for one in every if one != id_]
    abbreviations = {short for some in shorts.values() for short in some}
    forms = _undecided(session, {one for some in members.values() for one in some}, texts, abbreviations)
    return {id_: found for id_, some in members.items() if (found := [forms[one] for one in some if one in forms])}


def _undecided(session: Session, ids: set[int], texts: Mapping[int, str], shorts: set[int]) -> dict[int, Form]:
    """Return those of the forms that await a decision. A long form need not be a candidate."""
    query = select(col(Term.id), col(Term.text), col(Term.variants), col(Term.count), col(Term.status))
    query = query.add_columns(col(Decision.candidate_id)).outerjoin(Decision, col(Decision.id) == Term.decision_id)
    rows = select_in(session, query, col(Term.id), ids)
    unstored = ids - {row.id for row in rows}
    spellings = {id_: Counter([texts[id_]]) for id_ in unstored - listed_among(session, unstored)}
    for id_, text, variants, count, status, asked_id in rows:
        # An abbreviation that was rejected with one of its meanings may still be accepted with another.
        if status is Status.PENDING or (status is Status.REJECTED and id_ in shorts and asked_id != id_):
            spellings[id_] = read_variants(text, variants, count)
    return {id_: Form(id_, text) for id_, text in citation_forms(session, spellings).items()}


def main_meanings(links: Iterable[Link]) -> dict[int, Link]:
    """Return each abbreviation's commonest meaning, unless it has several and the reports use none of them."""
    meanings = defaultdict(list)
    for link in links:
        if link.is_clear:
            meanings[link.short_id].append(link)
    best = {id_: max(some, key=lambda link: (link.definitions, link.long_count)) for id_, some in meanings.items()}
    return {id_: link for id_, link in best.items() if link.definitions or link.long_count or len(meanings[id_]) == 1}


def variants_of(session: Session, terms: Mapping[int, str]) -> dict[int, dict[int, str]]:
    """Return the stored terms that differ from each only in case or spacing, or by an imported abbreviation in it.

    Terms are given and returned as texts by id.
    """
    languages = language_by_id(session, terms)
    swaps = {language: _swaps(session, language) for language in set(languages.values())}
    keys = {id_: key_of(id_, text, languages[id_]) for id_, text in terms.items()}
    # What is defined as an abbreviation is not the word that it spells: LOOP is no loop.
    shouted = {id_: term_id(key.swapcase(), languages[id_]) for id_, key in keys.items() if _may_be_shouted(key)}
    defined = select_in(session, select(col(Meaning.short_id)), col(Meaning.short_id), [*shouted, *shouted.values()])
    acronyms = {id_ for (id_,) in defined}
    possible = {
        id_: [term_id(one, languages[id_]) for one in _respelled(key, swaps[languages[id_]], languages[id_])]
        for id_, key in keys.items()
    }
    for id_, other in shouted.items():
        possible[id_] += [other] * acronyms.isdisjoint({id_, other})
    wanted = {one for some in possible.values() for one in some}
    stored = dict(select_in(session, select(col(Term.id), col(Term.text)), col(Term.id), wanted))
    found = {
        id_: {
            one: stored[one]
            for one in some
            if one in stored and not _may_differ(terms[id_], stored[one], languages[id_])
        }
        for id_, some in possible.items()
    }
    return {id_: some for id_, some in found.items() if some}


def _swaps(session: Session, language: str) -> dict[str, list[str]]:
    """Return the long forms of each imported abbreviation, and the abbreviations of each long form."""
    swaps = defaultdict(list)
    for short, long in imported_meanings(session, language):
        swaps[short].append(long)
        swaps[long].append(short)
    return swaps


def _may_differ(one: str, other: str, language: str) -> bool:
    """Tell whether two spellings that look like variants may well mean different things."""
    if (key := fold(one, language).lower()) == fold(other, language).lower():
        return zipf(key, language) >= _EVERYDAY
    # Joined to a word, "in" may negate it: "inoperable" is not "in operable".
    return one.lower().startswith("in ") != other.lower().startswith("in ")


def key_of(id_: int, text: str, language: str) -> str:
    """Return a stored term's folded form. The reports may have a word only where all is in capitals."""
    return key if term_id(key := fold(text, language), language) == id_ else key.lower()


def _may_be_shouted(key: str) -> bool:
    return len(key) >= _SHORTEST_SHOUTED and key.isalpha()


def _respelled(key: str, swaps: Mapping[str, list[str]], language: str) -> Iterator[str]:
    """Yield the folded form with one space more or less, or with a part of it swapped."""
    words = key.lower().split()
    for at, word in enumerate(words):
        for parts in _splits(word, language):
            yield " ".join([*words[:at], *parts, *words[at + 1 :]])
        if at and _are_words(words[at - 1], word, language):
            yield " ".join([*words[: at - 1], words[at - 1] + word, *words[at + 1 :]])
        for end in range(at + 1, len(words) + bool(at)) if swaps else ():
            for other in swaps.get(" ".join(words[at:end]), ()):
                yield " ".join([*words[:at], other, *words[end:]])


@lru_cache(maxsize=2**16)
def _splits(word: str, language: str) -> list[tuple[str, str]]:
    return [(word[:at], word[at:]) for at in range(len(word)) if _are_words(word[:at], word[at:], language)]


@lru_cache(maxsize=2**16)
def _are_words(left: str, right: str, language: str) -> bool:
    # Only English has phrasal verbs that make nouns, such as shutdown. The Spanish "con tacto" is no "contacto".
    if language != ENGLISH and not stop_words(language).isdisjoint([left, right]):
        return False
    return all(len(part) >= _SHORTEST_PART and part.isalpha() and is_known(part, language) for part in (left, right))
