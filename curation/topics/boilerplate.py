"""Finding boilerplate: wording that many reports share, which says nothing about any of them."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray

from curation.terms.spans import Spans
from curation.text.corpus import Corpus
from curation.text.passages import Floats

# A run of `_RUN` words is boilerplate if `_SHARE` of its language's reports have it, and at least `_FEWEST_REPORTS`.
_RUN = 8
_SHARE = 0.25
_FEWEST_REPORTS = 10


def boilerplate(corpus: Corpus, usual: NDArray[np.bool_] | None = None) -> NDArray[np.bool_]:
    """Return a mask of the word positions that lie in a run of boilerplate, going by the `usual` reports or by all."""
    ids, rows = corpus.reports
    usual = np.ones(len(ids), bool) if usual is None else usual
    marked, starts = np.zeros(len(corpus), bool), len(corpus) - _RUN + 1
    language = {passage.report_id: passage.language for passage in corpus.passages}
    sizes = Counter(language[id_] for id_ in ids[usual].tolist())
    needed = {code: max(_FEWEST_REPORTS, _SHARE * size) for code, size in sizes.items() if size >= _FEWEST_REPORTS}
    if starts < (fewest := min(needed.values(), default=np.inf)):
        return marked
    runs = Spans(np.arange(starts), np.arange(starts) + _RUN).hashes(corpus.form_at)
    distinct, counts = np.unique(runs, return_counts=True)
    for run in distinct[counts >= fewest]:
        places = np.flatnonzero(runs == run)
        having = np.unique(rows[np.minimum(corpus.passage_at(places), len(rows) - 1)])
        if usual[having].sum() >= needed.get(language[ids[having[0]]], np.inf):
            marked[places[:, None] + np.arange(_RUN)] = True
    return marked


def without_drift(vectors: Floats, shares: Floats, usual: NDArray[np.bool_] | slice = slice(None)) -> Floats:
    """Return the embeddings with the effect of boilerplate regressed out, given its share of each text.

    The effect is measured on the `usual` texts.
    """
    if not np.ptp(shares[usual]):
        return vectors
    # The embedding does not move evenly with the share: boilerplate's being there at all counts too.
    causes = np.column_stack([shares, shares > 0]).astype(np.float32)
    causes -= causes[usual].mean(axis=0)
    cleaned: Floats = vectors - causes @ np.linalg.lstsq(causes[usual], vectors[usual], rcond=1e-3)[0]
    return cleaned
