"""The order in which topic candidates are reviewed: first those that are likely to add most."""

from collections.abc import Set

import numpy as np

from curation.learning.svm import Doubles
from curation.text.passages import Floats
from curation.topics.documents import Documents
from curation.topics.likeness import neighbours

_ORDERED = 300
_NEIGHBOURS = 10
# Up to the first, a candidate is no newer than chance makes some. From the second, it is surely new.
_NEWNESS = 0.15, 0.45


def newness(documents: Documents, batch: Set[int]) -> dict[int, float]:
    """How far each of a batch's reports is like others of the batch, rather than earlier ones: 0 as by chance, to 1."""
    new = documents.only(batch)
    if not len(documents) - len(new) >= _NEIGHBOURS or not len(new):
        return {}
    in_batch = np.isin(documents.ids, new.ids)
    shares = in_batch[neighbours(new, documents, _NEIGHBOURS)[0]].mean(axis=1)
    return dict(zip(new.ids.tolist(), ((shares - in_batch.mean()) / (1 - in_batch.mean())).tolist(), strict=True))


def emergence(of_members: list[float]) -> float:
    """How sure it is, from 0 to 1, that a candidate's subject came with its batch."""
    return float(np.interp(np.mean(of_members), _NEWNESS, (0, 1)))


def places(scores: Doubles, covered: Doubles, directions: Floats) -> Doubles:
    """Each score times the share that is new, after the accepted topics and the candidates that go before it."""
    worth, waiting = np.zeros_like(scores), np.ones(len(scores), bool)
    for _ in range(min(_ORDERED, len(scores))):
        worth[waiting] = (scores * (1 - covered))[waiting]
        first = int(np.where(waiting, worth, -np.inf).argmax())
        waiting[first] = False
        covered = np.maximum(covered, np.minimum(directions @ directions[first], 1))
    return worth
