"""Filing reports under labels, from examples."""

import warnings
from collections.abc import Collection, Hashable, Mapping
from typing import Generic, TypeVar

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.svm import LinearSVC

from curation.learning.svm import with_small_indices
from curation.text.passages import Floats
from curation.topics.documents import Documents

Label = TypeVar("Label", bound=Hashable)


class Classifier(Generic[Label]):
    """A linear SVM for each label. `examples` has the labels of some of the documents, by id; it may not be empty."""

    def __init__(self, documents: Documents, examples: Mapping[int, Collection[Label]]) -> None:
        known = documents.only(examples)
        self.labels = sorted({label for labels in examples.values() for label in labels}, key=str)
        truth = np.array([[label in examples[id_] for label in self.labels] for id_ in known.ids.tolist()])
        self._svms = []
        for column in truth.T:
            svm = LinearSVC(C=0.3, class_weight="balanced", dual=True, tol=0.01, random_state=0)
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                self._svms.append(None if column.all() else svm.fit(_columns(known), column))

    def confidences(self, documents: Documents) -> Floats:
        """A row a document and a column a label, from 0 to 1. A row need not add up to 1."""
        columns = _columns(documents)
        margins = [svm.decision_function(columns) if svm else np.ones(len(documents)) for svm in self._svms]
        shares: Floats = softmax(3 * np.column_stack(margins), axis=1)
        return shares

    def predict(self, documents: Documents) -> dict[int, list[tuple[Label, float]]]:
        """Each document's labels with their confidences, best first. One that fits none has an empty list."""
        return {
            id_: [(self.labels[at], float(row[at])) for at in np.argsort(-row, kind="stable") if row[at] >= 0.3]
            for id_, row in zip(documents.ids.tolist(), self.confidences(documents), strict=True)
        }


def _columns(documents: Documents) -> sparse.csr_array:
    return with_small_indices(sparse.hstack([documents.words, sparse.csr_array(documents.vectors)], format="csr"))
