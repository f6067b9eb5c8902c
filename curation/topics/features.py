"""The features that describe a topic candidate to the SVM.

Those of its `Standing` are updated as other topics are decided, until it is decided itself.
"""

from collections import Counter
from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize

from curation.learning.scoring import Features
from curation.text.passages import Floats, Integers, pack_vector, unpack_vectors
from curation.topics.documents import Documents

# Tightness by meaning and by words, size, and then the standing: agreement, vote and rejected share.
_SCALES = np.array([4, 4, 0.5, 2, 1, 1], np.float32)
_PRIOR = np.array([24, 0, 0, 6, 6, -4], np.float32)
_USUAL_PRIOR = 15
_STANDING = slice(3, 6)
_SUBJECT_WEIGHT = 0.7
# Reports that are filed nowhere agree somewhat too: they may be a new subject.
_UNFILED = None, 0.3


class Standing(NamedTuple):
    """How a candidate's reports relate to the topics decided so far.

    `topic` is the one that they are most confidently filed under, `agreement` their mean confidence in it, and `vote`
    the share filed there. `rejected` is the share that was in a rejected candidate, and `covered` their mean confidence
    in any accepted topic.
    """

    topic: int | None
    agreement: float
    vote: float
    rejected: float
    covered: float
    size: int


def measure(rows: Integers, points: Floats, pool: Documents, centre: Floats) -> Floats:
    """Return a cluster's features: its tightness, its size, a default standing, and its direction from `centre`."""
    subject = normalize([pool.vectors[rows].mean(axis=0) - centre])[0]
    tightness = _mean_cosine(normalize(points)), _mean_cosine(pool.words[rows].toarray())
    return np.array([*tightness, np.log(len(rows)), _UNFILED[1], 1, 0, *subject], np.float32)


def standing(members: Sequence[int], best: Mapping[int, tuple[int, float]], rejected: Container[int]) -> Standing:
    """Return the standing of a candidate's members. `best` has each filed report's best topic and confidence."""
    filed = [best.get(report, _UNFILED) for report in members] or [_UNFILED]
    pulls = {topic: sum(c for t, c in filed if t == topic) / len(filed) for topic, _ in filed}
    topic = max(pulls, key=pulls.__getitem__)
    vote = Counter(topic for topic, _ in filed)[topic] / len(filed)
    share = sum(report in rejected for report in members) / len(filed)
    return Standing(topic, pulls[topic], vote, share, sum(pulls.values()) - pulls.get(None, 0), len(members))


def with_standing(packed: bytes, now: Standing) -> bytes:
    """Return the packed features with their standing replaced."""
    (values,) = unpack_vectors([packed])
    values[_STANDING] = now.agreement, now.vote, now.rejected
    return pack_vector(values)


def describe(packed: list[bytes]) -> Features:
    """Return the SVM's features and prior log odds, from the candidates' packed features."""
    measures = unpack_vectors(packed)[:, : len(_SCALES)]
    dense = np.hstack([measures * _SCALES, _SUBJECT_WEIGHT * subjects(packed)])
    return Features(dense, sparse.csr_array((len(dense), 0), dtype=np.float32), measures @ _PRIOR - _USUAL_PRIOR)


def subjects(packed: list[bytes]) -> Floats:
    """Return each candidate's subject: the unit vector from the mean of all reports to the mean of its own."""
    return unpack_vectors(packed)[:, len(_SCALES) :]


def _mean_cosine(unit_vectors: Floats) -> float:
    count, total = len(unit_vectors), unit_vectors.sum(axis=0)
    return float(total @ total - np.square(unit_vectors).sum()) / (count * (count - 1))
