"""Each report's nearest neighbours in the whole history, kept up to date a batch at a time."""

from typing import NamedTuple, Self

import numpy as np

from curation.recurrences.similarity import Space
from curation.text.passages import Floats, Integers

NEIGHBOURS = 16
NOBODY = -1
# How many similarities are held at once.
_BLOCK = 2**21
_CROWD = 10


class Neighbours(NamedTuple):
    """A row a report, with its neighbours' rows, nearest first. `NOBODY` fills a list that is short."""

    rows: Integers
    similarities: Floats

    @classmethod
    def none(cls, size: int) -> Self:
        return cls(np.full((size, NEIGHBOURS), NOBODY), np.full((size, NEIGHBOURS), -np.inf, np.float32))

    def crowding(self) -> Floats:
        """How alike each report is to many others, as boilerplate is. The nearest may be its twin, and is left out."""
        crowding: Floats = self.similarities[:, 1 : _CROWD + 1].clip(0).mean(axis=1)
        return crowding

    def discounts(self, asking: int) -> Floats:
        """For a search by that row: half of each report's mean similarity to its nearest others, as in CSLS."""
        near, own = self.similarities[:, : _CROWD + 1].clip(0), self.rows[:, : _CROWD + 1] == asking
        own[:, -1] = ~own[:, :-1].any(axis=1)
        discounts: Floats = np.where(own, 0, near).sum(axis=1) / _CROWD / 2
        return discounts


def updated(known: Neighbours, space: Space, compared: Integers) -> Neighbours:
    """Compares the reports in those rows with all, and lets them into the lists of the others."""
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
    """The rows last compared when there were under half as many reports, and other words were rare. Oldest first."""
    rows = np.flatnonzero(2 * histories <= len(histories))
    return rows[np.argsort(histories[rows], kind="stable")[:most]]


def _nearest(rows: Integers, similarities: Floats) -> Neighbours:
    nearest, kept = Neighbours.none(len(rows)), min(NEIGHBOURS, similarities.shape[1])
    best = np.argpartition(similarities, -kept, axis=1)[:, -kept:]
    rows, similarities = np.take_along_axis(rows, best, 1), np.take_along_axis(similarities, best, 1)
    order = np.lexsort((rows, -similarities))
    nearest.similarities[:, :kept] = np.take_along_axis(similarities, order, 1)
    nearest.rows[:, :kept] = np.take_along_axis(rows, order, 1)
    nearest.rows[np.isinf(nearest.similarities)] = NOBODY
    return nearest
