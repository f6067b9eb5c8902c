"""POS patterns, learned from decisions."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from curation.terms.candidates import Occurrences
from curation.terms.spans import LINKING
from curation.text.passages import Floats

REJECTIONS_TO_CLOSE = 50
MOST_LONG_SHOTS = 10_000


def learn_patterns(decided: Iterable[tuple[str, bool]]) -> dict[str, bool]:
    """One accepted term opens a pattern. Only many rejections, and no acceptance, close one."""
    counts = Counter(decided)
    closed = {pattern: False for (pattern, _), count in counts.items() if count >= REJECTIONS_TO_CLOSE}
    return closed | {pattern: True for pattern, accepted in counts if accepted}


def worth_offering(found: Occurrences, prior: Floats, patterns: Mapping[str, bool]) -> NDArray[np.bool_]:
    """A candidate that recurs is always offered. One that occurs once is, unless its pattern is closed.

    Half of all spans are long shots: once-only runs such as "valve in the room". A large batch keeps the best.
    """
    spans, once = found.spans[found.firsts], found.counts == 1
    known = [patterns.get(pattern) for pattern in spans.patterns(found.corpus)]
    opened, closed = (np.array([state is wanted for state in known], bool) for wanted in (True, False))
    offered: NDArray[np.bool_] = ~(once & closed)
    linked = spans.total(found.corpus.has_tag(LINKING)) > 0
    long_shots = np.flatnonzero(offered & once & linked & ~opened)
    offered[long_shots[np.argsort(-prior[long_shots], kind="stable")[MOST_LONG_SHOTS:]]] = False
    return offered
