"""The stored vectors of words, and which words are near each other."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from sqlmodel import Session, col, delete, select

from curation.ids import term_id
from curation.reports.language import report_languages
from curation.text.directions import unit
from curation.text.folding import fold
from curation.text.languages import ENGLISH
from curation.text.passages import Floats, unpack_vectors
from curation.text.stop_words import stop_words
from models.tables import Fact
from models.words import WordVector

TRAINING = "word vectors"


@dataclass(frozen=True, slots=True)
class RelatedWord:
    """`similarity` is a cosine, and `count` is how often it occurred in the reports that were trained on."""

    word: str
    similarity: float
    count: int


@dataclass(frozen=True)
class WordVectors:
    """The stored word vectors, read once for many look-ups. There are none before the first training.

    A text is read in the first of the reports' `languages` in which it has a vector.
    """

    ids: list[int]
    texts: list[str]
    counts: list[int]
    vectors: Floats
    languages: Sequence[str] = (ENGLISH,)

    @classmethod
    def read(cls, session: Session) -> Self:
        columns = WordVector.id, WordVector.text, WordVector.count, WordVector.vector
        if not (rows := session.exec(select(*columns).order_by(col(WordVector.id))).all()):
            return cls([], [], [], np.zeros((0, 0), np.float32))
        ids, texts, counts, packed = map(list, zip(*rows, strict=True))
        return cls(ids, texts, counts, unpack_vectors(packed), [*report_languages(session)] or [ENGLISH])

    def vector(self, text: str) -> Floats | None:
        """Return the text's unit vector, or None. A phrase without its own gets its words' mean, if all have one."""
        if not (rows := self._rows_of(text)):
            return None
        total = self.vectors[rows].sum(axis=0)
        return unit(total)

    def related(self, text: str, limit: int = 10) -> list[RelatedWord]:
        """Return the words nearest to the text, nearest first, without the text itself and its own words."""
        if (vector := self.vector(text)) is None:
            return []
        own = {*self._rows_of(text), *(row for one in self.languages for row in self._known(fold(text, one).split()))}
        alike = np.minimum(self.vectors @ vector, 1)
        nearest = [row for row in np.argsort(-alike, kind="stable")[: limit + len(own)].tolist() if row not in own]
        return [RelatedWord(self.texts[row], round(float(alike[row]), 4), self.counts[row]) for row in nearest[:limit]]

    def _rows_of(self, text: str) -> list[int]:
        return next(filter(None, (self._rows_in(fold(text, one), stop_words(one)) for one in self.languages)), [])

    def _rows_in(self, key: str, stops: Container[str]) -> list[int]:
        words = [word for word in key.split() if word.isalpha() and word.lower() not in stops]
        # Without a rare word, a phrase would pass for the rest of it: "zeppelin seal" for "seal".
        is_whole = len(self._known(words)) == len(words)
        return self._known([key]) or (self._known(key.split()) if is_whole else [])

    def _known(self, keys: list[str]) -> list[int]:
        return [self._rows[id_] for key in keys if (id_ := word_id(key)) in self._rows]

    @cached_property
    def _rows(self) -> dict[int, int]:
        return {id_: row for row, id_ in enumerate(self.ids)}


def word_id(key: str) -> int:
    """Return the id under which a folded word's vector is stored, whatever its case."""
    return term_id(key.lower())


def forget_words(session: Session, first_report_id: int = 0) -> None:
    """Delete the word vectors, unless they were trained before that report came, and so hold none of its words."""
    fact = session.get(Fact, TRAINING)
    if fact and fact.value.get("last_report_id", first_report_id) < first_report_id:
        return
    session.exec(delete(WordVector))
    session.exec(delete(Fact).where(col(Fact.name) == TRAINING))
