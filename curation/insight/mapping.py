"""Drawing a two-dimensional map of the reports."""

import numpy as np
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE
from sklearn.preprocessing import minmax_scale
from sqlmodel import Session
from threadpoolctl import threadpool_limits

from curation.errors import InputError
from curation.insight.findings import Point
from curation.reports.batches import report_names
from curation.text.passages import Floats
from curation.text.stored import read_reports
from curation.topics.documents import Documents
from curation.topics.listing import spread
from curation.topics.scope import Scope, analysed_reports

_MOST_POINTS, _FEWEST_POINTS = 2000, 4
_DIMENSIONS, _NEIGHBOURS = 50, 30


def report_map(session: Session, scope: Scope) -> list[Point]:
    """Return map points for an even sample of the reports. A report gets the topic that it is most typical of."""
    if len(ids := spread(analysed_reports(session), _MOST_POINTS)) < _FEWEST_POINTS:
        raise InputError(f"A map takes {_FEWEST_POINTS} reports, and there are {len(ids)}.")
    names = report_names(session, ids)
    ranked = [(at / len(t.reports), id_, t) for t in scope.topics for at, id_ in enumerate(t.reports) if id_ in names]
    home = {id_: (topic.id, topic.name) for _, id_, topic in sorted(ranked, key=lambda one: -one[0])}
    places = flatten(Documents.of(read_reports(session, ids, word_vectors=False)).vectors).round(4).tolist()
    return [Point(names[id_], x, y, *home.get(id_, (None, None))) for id_, (x, y) in zip(ids, places, strict=True)]


def flatten(vectors: Floats) -> Floats:
    """Project vectors onto the unit square by t-SNE.

    BERTopic's own plot uses UMAP, which compiles for most of a minute in each process.
    """
    if np.allclose(vectors, vectors[0]):
        return np.full((len(vectors), 2), 0.5, np.float32)
    # Threads would add up the gradient in a different order each time.
    with threadpool_limits(1):
        reduced = PCA(min(_DIMENSIONS, *vectors.shape), random_state=0).fit_transform(vectors)
        tsne = TSNE(perplexity=min(_NEIGHBOURS, (len(vectors) - 1) / 3), max_iter=500, random_state=0)
        places: Floats = minmax_scale(tsne.fit_transform(reduced).astype(np.float64))
    return places
