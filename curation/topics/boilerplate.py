"""Finding boilerplate: wording that many reports share, which says nothing about any of them."""

import numpy as np
from numpy.typing import NDArray

from curation.terms.spans import Spans
from curation.text.corpus import Corpus
from curation.text.passages import Floats

# A run of `_RUN` words is boilerplate if `_SHARE` of the reports have it, and at least `_FEWEST_REPORTS`.
_RUN = 8
_SHARE = 0.25
_FEWEST_REPORTS = 10


def boilerplate(corpus: Corpus) -> NDArray[np.bool_]:
    """Return a mask of the word positions that lie in a run of boilerplate."""
    ids, rows = corpus.reports
    marked, starts = np.zeros(len(corpus), bool), len(corpus) - _RUN + 1
    needed = max(_FEWEST_REPORTS, _SHARE * len(ids))
    if starts < needed:
        return marked
    runs = Spans(np.arange(starts), np.arange(starts) + _RUN).hashes(corpus.form_at)
    distinct, counts = np.unique(runs, return_counts=True)
    for run in distinct[counts >= needed]:
        places = np.flatnonzero(runs == run)
        if len(np.unique(rows[np.minimum(corpus.passage_at(places), len(rows) - 1)])) >= needed:
            marked[places[:, None] + np.arange(_RUN)] = True
    return marked


def without_drift(vectors: Floats, shares: Floats) -> Floats:
    """Return the embeddings with the effect of boilerplate regressed out, given its share of each text."""
    spread = shares - shares.mean()
    if not spread.any():
        return vectors
    # The embedding does not move evenly with the share: boilerplate's being there at all counts too.
    causes = np.column_stack([shares, shares > 0]).astype(np.float32)
    causes -= causes.mean(axis=0)
    cleaned: Floats = vectors - causes @ np.linalg.lstsq(causes, vectors, rcond=1e-3)[0]
    return cleaned
