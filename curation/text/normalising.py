"""Normalising text for the models, while keeping offsets back into what was written."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from curation.text import spelling
from curation.text.capitals import truecase
from curation.text.languages import ENGLISH
from curation.text.passages import Integers, Words
from curation.text.rejoining import seams, with_plain_marks

type Edit = tuple[int, int, str]

_CONTRACTION = re.compile(
    r"(?i)\b(?=\w+')(?:([a-z]+)(n't)|(i|you|he|she|it|we|they|that|there|here|who|what|let|[a-z]+ould)('[a-z]{1,2}))\b"
)
_SPELLED_OUT = {"n't": "not", "'m": "am", "'re": "are", "'s": "is", "'ve": "have", "'ll": "will", "'d": "would"}
_IRREGULAR = {"can't": "can not", "won't": "will not", "shan't": "shall not", "ain't": "is not", "let's": "let us"}
# Not in a link, a file's name or a code.
_CORRECTABLE = re.compile(rf"(?<![\w@./=])[A-Za-z][a-z]{{{spelling.SHORTEST - 1},}}(?![\w@]|\.[a-z])")


@dataclass(frozen=True, slots=True)
class Normalised:
    """A normalised text. `starts` and `ends` say what each of its characters stands for in the original."""

    text: str
    starts: Integers
    ends: Integers

    def edited(self, edits: Iterable[Edit]) -> Self:
        """Return a copy with the edits made. Each is a start, an end and a replacement, from left to right."""
        texts, starts, ends, done = [], [], [], 0
        for start, end, new in edits:
            texts += [self.text[done:start], new]
            starts += [self.starts[done:start], np.full(len(new), self.starts[start])]
            ends += [self.ends[done:start], np.full(len(new), self.ends[end - 1])]
            done = end
        text = "".join(texts) + self.text[done:]
        return type(self)(
            text, np.concatenate([*starts, self.starts[done:]]), np.concatenate([*ends, self.ends[done:]])
        )

    def as_written(self, words: Words) -> Words:
        """Return the words with offsets into the original. Both halves of a contraction point at all of it."""
        starts, ends = np.array(words.starts, np.int64), np.array(words.ends, np.int64)
        written_ends = self.ends[ends - 1]
        written_starts = np.where(starts < ends, self.starts[starts], written_ends)
        return Words(words.forms, words.tags, written_starts.tolist(), written_ends.tolist())


def normalise(text: str, language: str = ENGLISH) -> Normalised:
    """Return the text with plain marks, and broken words and capitals mended: in English also contractions and typos.

    The result depends on this text alone, so that reports can be analysed apart and in any order.
    """
    offsets = np.arange(len(text))
    plain = Normalised(with_plain_marks(text), offsets, offsets + 1)
    whole = plain.edited((start, end, "") for start, end in seams(plain.text, language))
    if not whole.text.strip():
        # A passage must have a word, if only an invisible one.
        return plain
    quiet = Normalised(truecase(whole.text, language), whole.starts, whole.ends)
    return (
        quiet.edited(sorted([*_contractions(quiet.text), *_corrections(quiet.text)])) if language == ENGLISH else quiet
    )


def _contractions(text: str) -> Iterator[Edit]:
    for found in _CONTRACTION.finditer(text) if "'" in text else ():
        stem, ending = filter(None, found.groups())
        if irregular := _IRREGULAR.get(found[0].lower()):
            yield *found.span(), stem[0] + irregular[1:]
        elif full := _SPELLED_OUT.get(ending.lower()):
            yield *found.span(), f"{stem} {full}"


def _corrections(text: str) -> Iterator[Edit]:
    """Yield an edit for each misspelling that occurs only once. A spelling that the writer repeats is meant."""
    counts = Counter(word.lower() for word in _CORRECTABLE.findall(text))
    slips = {word for word, count in counts.items() if count == 1 and spelling.corrected(word) != word}
    for found in _CORRECTABLE.finditer(text) if slips else ():
        if (word := found[0].lower()) in slips and not text.startswith("'t", found.end()):
            yield *found.span(), found[0][0] + spelling.corrected(word)[1:]
