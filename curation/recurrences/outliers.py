"""Reports that are far nearer to each other than chance makes a report's nearest neighbours.

Chance similarities have a tail that falls off exponentially. The gap after the i-th nearest, times i, is then
exponential with one scale for every i (Renyi, 1953), so the far gaps give the scale by which the first is tested.
"""

import numpy as np
from scipy.special import gammainccinv

from curation.recurrences.neighbours import NEIGHBOURS, Neighbours
from curation.text.passages import Floats

SIGNIFICANCE = 0.05
_MOST_ACCOUNTS = 4
_FAR_RANKS = np.arange(2, 11)


def outlying_circles(neighbours: Neighbours, priors: Floats, significance: float = SIGNIFICANCE) -> list[list[int]]:
    """Rows that are all each other's nearest, with gaps behind them that Fisher's method finds significant.

    Each p-value is divided by its report's prior, over the mean prior (Genovese, Roeder and Wasserman, 2006).
    With too few reports to tell what chance does, there are no circles.
    """
    if len(neighbours.rows) <= NEIGHBOURS:
        return []
    # A report that is near to everything must not be everything's nearest (CSLS: Conneau and others, 2018).
    adjusted = neighbours.similarities.clip(-1) - neighbours.crowding()[neighbours.rows] / 2
    order = np.argsort(-adjusted, axis=1, kind="stable")
    rows, gaps = np.take_along_axis(neighbours.rows, order, 1), -np.diff(np.take_along_axis(adjusted, order, 1))
    scale = (gaps[:, _FAR_RANKS - 1] * _FAR_RANKS).mean()
    surprises = gaps / max(scale, 1e-6) + np.log(priors / priors.mean())[:, None]
    circles = []
    for size in range(2, _MOST_ACCOUNTS + 1):
        members = np.sort(np.column_stack([np.arange(len(rows)), rows[:, : size - 1]]))
        closed = (members[members] == members[:, None]).all(axis=(1, 2)) & (members[:, 0] == np.arange(len(rows)))
        # A wider circle's gaps are not multiplied by their rank, since a few reports are often alike by subject.
        significant = surprises[members, size - 2].sum(axis=1) > gammainccinv(size, significance)
        circles += members[closed & significant].tolist()
    return circles
