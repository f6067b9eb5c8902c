"""Splitting reports into passages, and packing a passage's words and vectors for storage.

Reports are analysed and stored in passages so that no step grows with the length of one report.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float32]
type Integers = NDArray[np.int64]

LONGEST_PASSAGE = 4000
BLANK_LINE = re.compile(r"\n\s*\n")
# From the best place to cut to the worst: a paragraph's end, a sentence's, a line's, a clause's, a word's.
_CUTS = [re.compile(rf"(?s).*{end}") for end in (r"\n\s*\n", r"[.!?]\s", r"\n", r"[,;:]\s", r"\s")]

# The dimensions of the second encoder's word vectors, as they are stored.
SECOND_WIDTH = 384
BREAK = "BREAK"
# The tag of the words that a workspace's settings stop.
STOP = "STOP"
# A word as it is stored. `gap` is the distance from the end of the word before it.
STORED_WORD = np.dtype([("form", "<u2"), ("tag", "u1"), ("gap", "<i2"), ("size", "<i2")])
# The four levels that lose least of a normal distribution, and the borders between them (Max, 1960).
_LEVELS = np.array([-1.510, -0.4528, 0.4528, 1.510], np.float32)
_BORDERS = (_LEVELS[1:] + _LEVELS[:-1]) / 2
_SHIFTS = np.array([0, 2, 4, 6], np.uint8)
_LEVELS_OF_BYTE = _LEVELS[(np.arange(256)[:, None] >> _SHIFTS) & 3]


def split(text: str) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each passage that is not blank."""
    start = 0
    while start < len(text):
        end = min(start + LONGEST_PASSAGE, len(text))
        if end < len(text):
            cuts = (cut.match(text, start + LONGEST_PASSAGE // 2, end) for cut in _CUTS)
            end = next((cut.end() for cut in cuts if cut), end)
        if not text[start:end].isspace():
            yield start, end
        start = end


@dataclass(frozen=True, slots=True)
class Words:
    """A passage's words and marks: their normalised forms, Penn Treebank tags and offsets into the passage."""

    forms: list[str]
    tags: list[str]
    starts: list[int]
    ends: list[int]

    def pack(self) -> bytes:
        """Return the distinct forms, the distinct tags and a `STORED_WORD` for each word, compressed.

        Spaces and tabs are the separators, so no form may have one.
        """
        words = np.empty(len(self.forms), STORED_WORD)
        (forms, words["form"]), (tags, words["tag"]) = numbered(self.forms), numbered(self.tags)
        words["gap"], words["size"] = (
            np.subtract(self.starts, [0, *self.ends][:-1]),
            np.subtract(self.ends, self.starts),
        )
        return zlib.compress(f"{' '.join(forms)}\t{' '.join(tags)}\t".encode() + words.tobytes())


def unpack_words(packed: bytes) -> list[bytes]:
    """Return the three parts that `Words.pack` stored, as bytes: forms, tags and word records."""
    return zlib.decompress(packed).split(b"\t", 2)


def numbered(values: Sequence[str]) -> tuple[list[str], Integers]:
    """Return the distinct values in order of appearance, and each value's index among them."""
    numbers = dict(zip(dict.fromkeys(values), count()))
    return list(numbers), np.fromiter(map(numbers.__getitem__, values), np.int64, len(values))


def pack_vector(vector: Floats) -> bytes:
    """Return the vector as bytes, at half precision."""
    return vector.astype("<f2").tobytes()


def unpack_vectors(packed: list[bytes]) -> Floats:
    """Return packed vectors of one length as the rows of a matrix."""
    return np.frombuffer(b"".join(packed), "<f2").reshape(len(packed), -1).astype(np.float32)


def pack_word_vectors(vectors: Floats) -> bytes:
    """Quantise a passage's word vectors to a sixteenth of their size.

    The bytes hold each dimension's mean and standard deviation in the passage, and then two bits a value.
    """
    vectors = np.pad(vectors, ((0, 0), (0, -vectors.shape[1] % 4)))
    mean, spread = vectors.mean(axis=0), vectors.std(axis=0) + 1e-6
    levels = np.asarray(sum((vectors >= mean + border * spread).view(np.uint8) for border in _BORDERS))
    codes = sum(levels[:, at::4] << shift for at, shift in enumerate(_SHIFTS))
    return pack_vector(np.stack([mean, spread])) + np.asarray(codes, np.uint8).tobytes()


def without_word_vectors(packed: bytes, dropped: Sequence[bool]) -> bytes:
    """Return a passage's packed word vectors with those of the flagged words blanked."""
    width = len(packed) // (16 + len(dropped))
    codes = np.frombuffer(packed, np.uint8, offset=16 * width).reshape(len(dropped), width).copy()
    codes[np.array(dropped)] = sum(1 << shift for shift in _SHIFTS)
    return packed[: 16 * width] + codes.tobytes()


def unpack_word_vectors(packed: bytes, words: int, wanted: Integers) -> Floats:
    """Return the `wanted` rows of a passage's packed word vectors. `words` is how many words it has."""
    width = len(packed) // (16 + words)
    mean, spread = np.frombuffer(packed, "<f2", count=8 * width).reshape(2, -1).astype(np.float32)
    codes = np.frombuffer(packed, np.uint8, offset=16 * width).reshape(words, width)[wanted]
    vectors: Floats = _LEVELS_OF_BYTE.take(codes, axis=0).reshape(len(wanted), -1)
    vectors *= spread
    vectors += mean
    return vectors
