"""The order in which topic candidates are reviewed: first those that are likely to add most."""

import numpy as np

from curation.text.passages import Floats

_ORDERED = 300


def places(scores: Floats, covered: Floats, directions: Floats) -> Floats:
    """Each score times the share that is new, after the accepted topics and the candidates that go before it."""
    worth, waiting = np.zeros_like(scores), np.ones(len(scores), bool)
    for _ in range(min(_ORDERED, len(scores))):
        worth[waiting] = (scores * (1 - covered))[waiting]
        first = int(np.where(waiting, worth, -np.inf).argmax())
        waiting[first] = False
        covered = np.maximum(covered, np.minimum(directions @ directions[first], 1))
    return worth
