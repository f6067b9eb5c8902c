"""A trained classifier, as plain arrays."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from io import BytesIO
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from curation.text.passages import Floats, Integers
from curation.text.weighting import weighted

# How often a report has each term. Terms are hashed, so that a stored classifier holds no word of any report.
type Terms = Mapping[int, int]


@dataclass(frozen=True, slots=True)
class Classifier:
    """`weights` has a row a term and a column a category, in log odds. Without a `cutoff`, a report gets just one."""

    categories: list[str]
    vocabulary: Integers
    rarity: Floats
    weights: Floats
    intercepts: Floats
    cutoff: float | None

    def confidences(self, reports: Sequence[Terms]) -> Floats:
        columns = weighted(counted(reports, self.vocabulary), self.rarity)
        found: Floats = expit(columns @ self.weights + self.intercepts)
        return found

    def given(self, confidences: Floats) -> list[int]:
        """Of one report's categories the likeliest, and any other that reaches the cut-off."""
        order: list[int] = np.argsort(-confidences, kind="stable").tolist()
        return order[:1] + [at for at in order[1:] if self.cutoff is not None and confidences[at] >= self.cutoff]

    def pack(self) -> bytes:
        np.savez_compressed(packed := BytesIO(), self.vocabulary, self.rarity, self.weights, self.intercepts)
        return packed.getvalue()

    @classmethod
    def unpack(cls, categories: list[str], packed: bytes, cutoff: float | None) -> Self:
        vocabulary, rarity, weights, intercepts = np.load(BytesIO(packed), allow_pickle=False).values()
        return cls(categories, vocabulary, rarity, weights, intercepts, cutoff)


def counted(reports: Sequence[Terms], vocabulary: Integers) -> sparse.csr_array:
    """A row a report, and a column for each of the `vocabulary`, which is sorted."""
    terms = np.fromiter((term for report in reports for term in report), np.int64)
    counts = np.fromiter((count for report in reports for count in report.values()), np.float32)
    rows = np.repeat(np.arange(len(reports)), [len(report) for report in reports])
    places = np.minimum(np.searchsorted(vocabulary, terms), len(vocabulary) - 1)
    known = vocabulary[places] == terms
    return sparse.csr_array((counts[known], (rows[known], places[known])), (len(reports), len(vocabulary)))
