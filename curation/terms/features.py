"""What the SVM knows of a term candidate."""

import re
import zlib
from collections.abc import Iterable

import numpy as np
from scipy import sparse

from curation.learning.features import Features
from curation.terms.candidates import STATISTICS, Occurrences
from curation.terms.precedents import Precedents
from curation.terms.termhood import commonness, termhood
from curation.text.corpus import numbered
from curation.text.passages import Floats, Integers

SPARSE_COLUMNS = 2**18


def describe(found: Occurrences, statistics: Floats, precedents: Precedents) -> Features:
    """One row a candidate, averaged over its occurrences."""
    prior = termhood(found, statistics)
    keys = found.spans[found.firsts].keys(found.corpus)
    shares = (1 / found.counts[found.owners]).astype(np.float32)
    dense = [0.5 * _measures(found, statistics, prior), 0.5 * precedents.describe(keys), *_vectors(found, shares)]
    return Features(np.hstack(dense, dtype=np.float32), _labels(found, shares) + _trigrams(found, shares), prior)


def _measures(found: Occurrences, statistics: Floats, prior: Floats) -> Floats:
    spans, general = found.spans, commonness(found.corpus)
    of = dict(zip(STATISTICS, statistics.T, strict=True))
    _, positions = spans.words()
    mean, head = found.mean(spans.total(general) / spans.sizes), found.mean(general[spans.ends - 1])
    rarest = found.mean(np.minimum.reduceat(general[positions], np.cumsum(spans.sizes) - spans.sizes))
    single = found.mean(spans.sizes == 1)
    columns = [
        *(of[name] for name in ("count", "reports", "earlier", "left_bound", "right_bound", "standalone", "cohesion")),
        of["word_rate"] - mean,
        of["head_rate"] - head,
        mean - 4,
        head - 4,
        rarest - 4,
        found.mean(general[spans.starts]) - 4,
    ]
    measures = np.column_stack([*columns, prior / 4])
    # A word alone and a phrase are judged by different standards.
    return np.hstack([measures, measures * single[:, None]])


def _vectors(found: Occurrences, shares: Floats) -> list[Floats]:
    """Vectors in context: the mean of the words, the first, the last, and both neighbours."""
    spans, owners = found.spans, found.owners
    inside, words = spans.words()
    needed = np.unique(np.concatenate([words, spans.starts - 1, spans.ends]))
    table = found.corpus.vectors(needed)
    table /= np.linalg.norm(table, axis=1, keepdims=True) + 1e-6

    def averaged(rows: Integers, positions: Integers, weights: Floats) -> Floats:
        shape = len(found.counts), len(needed)
        chosen = sparse.csr_array((weights, (rows, np.searchsorted(needed, positions))), shape, np.float32)
        vectors: Floats = chosen @ table
        return vectors

    return [
        averaged(owners[inside], words, (shares / spans.sizes)[inside].astype(np.float32)),
        *(averaged(owners, edge, shares) for edge in (spans.starts, spans.ends - 1)),
        *(averaged(owners, neighbour, 0.5 * shares) for neighbour in (spans.starts - 1, spans.ends)),
    ]


def _labels(found: Occurrences, shares: Floats) -> sparse.csr_array:
    """The POS pattern, and the word, tag and shape at each edge, inside and out."""
    corpus, spans = found.corpus, found.spans
    patterns, pattern_at = numbered(spans.patterns(corpus))
    words, tags = _hashed(corpus.keys)[corpus.form_at], _hashed(corpus.tags)[corpus.tag_at]
    shapes = _hashed(map(_shape, corpus.forms))[corpus.form_at]
    before, first, last, after = spans.starts - 1, spans.starts, spans.ends - 1, spans.ends
    single = spans.sizes == 1
    labels = [
        (1.0, _hashed(patterns)[pattern_at]),
        (0.5, spans.sizes),
        *((0.7, words[edge]) for edge in (first, last)),
        *((0.5, words[edge]) for edge in (before, after)),
        *((0.5, tags[edge] + single) for edge in (before, first, last, after)),
        (0.5, tags[before] * 31 + tags[first]),
        (0.5, tags[last] * 31 + tags[after]),
        (0.5, shapes[before] * 31 + shapes[first]),
        (0.5, shapes[last] * 31 + shapes[after]),
        (0.5, shapes[first] * 31 + shapes[last] + single),
    ]
    columns = np.concatenate([(label + 7919 * kind) % SPARSE_COLUMNS for kind, (_, label) in enumerate(labels)])
    weights = np.concatenate([weight * shares for weight, _ in labels])
    rows = np.tile(found.owners, len(labels))
    return sparse.csr_array((weights, (rows, columns)), (len(found.counts), SPARSE_COLUMNS))


def _trigrams(found: Occurrences, shares: Floats) -> sparse.csr_array:
    """Character 3-grams, scaled to unit length."""
    corpus = found.corpus
    grams = [[padded[i : i + 3] for i in range(len(padded) - 2)] for padded in (f" {key} " for key in corpus.keys)]
    forms = np.repeat(np.arange(len(grams)), [len(of_form) for of_form in grams])
    columns = _hashed(gram for of_form in grams for gram in of_form) % SPARSE_COLUMNS
    of_forms = sparse.csr_array((np.ones(len(forms), np.float32), (forms, columns)), (len(grams), SPARSE_COLUMNS))
    inside, words = found.spans.words()
    lengths = found.spans.total(corpus.by_position([len(of_form) for of_form in grams]))
    weights = (shares / np.sqrt(np.maximum(lengths, 1)))[inside].astype(np.float32)
    shape = len(found.counts), len(grams)
    return sparse.csr_array((weights, (found.owners[inside], corpus.form_at[words])), shape) @ of_forms


def _shape(form: str) -> str:
    classes = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form)
    return re.sub(r"(.)\1+", r"\1\1", classes)


def _hashed(texts: Iterable[str]) -> Integers:
    return np.array([zlib.crc32(text.encode()) for text in texts], np.int64)
