"""From features to probabilities, and from probabilities to a recommendation."""

import io
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from curation.learning.features import Features
from curation.text.passages import Floats


@dataclass(frozen=True, slots=True)
class Scorer:
    """A linear SVM with its calibration folded in. Without weights, it is the statistical ranking."""

    weights: Floats | None = None
    prior_weight: float = 1.0
    intercept: float = 0.0

    def scores(self, features: Features) -> Floats:
        odds = self.prior_weight * features.prior + self.intercept
        return probabilities(odds if self.weights is None else odds + features @ self.weights)

    def pack(self) -> bytes | None:
        if self.weights is None:
            return None
        packed = io.BytesIO()
        np.savez_compressed(packed, weights=self.weights, calibration=[self.prior_weight, self.intercept])
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes | None) -> Self:
        if packed is None:
            return cls()
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return cls(arrays["weights"], *arrays["calibration"].tolist())


def probabilities(odds: Floats) -> Floats:
    scores: Floats = expit(odds.astype(float))
    return scores


def cutoff(scores: Floats, target_recall: float) -> float:
    """The score down to which one must read, to expect that share of the good candidates."""
    if not len(scores):
        return 0.5
    ranked = np.sort(scores)[::-1]
    return float(ranked[np.searchsorted(np.cumsum(ranked), target_recall * ranked.sum())])
