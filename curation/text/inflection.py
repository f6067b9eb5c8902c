"""Finding a word's base form in a language other than English: its singular, without gender or case."""

import re
from collections.abc import Iterator
from functools import lru_cache

import simplemma

from curation.text.languages import LANGUAGES, listed_function_words, zipf
from curation.text.rejoining import is_known

# Shorter stems and parts of compounds are in a dictionary by chance.
_SHORTEST_STEM, _SHORTEST_HEAD = 3, 4
# On the Zipf scale. A singular is seldom much rarer than its plural: the Dutch keten is no plural of keet.
_RARER_SINGULAR = 0.5
# A base form may have one of its own: éoliennes, éolienne, éolien.
_MOST_STEPS = 3
# No noun or verb takes this ending in German.
_ONLY_DECLINED = "em"


@lru_cache(maxsize=2**18)
def base_form(word: str, language: str) -> str:
    """Return the base form of a word in lower case.

    A verb's forms stay apart from its infinitive, since many are nouns too: a French vanne is no form of vanner.
    """
    for _ in range(_MOST_STEPS):
        if (base := _uninflected(word, language)) == word or base in listed_function_words(language):
            break
        word = base
    return word


def is_base_form(word: str, language: str) -> bool:
    """Tell whether the dictionary has an inflected form whose lemma is this word.

    It holds for some words that the dictionary takes for a form of another: Pumpen gives Pumpe, and Pumpe gives Pump.
    """
    return any(inflected_forms(word, language))


def inflected_forms(word: str, language: str) -> Iterator[str]:
    """Yield the forms that the language's endings make of a word, and whose lemma it is."""
    forms = (word.removesuffix(base) + ending for ending, base in _endings(language) if word.endswith(base))
    return (one for one in forms if is_known(one, language) and word == _lemma(one, language).lower())


def singulars(word: str, language: str) -> list[str]:
    """Return what a Romance plural in lower case may be in the singular of its own gender, likeliest first."""
    endings = sorted((one for one in _endings(language) if word.endswith(one[0])), key=lambda one: len(one[0]))
    stems = [word.removesuffix(ending) + base for ending, base in endings]
    return sorted(stems, key=lambda stem: not is_known(stem, language))


def _lemma(word: str, language: str) -> str:
    """Return the dictionary's lemma of a word in lower case, and of a noun rather than a verb if capitals tell them."""
    lemma = simplemma.lemmatize(word, language)
    if LANGUAGES[language].capitalises_nouns and (lemma == word or _is_infinitive(lemma, language)):
        return noun if (noun := simplemma.lemmatize(word.capitalize(), language)).istitle() else lemma
    return lemma


def _endings(language: str) -> Iterator[tuple[str, str]]:
    """Yield each ending with what the base form has in its place."""
    return ((ending, base) for ending, _, base in (one.partition(":") for one in LANGUAGES[language].endings.split()))


def _uninflected(word: str, language: str) -> str:
    row = LANGUAGES[language]
    if not is_known(word, language):
        heads = (word[at:] for at in range(_SHORTEST_STEM, len(word) - _SHORTEST_HEAD + 1) if row.compounds)
        if head := next((head for head in heads if is_known(head, language)), None):
            return word.removesuffix(head) + base_form(head, language)
        # The general frequencies have many words that the dictionary lacks: scambiatori, scambiatore.
        least = max(zipf(word, language) - _RARER_SINGULAR, 0)
        forms = {one: zipf(one, language) for one in singulars(word, language) if len(one) > _SHORTEST_HEAD}
        if row.plural and (used := [one for one in forms if forms[one] > least]):
            return max(used, key=forms.__getitem__)
        # Only a plural in -s is plain without either.
        return word.removesuffix("s") if "s" in row.endings.split() and not re.search("[sui]s$", word) else word
    if row.capitalises_nouns and (declined := _declined(word, language)):
        return declined
    # Any German infinitive is also a noun that inflects, but a plural is far likelier: die Pumpen, das Pumpen.
    if not (row.capitalises_nouns and _is_infinitive(word, language)) and is_base_form(word, language):
        return word
    if not _is_infinitive(lemma := _lemma(word, language), language):
        # A plural goes wherever its own singular does, which the dictionary may keep apart: manuelles, manuelle.
        own = [one for one in singulars(word, language) if row.plural and is_known(one, language)]
        is_apart = own and lemma not in own and len(own[0]) >= len(lemma) and _lemma(own[0], language) == own[0]
        return own[0] if is_apart else lemma.lower()
    # A verb may be made from the word, which then has no ending: buis, buizen.
    if row.compounds and not row.capitalises_nouns and word in _stems(lemma, language):
        return word
    return next((stem for stem in _stems(word, language) if _is_stem(stem, word, language)), word)


def is_adjective(base: str, language: str) -> bool:
    """Tell whether a base form is an adjective's or a participle's, in a language that declines them."""
    return LANGUAGES[language].capitalises_nouns and base_form(base + _ONLY_DECLINED, language) == base


def _declined(word: str, language: str) -> str | None:
    """Return the adjective of a word that the dictionary takes for a verb, or for a noun made of one: geprüfte."""

    def declines(stem: str) -> bool:
        return stem + _ONLY_DECLINED in inflected_forms(stem, language)

    participles = (
        stem
        for stem in _stems(word, language)
        if word.startswith(stem + "e")
        and (verb := simplemma.lemmatize(stem, language)) != stem
        and _is_infinitive(verb, language)
    )
    return next(filter(declines, [word] * _is_infinitive(word, language) + [*participles]), None)


def _is_infinitive(lemma: str, language: str) -> bool:
    return lemma.islower() and bool(re.search(f"(?:{LANGUAGES[language].infinitive})$", lemma))


def _stems(word: str, language: str) -> Iterator[str]:
    """Yield the known words that the language's endings leave of this one."""
    for ending, base in _endings(language):
        if word.endswith(ending) and len(stem := word.removesuffix(ending) + base) >= _SHORTEST_STEM:
            # A consonant may be doubled before the ending: klep, kleppen.
            stems = [stem, stem[:-1]] if stem[-1] == stem[-2] else [stem]
            yield from (one for one in stems if is_known(one, language))


def _is_stem(stem: str, word: str, language: str) -> bool:
    """Tell whether the stem is the base form of a word that the dictionary takes for a verb."""
    lemma, of_stem = simplemma.lemmatize(word, language), simplemma.lemmatize(stem, language)
    if lemma != word:
        return of_stem in {lemma, stem} or not _is_infinitive(of_stem, language)
    return zipf(stem, language) >= zipf(word, language) - _RARER_SINGULAR
