"""Turning candidates' features into probabilities, and those into a cutoff for recommending."""

import io
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit

from curation.text.passages import Floats, Integers

# The share of the allowed misses that is kept for calibration's errors, and for terms that never were candidates.
_SAFETY = 0.2
# Few decisions show few kinds of term, and the other kinds score too low. So log odds are raised by this much at first,
# and by ever less after that many decisions.
_EARLY_SHIFT, _EARLY_DECISIONS = 0.6, 100
# The queue's best were picked from thousands for their scores, so these promise more than they keep.
_TOP_SLOPE = 0.7


@dataclass(frozen=True, slots=True)
class Scorer:
    """A linear SVM with its calibration folded in. Without weights, it is the statistical ranking.

    `centre` is the mean of the decided examples, which explanations measure from. Log odds above 0 are multiplied by
    `top_slope`, which changes no order.
    """

    weights: Floats | None = None
    centre: Floats | None = None
    prior_weight: float = 1.0
    intercept: float = 0.0
    top_slope: float = 1.0

    def scores(self, features: Features) -> Floats:
        """Return each candidate's probability of being accepted."""
        odds = self.prior_weight * features.prior + self.intercept
        odds = odds if self.weights is None else odds + features @ self.weights
        return probabilities(np.where(odds > 0, self.top_slope * odds, odds))

    def for_the_queue(self, decisions: int) -> Self:
        """Correct a calibration that was made on this many decided terms for the queue, whose scores are a forecast."""
        shift = _EARLY_SHIFT * min(_EARLY_DECISIONS / decisions, 1)
        return replace(self, intercept=self.intercept + shift, top_slope=_TOP_SLOPE)

    def pack(self) -> bytes | None:
        """Return the scorer as bytes to store, or None if it has no weights."""
        if self.weights is None or self.centre is None:
            return None
        packed, calibration = io.BytesIO(), [self.prior_weight, self.intercept, self.top_slope]
        np.savez_compressed(packed, weights=self.weights, centre=self.centre, calibration=calibration)
        return packed.getvalue()

    @classmethod
    def unpack(cls, packed: bytes | None) -> Self:
        """Return the scorer that `pack` stored. None gives the statistical ranking."""
        if packed is None:
            return cls()
        with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
            return cls(arrays["weights"], arrays["centre"], *arrays["calibration"].tolist())


def probabilities(odds: Floats) -> Floats:
    """Turn log odds into probabilities, in double precision."""
    scores: Floats = expit(odds.astype(float))
    return scores


def cutoff(scores: Floats, target_recall: float, found: int = 0) -> float:
    """Return the score down to which one must read to reach the target recall, with a margin for safety.

    Those already `found` count towards it, so that in the end nothing more is recommended.
    """
    if not len(scores):
        return 0.5
    ranked = np.sort(scores)[::-1]
    share = target_recall + _SAFETY * (1 - target_recall)
    needed = share * (ranked.sum() + found) - found
    return float(ranked[np.searchsorted(np.cumsum(ranked), needed)]) if needed > 0 else 1.0


@dataclass(frozen=True, slots=True)
class Features:
    """Candidates' features, a row each: dense and sparse columns, and the statistical ranking's log odds (`prior`)."""

    dense: Floats
    sparse: sparse.csr_array
    prior: Floats

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.dense[rows], self.sparse[rows], self.prior[rows])

    def __matmul__(self, weights: Floats) -> Floats:
        width = self.dense.shape[1]
        product: Floats = self.dense @ weights[:width] + self.sparse @ weights[width:]
        return product

    @classmethod
    def stack(cls, parts: list[Self]) -> Self:
        return cls(
            np.concatenate([part.dense for part in parts]),
            sparse.vstack([part.sparse for part in parts], format="csr"),
            np.concatenate([part.prior for part in parts]),
        )
