"""Measuring Domain Relevance and Term Cohesion against general language and against earlier reports.

General language is wordfreq's, or the user's reference corpus. Rates are uses per word.
"""

from collections import Counter, defaultdict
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
from curation.text.languages import ENGLISH, zipf
from curation.text.passages import Floats, unpack_vectors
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
    spans, words, heads = found.spans, len(found.corpus), found.spans.heads(found.corpus)
    rates = 10 ** (commonness.astype(float) - 9)
    # A reference of single words can only estimate a phrase. This is wordfreq's own way: rarer than its rarest word.
    size = found.mean(found.sizes)
    general_rate, expected_counts = 1 / (size * found.per_word(1 / rates)), size * found.per_word(rates) * words
    return {
        "common": found.per_word(commonness),
        "head_common": found.mean(commonness[heads]),
        # At the end that is not the head's.
        "first_common": found.mean(commonness[spans.starts + spans.ends - 1 - heads]),
        "rarest": -found.highest(-commonness),
        "general_relevance": domain_relevance(found.counts / words, general_rate),
        "general_cohesion": np.log10(1 + term_cohesion(size, found.counts, expected_counts)),
    }


def weakest_word(found: Occurrences, history: Corpus, reference: Counter[str]) -> dict[str, Numbers]:
    """Return how far the weirdness of each candidate's most ordinary word is below its words' mean in this batch.

    A term's every word belongs to the field. That is judged with the earlier reports too, and by a word's commonest
    inflection, or else every rare plural would seem technical.
    """
    corpus, counts = found.corpus, _word_counts(history)
    own = np.bincount(corpus.key_at)[corpus.key_at]
    earlier = corpus.by_position([counts[word] for word in zip(corpus.keys, corpus.languages, strict=True)])
    rate, so_far = np.log10(own / len(corpus) * 1e9), (own + earlier) / (len(corpus) + len(history))
    as_written = commonness(corpus, reference)
    usual = np.maximum(as_written, commonness(corpus, reference, lemma))
    return {"weakest": found.per_word(rate - as_written) + found.highest(usual - np.log10(so_far * 1e9))}


def _word_counts(corpus: Corpus) -> Counter[tuple[str, str]]:
    """Count the corpus's words by key and language."""
    counts, of_forms = Counter[tuple[str, str]](), np.bincount(corpus.form_at, minlength=len(corpus.forms)).tolist()
    for key, language, count in zip(corpus.keys, corpus.languages, of_forms, strict=True):
        counts[key, language] += count
    return counts


def against_history(keys: list[str], found: Occurrences, history: Corpus) -> dict[str, Numbers]:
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
    word_in_cluster = history.key_at * (cluster_at.max() + 1) + cluster_at
    word_counts = earlier.spans.total(np.bincount(word_in_cluster)[word_in_cluster])
    at_home = cluster_at[earlier.spans.starts] == in_clusters.argmax(axis=1)[earlier.owners]
    most = in_clusters.max(axis=1)
    cohesion = term_cohesion(
        earlier.mean(earlier.spans.sizes), most, np.bincount(earlier.owners, word_counts * at_home) / most
    )
    numbers = {term: number for number, term in enumerate(zip(earlier_keys, earlier.languages, strict=True))}
    rows = np.array([numbers.get(term, -1) for term in zip(keys, found.languages, strict=True)])
    return {
        "history_relevance": domain_relevance(found.counts / len(found.corpus), np.r_[rates, 0][rows]),
        "history_cohesion": np.r_[cohesion, 0][rows],
    }


def _clusters(history: Corpus) -> Numbers:
    """Return each passage's k-means cluster."""
    from sklearn.cluster import KMeans

    vectors = unpack_vectors([passage.vector for passage in history.passages])
    count = min(ceil(len(history.reports[0]) / _REPORTS_IN_CLUSTER), len(np.unique(vectors, axis=0)))
    clusters: Numbers = KMeans(count, n_init=1, random_state=0).fit_predict(vectors)
    return clusters


def count_words(texts: Iterable[tuple[str, str]]) -> Counter[str]:
    """Count the folded words of a reference corpus, given each text with its language.

    A language with too few words is left out. Raises `InputError` if every one is.
    """
    by_language = defaultdict[str, Counter[str]](Counter)
    for text, language in texts:
        words = (word for word in fold(text, language).split() if word[0].isalnum())
        by_language[language].update(_prefix(language) + word for word in words)
    if (most := max(map(Counter.total, by_language.values()), default=0)) < FEWEST_WORDS:
        raise InputError(f"A reference corpus needs {FEWEST_WORDS:,} words or more, and this has {most:,}.")
    return sum((counts for counts in by_language.values() if counts.total() >= FEWEST_WORDS), Counter[str]())


def _prefix(language: str) -> str:
    """Return what stands before a language's words among a reference corpus's counts."""
    return "" if language == ENGLISH else f"{language} "


def set_reference(session: Session, counts: Counter[str]) -> None:
    """Store the reference corpus's word counts. With no counts, wordfreq is used again."""
    session.merge(Fact(name=_FACT, value=dict(counts)))


def read_reference(session: Session) -> Counter[str]:
    """Return the reference corpus's word counts, which are empty if none is set."""
    fact = session.get(Fact, _FACT)
    return Counter(fact.value if fact else {})


def commonness(corpus: Corpus, reference: Counter[str], form_of: Callable[[str, str], str] | None = None) -> Floats:
    """Return the Zipf frequency in general language of the word at each position, or of that form of it."""
    totals = Counter[str]()
    for word, count in reference.items():
        totals[word.rpartition(" ")[0] or ENGLISH] += count

    def of(form: str, language: str) -> float:
        form = form_of(form, language) if form_of else form
        if not totals[language]:
            return max(zipf(form, language), _RAREST)
        rarest = min((reference[_prefix(language) + part] for part in fold_word(form, language).split()), default=0)
        return log10((rarest + 0.5) / totals[language] * 1e9)

    return corpus.by_position(corpus.by_form(of)).astype(np.float32)
