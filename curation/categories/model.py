"""A trained classifier as plain arrays, and its input: a report's content lemmas and termbase concepts."""

import logging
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
from curation.text.languages import ENGLISH, language_name
from curation.text.passages import Floats, Integers
from curation.text.stop_words import stop_words
from curation.text.stored import read_reports
from curation.text.weighting import weighted
from curation.topics.phrases import accepted_spans, accepted_terms
from models.abbreviations import Meaning
from models.bulk import select_in
from models.tables import Report

# How often a report has each term. Terms are hashed, so that a stored classifier holds no word of any report.
type Terms = Mapping[int, int]
_REPORTS_AT_ONCE = 1000
_hashed = lru_cache(maxsize=2**17)(term_id)


@dataclass(frozen=True, slots=True)
class Classifier:
    """A linear classifier on TF-IDF features.

    `weights` has a row for each term and a column for each category, in log odds. Without a `cutoff`, a report gets
    just one category. It reads only the `languages` of its examples, or any if version 0.1.0 trained it.
    """

    categories: list[str]
    vocabulary: Integers
    idf: Floats
    weights: Floats
    intercepts: Floats
    cutoff: float | None
    languages: Sequence[str] = ()

    def readable(self, session: Session, report_ids: Sequence[int]) -> list[int]:
        """Return those of the reports that are in its languages, and warn of the others, of which it knows no word."""
        foreign = select(Report.id, Report.language).where(col(Report.language).not_in(self.languages))
        passed = dict(select_in(session, foreign, col(Report.id), report_ids if self.languages else []))
        if passed:
            names = " and ".join(sorted(map(language_name, set(passed.values()))))
            logging.getLogger(__name__).warning(
                "Reports in %s get no category (%d of them), since none was labelled in that language. "
                "Label some, and train again.",
                names,
                len(passed),
            )
        return [id_ for id_ in report_ids if id_ not in passed]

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
        arrays = self.vocabulary, self.idf, self.weights, self.intercepts, np.array(self.languages, np.str_)
        np.savez_compressed(packed := BytesIO(), *arrays)
        return packed.getvalue()

    @classmethod
    def unpack(cls, categories: list[str], packed: bytes, cutoff: float | None) -> Self:
        vocabulary, idf, weights, intercepts, *rest = np.load(BytesIO(packed), allow_pickle=False).values()
        return cls(categories, vocabulary, idf, weights, intercepts, cutoff, rest[0].tolist() if rest else ())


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
    concepts = {key: key for key in accepted_terms(session)}
    # An abbreviation with several meanings keeps the last, which is the commonest.
    meanings = select(Meaning.short, Meaning.long).order_by(col(Meaning.count), col(Meaning.long_id))
    for short, long in session.exec(meanings):
        concepts |= dict.fromkeys([_key(short), _key(long)], _key(long))
    for language, group in synonym_groups(session):
        keys = sorted(_key(text, language) for text in group)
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
    languages = [corpus.languages[form] for form in corpus.form_at[spans.starts].tolist()]
    keys = list(zip(spans.joined(corpus.keys, corpus.form_at), languages, strict=True))
    implied = {(key, language): _implied(key, concepts[key], language) for key, language in set(keys)}
    for id_, key in zip(owners[corpus.passage_at(spans.starts)].tolist(), keys, strict=True):
        for term in implied[key]:
            terms[id_][term] += 1
    return dict(terms)


def _implied(key: str, concept: str, language: str) -> list[int]:
    """Return the hashed terms that a mention adds: its concept's other words, and the concept if it is a phrase."""
    others = (word for word in concept.split() if word not in stop_words(language) and word not in key.split())
    words = [lemma(word, language) for word in others]
    return [_hashed(term) for term in [*words, *[concept] * (" " in concept)]]


def _key(text: str, language: str = ENGLISH) -> str:
    return fold(text, language).lower()
