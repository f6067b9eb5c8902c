"""Splitting text into words, and folding a term's spellings into one key.

Folding looks at nothing but the text and its language, so a term typed into a spreadsheet finds its candidate.
"""

import re
import unicodedata
from functools import cache, lru_cache

import simplemma

from curation.text.inflection import base_form
from curation.text.languages import ENGLISH, LANGUAGES, language_of
from curation.text.rejoining import is_known, rejoined, with_plain_marks
from curation.text.stop_words import stop_words

_PART = r"[\w\u0300-\u036f]+"
_JOINT = r"[-'&]|(?<=\d)[.,:/](?=\d)|(?<=\b\w)/(?=\w\b)"
LINK = re.compile(r"(?i:https?://|www\.)\S*[^\s.,;:!?)\]]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
WORD = re.compile(rf"{LINK.pattern}|(?:[A-Za-z]\.){{2,}}|{_PART}(?:(?:{_JOINT}){_PART})*(?:\+\+|(?<=[A-Z])#)?|\S")

_IRREGULAR_PLURAL = re.compile(r"(?:a|i|ae|men|feet|teeth|mice|dren)$")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LONGEST_ACRONYM = 5


@cache
def word_pattern(language: str) -> re.Pattern[str]:
    """Return the pattern of a language's words and marks. An elided word, such as the French l', is one of its own."""
    elided = "|".join(language_of(language).elided.split())
    return re.compile(rf"(?i:{elided})'(?=\s*\w)|{WORD.pattern}") if elided else WORD


def split_words(text: str, language: str = ENGLISH) -> list[str]:
    """Return the words and marks of a text whose apostrophes are plain."""
    return word_pattern(language).findall(text)


@lru_cache(maxsize=2**17)
def fold(term: str, language: str = ENGLISH) -> str:
    """Return the key that a term's spellings share, whatever their case, hyphens, line ends and inflection."""
    words = split_words(rejoined(with_plain_marks(term), language), language)
    if len(words) == 1:
        return fold_alone(words[0], language)
    return " ".join(filter(None, (fold_word(word, language) for word in words)))


def fold_alone(word: str, language: str = ENGLISH) -> str:
    """Return the key of a one-word term. An acronym stays apart from the word that it spells: IN is not in."""
    letters = word.removesuffix("s")
    if is_acronym(letters) and letters.isalpha() and is_known(letters, language):
        return letters
    return fold_word(word, language)


@lru_cache(maxsize=2**18)
def fold_word(word: str, language: str = ENGLISH) -> str:
    """Return the word's base form in lower case, without a possessive, and with spaces for hyphens.

    Only English loses its accents. Elsewhere they tell words apart: a French marché is no marche.
    """
    plain = _THOUSANDS.sub("", unaccented(word)) if language == ENGLISH else unicodedata.normalize("NFKC", word)
    parts = re.sub(r"'[sS]$", "", plain).replace("-", " ").split()
    bases = (_singular(part) if language == ENGLISH else _base(part, language) for part in parts)
    return " ".join(bases) or word.strip("-")


@lru_cache(maxsize=2**18)
def lemma(form: str, language: str = ENGLISH) -> str:
    """Return the word's lemma, which joins leaks, leaked and leaking for topics and search.

    It needs no POS tag, so it serves for a query too.
    """
    key = fold_alone(form, language)
    if form.isupper():
        return key
    parts = key.split()
    return " ".join(simplemma.lemmatize(one, language).lower() if is_known(one, language) else one for one in parts)


def unaccented(text: str) -> str:
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c))


def is_acronym(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_ACRONYM and word.isupper()


def _base(word: str, language: str) -> str:
    """Return the base form of a word that is not English, in lower case. A function word stays as it is."""
    lower = word.lower()
    if word.endswith("s") and is_acronym(word[:-1]):
        return lower[:-1]
    is_fixed = len(lower) <= len("gas") or not lower.isalpha() or (is_acronym(word) and not is_known(word, language))
    return (
        lower if is_fixed or language not in LANGUAGES or lower in stop_words(language) else base_form(lower, language)
    )


def _singular(word: str) -> str:
    """Return an English word's singular, in lower case.

    Forms in -ing and -ed stay apart from their verbs: a bearing is no bear, nor cooling water cool water.
    """
    lower = word.casefold()
    if word.endswith("s") and is_acronym(word[:-1]):
        return lower[:-1]
    if len(lower) <= len("gas") or not (lower.endswith("s") or _IRREGULAR_PLURAL.search(lower)):
        return lower
    if is_known(lower):
        return simplemma.lemmatize(lower, lang="en").casefold()
    if is_acronym(word):
        return lower
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<![sui])s$", "", re.sub(r"ies$", "y", lower))
