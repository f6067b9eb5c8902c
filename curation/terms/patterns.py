"""Learning from decisions which POS patterns terms have, and dropping unlikely candidates by them."""

from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from numpy.typing import NDArray

from curation.terms.candidates import Occurrences
from curation.terms.spans import LINKING
from curation.text.passages import Floats

# This many rejections in the window, with no acceptance, close a POS pattern.
REJECTIONS_TO_CLOSE = 50
# A batch keeps this many of its best long shots (see `worth_offering`), those with closed patterns last.
MOST_LONG_SHOTS = 10_000


def learn_patterns(decided: Iterable[tuple[str, bool]]) -> dict[str, bool]:
    """Return which POS patterns are open (True) or closed (False), given each decision's pattern and verdict.

    One accepted term opens a pattern. Only many rejections, and no acceptance, close one. The rest are left out.
    """
    counts = Counter(decided)
    closed = {pattern: False for (pattern, _), count in counts.items() if count >= REJECTIONS_TO_CLOSE}
    return closed | {pattern: True for pattern, accepted in counts if accepted}


def worth_offering(found: Occurrences, prior: Floats, patterns: Mapping[str, bool]) -> NDArray[np.bool_]:
    """Return a mask of the candidates to keep: all but a large batch's worst long shots.

    A long shot occurs once, and has a closed pattern or, like "valve in the room", a linking word and no open one.
    """
    spans, once = found.spans[found.firsts], found.counts == 1
    distinct, pattern_at = found.patterns
    states = (np.array([patterns.get(pattern) is wanted for pattern in distinct]) for wanted in (True, False))
    opened, closed = (state[pattern_at[found.firsts]] for state in states)
    offered = np.ones(len(once), bool)
    linked = spans.total(found.corpus.has_tag(LINKING)) > 0
    long_shots = np.flatnonzero(once & (closed | (linked & ~opened)))
    offered[long_shots[np.lexsort((-prior[long_shots], closed[long_shots]))[MOST_LONG_SHOTS:]]] = False
    return offered
