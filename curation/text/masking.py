"""Recognising erased wording by its digest, and blacking it out.

A digest is the number of words, a salt, short hashes of the first word and of them all, and a slow hash of them all.
The short ones pass over nearly every word of a text, which leaves few for the slow one. They speed up guessing just as
much: whoever can mask a text can find out which of its words were erased.
"""

import re
import secrets
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from hashlib import scrypt, sha256
from itertools import count
from typing import Any, NamedTuple, Self

from sqlmodel import Session, select

from curation.errors import InputError
from models.reports import Erasure

BLOCK = "█"
_FEWEST_LETTERS, _MOST_WORDS = 2, 50
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d])*"
_WORD = re.compile(_LETTERS)
_WORD_ACROSS_LINES = re.compile(rf"{_LETTERS}(?:-[ \t\r]*\n\s*{_LETTERS})*")
# A phrase with a hole in it is no keyword, so these lists lose the whole phrase.
_KEYWORD_LISTS = {"keywords", "seeds", "excluding", "terms"}


def digests_of(wordings: Sequence[str]) -> list[str]:
    """Return the digests by which a `Mask` finds the wordings, whatever their case, accents and punctuation."""
    if not wordings:
        raise InputError("Give the wording to erase.")
    distinct, salt = set(map(_words, [wordings] if isinstance(wordings, str) else wordings)), secrets.token_hex(16)
    return sorted(_digest(words, salt) for words in distinct)


def _words(wording: str) -> tuple[str, ...]:
    words = tuple(map(_plain, _WORD.findall(wording)))
    if len("".join(words)) < _FEWEST_LETTERS:
        raise InputError(f"{wording!r} is too short to erase. It takes {_FEWEST_LETTERS} letters or digits.")
    if len(words) > _MOST_WORDS:
        raise InputError(f"The wording has {len(words):,} words, and the most is {_MOST_WORDS}.")
    return words


def _digest(words: tuple[str, ...], salt: str) -> str:
    whole = " ".join(words)
    return f"{len(words)}-{salt}-{_short_hash(words[0], salt)}-{_short_hash(whole, salt)[:2]}-{_slow_hash(whole, salt)}"


class _Wording(NamedTuple):
    size: int
    salt: str
    short: str
    slow: str

    def matches(self, text: str) -> bool:
        return _short_hash(text, self.salt).startswith(self.short) and _slow_hash(text, self.salt) == self.slow


class Mask:
    """Blacks out the wordings that have these digests. Without any it is false, and changes nothing."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._by_first_word: dict[str, dict[str, set[_Wording]]] = defaultdict(dict)
        for size, salt, first, short, slow in (digest.split("-") for digest in digests):
            self._by_first_word[salt].setdefault(first, set()).add(_Wording(int(size), salt, short, slow))
        self._begun: dict[str, set[_Wording]] = {}

    @classmethod
    def read(cls, session: Session) -> Self:
        """Return the mask of all that has been erased from the workspace."""
        return cls(session.exec(select(Erasure.digest)))

    def __bool__(self) -> bool:
        return bool(self._by_first_word)

    def finds(self, value: Any) -> bool:
        """Tell whether a text, or any text in a JSON value, has one of the wordings."""
        return bool(self.json(value) != value)

    def refuse(self, texts: Iterable[str | None]) -> None:
        """Raise `InputError` if any of the texts, which someone is about to store, has one of the wordings."""
        if self and (text := next(filter(self.finds, texts), None)):
            raise InputError(f"{self.text(text)!r} has wording that an admin has erased. Leave that out.")

    def text(self, text: str) -> str:
        """Return the text with a block for each character of the wordings, so that offsets into it still hold."""
        for start, end in list(self._spans(text)) if self else []:
            text = text[:start] + re.sub(r"\S", BLOCK, text[start:end]) + text[end:]
        return text

    def json(self, value: Any, key: str = "") -> Any:
        """Return a JSON value, found under that key, with every text in it masked. Keys stay as they are."""
        if isinstance(value, str):
            return self.text(value)
        if isinstance(value, dict):
            return {name: self.json(one, name) for name, one in value.items()}
        if isinstance(value, list):
            return [self.json(one) for one in value if not (key in _KEYWORD_LISTS and self.finds(one))]
        return value

    def columns(self, cells: dict[str, Any]) -> dict[str, Any]:
        """Return a report's other columns masked. Their headings and numbers are a user's wording too."""
        masked: dict[str, Any] = {}
        for heading, value in cells.items():
            name = self.text(heading)
            names = (f"{name}-{number}" if number > 1 else name for number in count(1))
            masked[next(one for one in names if one not in masked)] = self._cell(value)
        return masked

    def _cell(self, value: Any) -> Any:
        if isinstance(value, dict):
            return self.columns(value)
        if isinstance(value, list):
            return list(map(self._cell, value))
        if type(value) in (int, float) and self.finds(str(value)):
            return self.text(str(value))
        return self.json(value)

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        # A hyphen at a line's end may break one word, or join two.
        for pattern in (_WORD, _WORD_ACROSS_LINES)[: 1 + ("-" in text and "\n" in text)]:
            if not any(map(self._begun_by, set(pattern.findall(text)))):
                continue
            found = list(pattern.finditer(text))
            for at, first in enumerate(found):
                for wording in self._begun_by(first[0]):
                    *others, last = (_plain(word[0]) for word in found[at : at + wording.size])
                    if any(wording.matches(" ".join([*others, form])) for form in _with_singular(last)):
                        yield first.start(), found[at + len(others)].end()

    def _begun_by(self, word: str) -> set[_Wording]:
        """Return the wordings that may begin with the word."""
        if word not in self._begun:
            self._begun[word] = {
                wording
                for form in _with_singular(_plain(word))
                for salt, wordings in self._by_first_word.items()
                for wording in wordings.get(_short_hash(form, salt), ())
            }
        return self._begun[word]


def _with_singular(word: str) -> set[str]:
    return {word, word.removesuffix("s")}


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


def _short_hash(text: str, salt: str) -> str:
    return sha256(f"{salt} {text}".encode()).hexdigest()[:3]


@lru_cache(maxsize=4096)
def _slow_hash(text: str, salt: str) -> str:
    return scrypt(text.encode(), salt=salt.encode(), n=2**14, r=8, p=1, dklen=16).hex()
