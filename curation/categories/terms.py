"""What a classifier reads: the lemmas of a report's content words, and the termbase's concepts in it."""

from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np
from sqlmodel import Session, col, select

from curation.categories.model import Terms
from curation.ids import term_id
from curation.termbase.synonyms import synonym_groups
from curation.text.content_words import content_words
from curation.text.corpus import Corpus
from curation.text.folding import fold, lemma
from curation.text.stop_words import STOP_WORDS
from curation.text.stored import read_reports
from curation.topics.phrases import accepted_spans
from models.abbreviations import Meaning
from models.bulk import chunks
from models.tables import Term
from models.vocabulary import Status

_REPORTS_AT_ONCE = 1000
_hashed = lru_cache(maxsize=2**17)(term_id)


def read_concepts(session: Session) -> dict[str, str]:
    """For each accepted term, abbreviation and long form, folded, the longest form of what it means."""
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
    corpora = (read_reports(session, some, word_vectors=False) for some in chunks(report_ids, _REPORTS_AT_ONCE))
    return {id_: terms for corpus in corpora for id_, terms in terms_of(corpus, concepts).items()}


def terms_of(corpus: Corpus, concepts: Mapping[str, str]) -> dict[int, Terms]:
    """A concept counts as one term. Where it is abbreviated or has another name, its full name's words count too."""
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
    words = [lemma(word) for word in concept.split() if word not in STOP_WORDS and word not in key.split()]
    return [_hashed(term) for term in [*words, *[concept] * (" " in concept)]]


def _key(text: str) -> str:
    return fold(text).lower()
