"""Recognising erased wording by its digest, and blacking it out.

A digest is the number of words, a short hash of the first and a hash of them all. The short one passes over nearly
every word of a text at the cost of a look-up.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from hashlib import sha256
from typing import Any, Self

from sqlmodel import Session, select

from curation.errors import InputError
from models.erasures import Erasure

BLOCK = "█"
_FEWEST_LETTERS, _MOST_WORDS = 2, 50
_LETTERS = r"[^\W_](?:[^\W_]|[\u0300-\u036f\u00ad\u200b-\u200d])*"
_WORD = re.compile(_LETTERS)
_WORD_ACROSS_LINES = re.compile(rf"{_LETTERS}(?:-[ \t\r]*\n\s*{_LETTERS})*")
# A phrase with a hole in it is no keyword, so these lists lose the whole phrase.
_KEYWORD_LISTS = {"keywords", "seeds", "terms"}


def digests_of(wordings: Sequence[str]) -> list[str]:
    """Return the digests by which a `Mask` finds the wordings, whatever their case, accents and punctuation."""
    if not wordings:
        raise InputError("Give the wording to erase.")
    return sorted(set(map(_digest, [wordings] if isinstance(wordings, str) else wordings)))


def _digest(wording: str) -> str:
    words = [_plain(word) for word in _WORD.findall(wording)]
    if len("".join(words)) < _FEWEST_LETTERS:
        raise InputError(f"{wording!r} is too short to erase. It takes {_FEWEST_LETTERS} letters or digits.")
    if len(words) > _MOST_WORDS:
        raise InputError(f"The wording has {len(words):,} words, and the most is {_MOST_WORDS}.")
    return f"{len(words)}-{_short_hash(words[0])}-{_hash(words)}"


class Mask:
    """Blacks out the wordings that have these digests. Without any it is false, and changes nothing."""

    def __init__(self, digests: Iterable[str]) -> None:
        self._by_first_word: dict[str, set[tuple[int, str]]] = defaultdict(set)
        for size, first, whole in (digest.split("-") for digest in digests):
            self._by_first_word[first].add((int(size), whole))
        self._begun: dict[str, set[tuple[int, str]]] = {}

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

    def _spans(self, text: str) -> Iterator[tuple[int, int]]:
        # A hyphen at a line's end may break one word, or join two.
        for pattern in (_WORD, _WORD_ACROSS_LINES)[: 1 + ("-" in text and "\n" in text)]:
            if not any(map(self._begun_by, set(pattern.findall(text)))):
                continue
            found = list(pattern.finditer(text))
            for at, first in enumerate(found):
                for size, whole in self._begun_by(first[0]):
                    *others, last = (_plain(word[0]) for word in found[at : at + size])
                    if whole in {_hash([*others, form]) for form in _with_singular(last)}:
                        yield first.start(), found[at + len(others)].end()

    def _begun_by(self, word: str) -> set[tuple[int, str]]:
        """Return the size and the hash of each wording that may begin with the word."""
        if word not in self._begun:
            firsts = map(_short_hash, _with_singular(_plain(word)))
            self._begun[word] = {one for first in firsts for one in self._by_first_word.get(first, ())}
        return self._begun[word]


def _with_singular(word: str) -> set[str]:
    return {word, word.removesuffix("s")}


def _plain(word: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", word).casefold()))


def _hash(words: list[str]) -> str:
    return sha256(" ".join(words).encode()).hexdigest()[:32]


def _short_hash(word: str) -> str:
    return _hash([word])[:3]
