"""Splitting text into words, and folding a term's spellings into one key.

Folding looks at nothing but the text, so a term typed into a spreadsheet finds the candidate seen in a report.
"""

import re
import unicodedata
from functools import lru_cache

import simplemma

from curation.text.rejoining import is_known, rejoined, with_plain_marks

_PART = r"[\w\u0300-\u036f]+"
_JOINT = r"[-'&]|(?<=\d)[.,:/](?=\d)|(?<=\b\w)/(?=\w\b)"
LINK = re.compile(r"(?i:https?://|www\.)\S*[^\s.,;:!?)\]]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
WORD = re.compile(rf"{LINK.pattern}|(?:[A-Za-z]\.){{2,}}|{_PART}(?:(?:{_JOINT}){_PART})*(?:\+\+|(?<=[A-Z])#)?|\S")

_IRREGULAR_PLURAL = re.compile(r"(?:a|i|ae|men|feet|teeth|mice|dren)$")
_THOUSANDS = re.compile(r"(?<=\d),(?=\d{3}(?!\d))")
_LONGEST_ACRONYM = 5


@lru_cache(maxsize=2**17)
def fold(term: str) -> str:
    """Return the key that a term's spellings share, whatever their case, accents, hyphens, line ends and plurals."""
    words = WORD.findall(rejoined(with_plain_marks(term)))
    return fold_alone(words[0]) if len(words) == 1 else " ".join(filter(None, map(fold_word, words)))


def fold_alone(word: str) -> str:
    """Return the key of a one-word term. An acronym stays apart from the word that it spells: IN is not in."""
    letters = word.removesuffix("s")
    if is_acronym(letters) and letters.isalpha() and is_known(letters):
        return letters
    return fold_word(word)


@lru_cache(maxsize=2**18)
def fold_word(word: str) -> str:
    """Return the word in lower case and singular, without accents or a possessive, and with spaces for hyphens."""
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    parts = _THOUSANDS.sub("", re.sub(r"'[sS]$", "", unaccented)).replace("-", " ").split()
    return " ".join(map(_singular, parts)) or word.strip("-")


@lru_cache(maxsize=2**18)
def lemma(form: str) -> str:
    """Return the word's lemma, which joins leaks, leaked and leaking for topics and search.

    It needs no POS tag, so it serves for a query too.
    """
    key = fold_alone(form)
    if form.isupper():
        return key
    return " ".join(simplemma.lemmatize(part, lang="en").lower() if is_known(part) else part for part in key.split())


def is_acronym(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_ACRONYM and word.isupper()


def _singular(word: str) -> str:
    """Return the word's singular, in lower case.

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
