"""Filing reports under accepted topics."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import normalize
from sklearn.svm import LinearSVC

from curation.learning.svm import with_small_indices
from curation.text.passages import Floats, Integers
from curation.topics.documents import Documents

_COST = 0.3
_SHARPNESS = 3
_NEIGHBOURS = 3
_LEAST_FIT = 0.45
_ROWS_AT_ONCE = 1000


@dataclass(frozen=True, slots=True)
class Filing:
    topic_id: int
    confidence: float


def file_reports(documents: Documents, members: Mapping[int, int], wanted: set[int]) -> dict[int, Filing]:
    """Files the `wanted` reports, given the topic of each member. A report that fits no topic is left out."""
    if not members or not wanted:
        return {}
    known, new = documents.only(members), documents.only(wanted)
    topics, labels = np.unique([members[id_] for id_ in known.ids.tolist()], return_inverse=True)
    shares = _choose(known, labels, new) if len(topics) > 1 else np.ones((len(new), 1))
    best = shares.argmax(axis=1)
    centre = documents.vectors.mean(axis=0)
    fit = np.zeros(len(new))
    for label in np.unique(best):
        fit[best == label] = _fit(new.only(new.ids[best == label]), known.only(known.ids[labels == label]), centre)
    confidence = shares.max(axis=1) * np.minimum(fit, 1)
    return {
        int(new.ids[i]): Filing(int(topics[best[i]]), float(confidence[i])) for i in np.flatnonzero(fit >= _LEAST_FIT)
    }


def _choose(known: Documents, labels: Integers, new: Documents) -> Floats:
    """A linear SVM's shares of belief among the topics. It cannot say that none fits."""
    svm = LinearSVC(C=_COST, class_weight="balanced", dual=True, tol=0.01, random_state=0)
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        margins = svm.fit(_columns(known), labels).decision_function(_columns(new))
    shares: Floats = softmax(_SHARPNESS * (margins if margins.ndim > 1 else np.c_[-margins, margins]), axis=1)
    return shares


def _columns(documents: Documents) -> sparse.csr_array:
    return with_small_indices(sparse.hstack([documents.words, sparse.csr_array(documents.vectors)], format="csr"))


def _fit(new: Documents, members: Documents, centre: Floats) -> Floats:
    """How near each report is to a topic's members: 1 is as near as they are to each other, 0 is unrelated."""
    usual = float(np.median(_nearness(members, members, centre, skip=1)))
    return _nearness(new, members, centre, skip=0) / max(usual, 0.1)


def _nearness(documents: Documents, members: Documents, centre: Floats, skip: int) -> Floats:
    theirs, parts = normalize(members.vectors - centre).T, []
    for start in range(0, len(documents), _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        alike = (
            normalize(documents.vectors[rows] - centre) @ theirs + (documents.words[rows] @ members.words.T).toarray()
        )
        nearest = -np.sort(-alike, axis=1)[:, min(skip, len(members) - 1) :]
        parts.append(nearest[:, :_NEIGHBOURS].mean(axis=1))
    return np.concatenate(parts)
