"""Sublinear TF-IDF, for every classifier of reports. Both functions take counts, with a row a text.

Recurrences weigh in a way of their own, since they look for a few rare words in common and learn no weights.
Keywords take BERTopic's c-TF-IDF, which compares topics and not reports.
"""

from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer

from curation.text.passages import Floats


def idf_of(counts: sparse.csr_array) -> Floats:
    """Return each column's inverse document frequency (IDF)."""
    found: Floats = TfidfTransformer().fit(counts).idf_
    return found


def weighted(counts: sparse.csr_array, idf: Floats) -> sparse.csr_array:
    """Return the counts as sublinear TF-IDF, in rows of unit length."""
    weighting = TfidfTransformer(sublinear_tf=True)
    weighting.idf_ = idf
    return sparse.csr_array(weighting.transform(counts))
