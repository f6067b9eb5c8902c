"""Measuring Domain Relevance and Term Cohesion against general language and against earlier reports.

General language is wordfreq's, or the user's reference corpus. Rates are uses per word.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from math import ceil, log10
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sqlmodel import Session

from curation.errors import InputError
from curation.terms.candidates import Occurrences, find_candidates
from curation.text.corpus import Corpus
from curation.text.folding import fold, fold_word, lemma
from curation.text.passages import Floats, numbered, unpack_vectors
from models.tables import Fact

type Numbers = NDArray[Any]
# The contrast corpora of Maldonado and Lewis (2016): clusters of about 40 of the last 400 reports.
REPORTS_IN_HISTORY = 400
_REPORTS_IN_CLUSTER = 40
FEWEST_WORDS = 10_000
_FACT = "reference corpus"
# Below this, wordfreq's lists are mostly noise, and every typing error would look like a term.
_RAREST = 2


def domain_relevance(rate: Numbers, rates_elsewhere: Numbers) -> Numbers:
    """Return the rate here as a share of the rates in all domains, this one included (Navigli and Velardi, 2002)."""
    relevance: Numbers = rate / (rate + rates_elsewhere)
    return relevance


def term_cohesion(size: Numbers, count: Numbers, word_counts: Numbers) -> Numbers:
    """Return the Term Cohesion of Park, Byrd and Boguraev (2002): how much the words are used together, not apart.

    1 is added under the logarithm so that a single occurrence counts.
    """
    cohesion: Numbers = size * np.log10(1 + count) * count / np.maximum(word_counts, 1e-9)
    return cohesion


def against_general(found: Occurrences, commonness: Floats) -> dict[str, Numbers]:
    """Return each candidate's statistics against general language, after Maldonado and Lewis (2016).

    `commonness` is the Zipf frequency of the word at each position.
    """
    spans, words = found.spans, len(found.corpus)
    rates = 10 ** (commonness.astype(float) - 9)
    # A reference of single words can only estimate a phrase. This is wordfreq's own way: rarer than its rarest word.
    size = found.mean(found.sizes)
    general_rate, expected_counts = 1 / (size * found.per_word(1 / rates)), size * found.per_word(rates) * words
    return {
        "common": found.per_word(commonness),
        "head_common": found.mean(commonness[spans.ends - 1]),
        "first_common": found.mean(commonness[spans.starts]),
        "rarest": -found.highest(-commonness),
        "general_relevance": domain_relevance(found.counts / words, general_rate),
        "general_cohesion": np.log10(1 + term_cohesion(size, found.counts, expected_counts)),
    }


def weakest_word(found: Occurrences, history: Corpus, reference: Counter[str]) -> dict[str, Numbers]:
    """Return how far the weirdness of each candidate's most ordinary word is below its words' mean in this batch.

    A term's every word belongs to the field. That is judged with the earlier reports too, and by a word's commonest
    inflection, or else every rare plural would seem technical.
    """
    corpus, own, counts = found.corpus, _word_counts(found.corpus), _word_counts(history)
    rate = np.log10(corpus.by_position([own[key] for key in corpus.keys]) / len(corpus) * 1e9)
    so_far = corpus.by_position([own[key] + counts[key] for key in corpus.keys]) / (len(corpus) + len(history))
    as_written = commonness(corpus, reference)
    usual = np.maximum(as_written, commonness(corpus, reference, lemma))
    return {"weakest": found.per_word(rate - as_written) + found.highest(usual - np.log10(so_far * 1e9))}


def _word_counts(corpus: Corpus) -> Counter[str]:
    keys, key_at = numbered(corpus.keys)
    return Counter(dict(zip(keys, np.bincount(key_at[corpus.form_at], minlength=len(keys)).tolist(), strict=True)))


def against_history(keys: list[str], counts: Numbers, words: int, history: Corpus) -> dict[str, Numbers]:
    """Return each candidate's relevance and cohesion against clusters of earlier reports (Maldonado and Lewis, 2016).

    Cohesion is measured in the cluster that uses the candidate most.
    """
    earlier_keys, earlier = find_candidates(history)
    if not earlier_keys:
        return {"history_relevance": np.ones(len(keys))}
    cluster_at = _clusters(history)[history.passage_at(np.arange(len(history)))]
    in_clusters = sparse.coo_array((np.ones(len(earlier.owners)), (earlier.owners, cluster_at[earlier.spans.starts])))
    in_clusters = in_clusters.toarray()
    rates = (in_clusters / np.maximum(np.bincount(cluster_at)[: in_clusters.shape[1]], 1)).sum(axis=1)
    word_in_cluster = numbered(history.keys)[1][history.form_at] * (cluster_at.max() + 1) + cluster_at
    word_counts = earlier.spans.total(np.bincount(word_in_cluster)[word_in_cluster])
    at_home = cluster_at[earlier.spans.starts] == in_clusters.argmax(axis=1)[earlier.owners]
    most = in_clusters.max(axis=1)
    cohesion = term_cohesion(
        earlier.mean(earlier.spans.sizes), most, np.bincount(earlier.owners, word_counts * at_home) / most
    )
    numbers = {key: number for number, key in enumerate(earlier_keys)}
    rows = np.array([numbers.get(key, -1) for key in keys])
    return {
        "history_relevance": domain_relevance(counts / words, np.r_[rates, 0][rows]),
        "history_cohesion": np.r_[cohesion, 0][rows],
    }


def _clusters(history: Corpus) -> Numbers:
    """Return each passage's k-means cluster."""
    from sklearn.cluster import KMeans

    vectors = unpack_vectors([passage.vector for passage in history.passages])
    count = min(ceil(len(history.reports[0]) / _REPORTS_IN_CLUSTER), len(np.unique(vectors, axis=0)))
    clusters: Numbers = KMeans(count, n_init=1, random_state=0).fit_predict(vectors)
    return clusters


def count_words(texts: Iterable[str]) -> Counter[str]:
    """Count the folded words of a reference corpus, or raise `InputError` if it has too few."""
    counts = Counter(word for text in texts for word in fold(text).split() if word[0].isalnum())
    if counts.total() < FEWEST_WORDS:
        raise InputError(f"A reference corpus needs {FEWEST_WORDS:,} words or more, and this has {counts.total():,}.")
    return counts


def set_reference(session: Session, counts: Counter[str]) -> None:
    """Store the reference corpus's word counts. With no counts, wordfreq is used again."""
    session.merge(Fact(name=_FACT, value=dict(counts)))


def read_reference(session: Session) -> Counter[str]:
    """Return the reference corpus's word counts, which are empty if none is set."""
    fact = session.get(Fact, _FACT)
    return Counter(fact.value if fact else {})


def commonness(corpus: Corpus, reference: Counter[str], form_of: Callable[[str], str] = str) -> Floats:
    """Return the Zipf frequency in general language of the word at each position, or of that form of it."""
    forms = [*map(form_of, corpus.forms)]
    if total := reference.total():
        rarest = (min((reference[part] for part in key.split()), default=0) for key in map(fold_word, forms))
        values = [log10((count + 0.5) / total * 1e9) for count in rarest]
    else:
        from wordfreq import zipf_frequency

        values = [max(zipf_frequency(form, "en"), _RAREST) for form in forms]
    return corpus.by_position(values).astype(np.float32)
