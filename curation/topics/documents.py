"""Reports as topic modelling sees them."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize

from curation.terms.spans import BARRIERS, LONGEST_TERM, Spans
from curation.text.content_words import CONTENT, NOUNS, content_words
from curation.text.corpus import Corpus
from curation.text.passages import Floats, Integers, numbered, unpack_vectors
from curation.topics.boilerplate import boilerplate, without_drift

_COMPOUND_LENGTHS = (3, 4)


@dataclass(frozen=True, slots=True)
class Documents:
    """One row a report, in order of id: its unit vector, and its content words' lemmas by sublinear TF-IDF.

    Boilerplate is left out of both. `parts` has a row for each passage of the reports that have several.
    """

    ids: Integers
    vectors: Floats
    words: sparse.csr_array
    parts: "Documents | None" = None

    @classmethod
    def of(cls, corpus: Corpus) -> Self:
        ids, rows = _reports(corpus)
        shared, sizes = boilerplate(corpus, rows), np.diff(corpus.firsts)
        shares = (np.add.reduceat(shared, corpus.firsts[:-1]) / sizes).astype(np.float32)
        vectors = normalize(without_drift(unpack_vectors([passage.vector for passage in corpus.passages]), shares))
        lengths = np.array([passage.end - passage.start for passage in corpus.passages], np.float32)
        pooling = sparse.csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))
        pooled = normalize(pooling @ (vectors * (lengths * (1 - shares) + 1)[:, None]))

        positions, lemmas = content_words(corpus)
        own = ~shared[positions]
        columns = numbered(lemmas)[1][own]
        # A column more, so that there is one even if no report has a content word.
        shape = len(rows), columns.max(initial=0) + 2
        counts = sparse.csr_array(
            (np.ones(len(columns), np.float32), (corpus.passage_at(positions[own]), columns)), shape
        )
        recurring = (pooling @ counts > 0).sum(axis=0) >= min(2, len(ids))
        recurring[-1] = True
        counts = counts[:, np.flatnonzero(recurring)]
        weighting = TfidfTransformer(sublinear_tf=True).fit(pooling @ counts)
        several = np.flatnonzero(np.bincount(rows)[rows] > 1)
        parts = None
        if len(several):
            parts = cls(ids[rows[several]], vectors[several], sparse.csr_array(weighting.transform(counts[several])))
        return cls(ids, pooled, sparse.csr_array(weighting.transform(pooling @ counts)), parts)

    def __len__(self) -> int:
        return len(self.ids)

    def only(self, report_ids: Collection[int]) -> Self:
        rows = np.flatnonzero(np.isin(self.ids, list(report_ids)))
        parts = self.parts.only(report_ids) if self.parts else None
        return type(self)(self.ids[rows], self.vectors[rows], self.words[rows], parts)


@dataclass(frozen=True, slots=True)
class Phrases:
    """What can be a keyword in each report, by report id. `terms` are the accepted terms among them."""

    of_report: dict[int, list[str]]
    terms: set[str]


def find_phrases(corpus: Corpus, accepted: dict[str, str]) -> Phrases:
    """Accepted terms (given by key) whole, and outside them nouns, pairs and compounds. No boilerplate."""
    ids, rows = _reports(corpus)
    shared = boilerplate(corpus, rows)
    terms = accepted_spans(corpus, accepted, shared)
    free = corpus.by_position([len(form) > 1 and form[0].isalpha() for form in corpus.forms]) & ~shared
    free[terms.words()[1]] = False
    noun = free & corpus.has_tag(NOUNS)
    modifier = noun | free & corpus.has_tag({"JJ"})
    singles, pairs = np.flatnonzero(noun), np.flatnonzero(modifier[:-1] & noun[1:])
    first, end = np.flatnonzero(np.diff(np.r_[False, modifier, False])).reshape(-1, 2).T
    compound = np.isin(end - first, _COMPOUND_LENGTHS) & noun[end - 1]
    spans = Spans(
        np.r_[terms.starts, singles, pairs, first[compound]], np.r_[terms.ends, singles + 1, pairs + 2, end[compound]]
    )
    keys = spans.joined(corpus.keys, corpus.form_at)
    plain = [form if any(map(str.isupper, form[1:])) else form.lower() for form in corpus.forms]
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    for key, spelling in zip(keys, spans.joined(plain, corpus.form_at), strict=True):
        spellings[key][spelling] += 1
    shown = {key: accepted.get(key) or counts.most_common(1)[0][0] for key, counts in spellings.items()}
    of_report: dict[int, list[str]] = {id_: [] for id_ in ids.tolist()}
    for id_, key in zip(ids[rows[corpus.passage_at(spans.starts)]].tolist(), keys, strict=True):
        of_report[id_].append(shown[key])
    return Phrases(of_report, {accepted[key] for key in shown.keys() & accepted.keys()})


def accepted_spans(corpus: Corpus, accepted: Collection[str], shared: NDArray[np.bool_]) -> Spans:
    """The longest accepted term at each place, from left to right."""
    openings = {key.partition(" ")[0] for key in accepted}
    opens = corpus.by_position([key.partition(" ")[0] in openings for key in corpus.keys]) & ~corpus.has_tag(BARRIERS)
    keys, content = [corpus.keys[form] for form in corpus.form_at.tolist()], corpus.has_tag(CONTENT)
    starts, ends = [], [0]
    for start in np.flatnonzero(opens & ~shared).tolist():
        if start < ends[-1]:
            continue
        # The acronym IN must not make a term of every "in".
        for end in range(min(start + LONGEST_TERM, len(keys)), start + (not content[start]), -1):
            if " ".join(keys[start:end]) in accepted:
                starts.append(start)
                ends.append(end)
                break
    return Spans(np.array(starts, np.int64), np.array(ends[1:], np.int64))


def _reports(corpus: Corpus) -> tuple[Integers, Integers]:
    """The ids of the reports, and each passage's row among them."""
    return np.unique([passage.report_id for passage in corpus.passages], return_inverse=True)
