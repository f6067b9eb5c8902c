"""A trained classifier as plain arrays, and its input: a report's content lemmas and termbase concepts."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from io import BytesIO
from itertools import batched
from typing import Self

import numpy as np
from scipy import sparse
from scipy.special import expit
from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.termbase.synonyms import synonym_groups
from curation.text.corpus import Corpus, content_words
from curation.text.folding import fold, lemma
from curation.text.passages import Floats, Integers
from curation.text.stop_words import STOP_WORDS
from curation.text.stored import read_reports
from curation.text.weighting import weighted
from curation.topics.phrases import accepted_spans
from models.abbreviations import Meaning
from models.tables import Term
from models.vocabulary import Status

# How often a report has each term. Terms are hashed, so that a stored classifier holds no word of any report.
type Terms = Mapping[int, int]
_REPORTS_AT_ONCE = 1000
_hashed = lru_cache(maxsize=2**17)(term_id)


@dataclass(frozen=True, slots=True)
class Classifier:
    """A linear classifier on TF-IDF features.

    `weights` has a row for each term and a column for each category, in log odds. Without a `cutoff`, a report gets
    just one category.
    """

    categories: list[str]
    vocabulary: Integers
    idf: Floats
    weights: Floats
    intercepts: Floats
    cutoff: float | None

    def confidences(self, reports: Sequence[Terms]) -> Floats:
        """Return the probability of each category, with a row for each report."""
        columns = weighted(counted(reports, self.vocabulary), self.idf)
        found: Floats = expit(columns @ self.weights + self.intercepts)
        return found

    def given(self, confidences: Floats) -> list[int]:
        """Return the indices of one report's categories: the likeliest, and any other that reaches the cut-off."""
        order: list[int] = np.argsort(-confidences, kind="stable").tolist()
        return order[:1] + [at for at in order[1:] if self.cutoff is not None and confidences[at] >= self.cutoff]

    def pack(self) -> bytes:
        np.savez_compressed(packed := BytesIO(), self.vocabulary, self.idf, self.weights, self.intercepts)
        return packed.getvalue()

    @classmethod
    def unpack(cls, categories: list[str], packed: bytes, cutoff: float | None) -> Self:
        vocabulary, idf, weights, intercepts = np.load(BytesIO(packed), allow_pickle=False).values()
        return cls(categories, vocabulary, idf, weights, intercepts, cutoff)


def counted(reports: Sequence[Terms], vocabulary: Integers) -> sparse.csr_array:
    """Return the term counts, with a row for each report and a column for each term of the sorted `vocabulary`."""
    terms = np.fromiter((term for report in reports for term in report), np.int64)
    counts = np.fromiter((count for report in reports for count in report.values()), np.float32)
    rows = np.repeat(np.arange(len(reports)), [len(report) for report in reports])
    places = np.minimum(np.searchsorted(vocabulary, terms), len(vocabulary) - 1)
    known = vocabulary[places] == terms
    return sparse.csr_array((counts[known], (rows[known], places[known])), (len(reports), len(vocabulary)))


def read_concepts(session: Session) -> dict[str, str]:
    """Map each accepted term, abbreviation and long form to the longest name of its concept, all folded."""
    accepted = session.exec(select(Term.text).where(Term.status == Status.ACCEPTED))
    concepts = {key: key for key in map(_key, accepted)}
    # An abbreviation with several meanings keeps the last, which is the commonest.
    meanings = select(Meaning.short, Meaning.long).order_by(col(Meaning.count), col(Meaning.long_id))
    for short, long in session.exec(meanings):
        concepts |= dict.fromkeys([_key(short), _key(long)], _key(long))
    for group in synonym_groups(session):
        keys = sorted(map(_key, group))
        concepts |= dict.fromkeys(keys, max(keys, key=len))
    return concepts


def read_terms(session: Session, report_ids: Iterable[int], concepts: Mapping[str, str]) -> dict[int, Terms]:
    """Read the analysed reports with those ids, and return each one's term counts."""
    corpora = (read_reports(session, some, word_vectors=False) for some in batched(report_ids, _REPORTS_AT_ONCE))
    return {id_: terms for corpus in corpora for id_, terms in terms_of(corpus, concepts).items()}


def terms_of(corpus: Corpus, concepts: Mapping[str, str]) -> dict[int, Terms]:
    """Count each report's content lemmas and concepts, by their hashes.

    A concept counts as one term. Where it is abbreviated or has another name, its full name's words count too.
    """
    owners = np.array([passage.report_id for passage in corpus.passages], np.int64)
    terms: dict[int, Counter[int]] = {id_: Counter() for id_ in owners.tolist()}
    positions, lemmas = content_words(corpus)
    for id_, word in zip(owners[corpus.passage_at(positions)].tolist(), lemmas, strict=True):
        terms[id_][_hashed(word)] += 1
    spans = accepted_spans(corpus, concepts, np.zeros(len(corpus), np.bool_))
    keys = spans.joined(corpus.keys, corpus.form_at)
    implied = {key: _implied(key, concepts[key]) for key in set(keys)}
    for id_, key in zip(owners[corpus.passage_at(spans.starts)].tolist(), keys, strict=True):
        for term in implied[key]:
            terms[id_][term] += 1
    return dict(terms)


def _implied(key: str, concept: str) -> list[int]:
    """Return the hashed terms that a mention adds: its concept's other words, and the concept if it is a phrase."""
    words = [lemma(word) for word in concept.split() if word not in STOP_WORDS and word not in key.split()]
    return [_hashed(term) for term in [*words, *[concept] * (" " in concept)]]


def _key(text: str) -> str:
    return fold(text).lower()
