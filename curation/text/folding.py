"""What a word is, and which spellings are one term.

Folding looks at nothing but the text, so a term typed into a spreadsheet finds the candidate seen in a report.
"""

import re
import unicodedata
from functools import lru_cache

import simplemma

_PART = r"[\w\u0300-\u036f]+"
_JOINT = r"[-'&]|(?<=\d)[.,:/](?=\d)|(?<=\b\w)/(?=\w\b)"
LINK = re.compile(r"(?:https?://|www\.)\S*[^\s.,;:!?)\]]|(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+")
WORD = re.compile(rf"{LINK.pattern}|(?:[A-Za-z]\.){{2,}}|{_PART}(?:(?:{_JOINT}){_PART})*(?:\+\+|(?<=[A-Z])#)?|\S")

# One character for one, so that offsets hold.
PLAIN_MARKS = str.maketrans("\u2010\u2011\u2212\u2018\u2019\u00a0\r\t\x00", "---''    ")
_IRREGULAR_PLURAL = re.compile(r"(?:a|i|ae|men|feet|teeth|mice|dren)$")
_LONGEST_ACRONYM = 5


def fold(term: str) -> str:
    """The key that a term shares with its other spellings: letter case, accents, hyphens and plurals."""
    words = WORD.findall(term.translate(PLAIN_MARKS))
    return fold_alone(words[0]) if len(words) == 1 else " ".join(filter(None, map(fold_word, words)))


def fold_alone(word: str) -> str:
    """With no other word to tell them apart, an acronym differs from the word that it spells: IN is not in."""
    letters = word.removesuffix("s")
    if is_acronym(letters) and letters.isalpha() and simplemma.is_known(letters.lower(), lang="en"):
        return letters
    return fold_word(word)


@lru_cache(maxsize=2**18)
def fold_word(word: str) -> str:
    unaccented = "".join(c for c in unicodedata.normalize("NFKD", word) if not unicodedata.combining(c))
    return " ".join(map(_singular, unaccented.removesuffix("'s").replace("-", " ").split())) or word.strip("-")


def is_acronym(word: str) -> bool:
    return 1 < len(word) <= _LONGEST_ACRONYM and word.isupper()


def _singular(word: str) -> str:
    """Forms in -ing and -ed stay apart from their verbs: a bearing is no bear, nor cooling water cool water."""
    lower = word.casefold()
    if word.endswith("s") and is_acronym(word[:-1]):
        return lower[:-1]
    if len(lower) <= len("gas") or not (lower.endswith("s") or _IRREGULAR_PLURAL.search(lower)):
        return lower
    if simplemma.is_known(lower, lang="en"):
        return simplemma.lemmatize(lower, lang="en").casefold()
    if is_acronym(word):
        return lower
    return re.sub(r"(?<=ss|sh|ch)es$|(?<=x)es$|(?<![sui])s$", "", re.sub(r"ies$", "y", lower))
