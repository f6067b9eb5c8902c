"""What the SVM knows of a topic candidate. It is measured once, when the candidate is proposed."""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from curation.learning.features import Features
from curation.text.passages import Floats, Integers, unpack_vectors
from curation.topics.documents import Documents
from curation.topics.filing import Filing


def measure(rows: Integers, points: Floats, pool: Documents, filings: Mapping[int, Filing]) -> Floats:
    """How tight the cluster is, how far its reports agree on an accepted topic, its size, and what it is about."""
    filed = Counter(filings[id_].topic_id for id_ in pool.ids[rows].tolist() if id_ in filings)
    # Reports that are filed nowhere do not disagree: they may be a new subject.
    agreement = 1 - (filed.total() - max(filed.values(), default=0)) / len(rows)
    subject = normalize([pool.vectors[rows].mean(axis=0) - pool.vectors.mean(axis=0)])[0]
    tightness = _mean_cosine(normalize(points)), _mean_cosine(pool.words[rows].toarray())
    return np.array([*(4 * t for t in tightness), 2 * agreement, np.log(len(rows)) / 2, *subject], np.float32)


def describe(packed: list[bytes]) -> Features:
    dense = unpack_vectors(packed)
    tightness, _, agreement = dense[:, :3].T
    return Features(dense, sparse.csr_array((len(dense), 0), dtype=np.float32), 2 * (tightness + agreement) - 7)


def _mean_cosine(unit_vectors: Floats) -> float:
    count, total = len(unit_vectors), unit_vectors.sum(axis=0)
    return float(total @ total - np.square(unit_vectors).sum()) / (count * (count - 1))
