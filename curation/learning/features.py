"""Candidates as rows of numbers."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from curation.text.passages import Floats, Integers


@dataclass(frozen=True, slots=True)
class Features:
    """Dense and sparse columns side by side, and the statistical ranking's log odds."""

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
