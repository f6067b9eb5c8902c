"""Each report's nearest neighbours in the whole history, updated a batch at a time."""

from typing import NamedTuple, Self

import numpy as np

from curation.recurrences.similarity import Space
from curation.text.passages import Floats, Integers

# How many each report keeps. The farther ones give the scale of chance, so `stands-out` needs more reports than this.
NEIGHBOURS = 16
NOBODY = -1
# How many similarities are held at once.
_BLOCK = 2**21
_CROWD = 10


class Neighbours(NamedTuple):
    """Each report's neighbours and its similarities to them, nearest first. `NOBODY` pads a short list."""

    rows: Integers
    similarities: Floats

    @classmethod
    def none(cls, size: int) -> Self:
        """Return empty lists for that many reports."""
        return cls(np.full((size, NEIGHBOURS), NOBODY), np.full((size, NEIGHBOURS), -np.inf, np.float32))

    def crowding(self) -> Floats:
        """Return each report's mean similarity to its neighbours, which is high for boilerplate.

        The nearest may be a true match, and is left out.
        """
        crowding: Floats = self.similarities[:, 1 : _CROWD + 1].clip(0).mean(axis=1)
        return crowding

    def discounts(self, asking: int) -> Floats:
        """Return what to subtract from each report's search score for being near to everything, as in CSLS.

        That is half its mean similarity to its nearest neighbours, not counting the row `asking`.
        """
        near, own = self.similarities[:, : _CROWD + 1].clip(0), self.rows[:, : _CROWD + 1] == asking
        own[:, -1] = ~own[:, :-1].any(axis=1)
        discounts: Floats = np.where(own, 0, near).sum(axis=1) / _CROWD / 2
        return discounts


def updated(known: Neighbours, space: Space, compared: Integers) -> Neighbours:
    """Return the neighbours after comparing the rows `compared` with all reports. They may enter any report's list."""
    rows, similarities = known.rows.copy(), known.similarities.copy()
    others = np.ones(space.size, bool)
    others[compared] = False
    step = max(_BLOCK // space.size, 1)
    for some in (compared[start : start + step] for start in range(0, len(compared), step)):
        block = space.to_reports(some)
        block[np.arange(len(some)), some] = -np.inf
        rows[some], similarities[some] = _nearest(np.broadcast_to(np.arange(space.size), block.shape), block)
        again = np.isin(rows, some)
        touched = np.flatnonzero(others & ((block.max(axis=0) > similarities[:, -1]) | again.any(axis=1)))
        rows[touched], similarities[touched] = _nearest(
            np.hstack([rows[touched], np.broadcast_to(some, (len(touched), len(some)))]),
            np.hstack([np.where(again[touched], -np.inf, similarities[touched]), block.T[touched]]),
        )
    return Neighbours(rows, similarities)


def outdated(histories: Integers, most: int) -> Integers:
    """Return up to `most` rows that are due to be compared again, the longest overdue first.

    A row is due once the history has doubled since it was last compared, as the IDFs have changed by then.
    """
    rows = np.flatnonzero(2 * histories <= len(histories))
    return rows[np.argsort(histories[rows], kind="stable")[:most]]


def _nearest(rows: Integers, similarities: Floats) -> Neighbours:
    """Keep the most similar candidates of each report, nearest first."""
    nearest, kept = Neighbours.none(len(rows)), min(NEIGHBOURS, similarities.shape[1])
    best = np.argpartition(similarities, -kept, axis=1)[:, -kept:]
    rows, similarities = np.take_along_axis(rows, best, 1), np.take_along_axis(similarities, best, 1)
    order = np.lexsort((rows, -similarities))
    nearest.similarities[:, :kept] = np.take_along_axis(similarities, order, 1)
    nearest.rows[:, :kept] = np.take_along_axis(rows, order, 1)
    nearest.rows[np.isinf(nearest.similarities)] = NOBODY
    return nearest
