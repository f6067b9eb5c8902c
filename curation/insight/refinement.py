"""A topic's keywords by c-TF-IDF, and three refinements of them.

BERTopic's own by meaning and by part of speech would encode and tag the reports again, which takes nearly all the time.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from curation.insight.findings import RefinedKeywords
from curation.insight.fitted import Fitted
from curation.terms.spans import Spans
from curation.text.content_words import NOUNS
from curation.text.corpus import Corpus
from curation.text.encoding import Encoder
from curation.text.folding import fold
from curation.text.passages import Floats, numbered
from curation.topics.keywords import KEYWORDS_SHOWN, distinct
from curation.topics.library import mmr
from models.vocabulary import Refinement

_DIVERSITY = 0.4
_PHRASE_SIZES = range(2, 6)
# c-TF-IDF prizes the tagger's mistakes for being rare, so a word must be a noun at least this often.
_LEAST_AS_NOUN = 0.25


def refine(
    fitted: Fitted, rows: Sequence[int], methods: Sequence[Refinement], encoder: Encoder
) -> Iterator[RefinedKeywords]:
    """For those rows of the sample's topics."""
    sample, labels = fitted.sample, fitted.labels
    best = {row: fitted.keywords(labels[row]) for row in rows}
    words = sorted(set[str]().union(*best.values())) if {Refinement.KEYBERT, Refinement.MMR} & {*methods} else []
    vectors = dict(zip(words, encoder.queries(words), strict=True))
    phrases = noun_phrases(sample.corpus) if Refinement.POS in methods else set()

    def refined(row: int, method: Refinement) -> list[str]:
        if method is Refinement.C_TF_IDF or len(best[row]) <= 1:
            return distinct(best[row])
        if method is Refinement.POS:
            ranked = (one for one in fitted.weights(labels[row]) if " " in one and fold(one).lower() in phrases)
            return list(islice(ranked, KEYWORDS_SHOWN))
        of_words = np.array([vectors[word] for word in best[row]])
        if method is Refinement.KEYBERT:
            return _nearest(best[row], of_words, sample.vectors(sample.members[row]).mean(axis=0))
        whole = encoder.vectors([" ".join(best[row])])
        varied = mmr(whole, of_words, best[row], _DIVERSITY, min(KEYWORDS_SHOWN, len(of_words)))
        return [word for word in best[row] if word in varied]

    for row in rows:
        topic = sample.topics[row]
        yield from (RefinedKeywords(topic.id, topic.name, one, refined(row, one)[:KEYWORDS_SHOWN]) for one in methods)


def noun_phrases(corpus: Corpus) -> set[str]:
    """Folded: each noun with the nouns and adjectives before it."""
    noun, modifier, found = corpus.has_tag(NOUNS), corpus.has_tag(NOUNS | {"JJ"}), set[str]()
    word_at = numbered(corpus.keys)[1][corpus.form_at]
    usually = np.bincount(word_at, noun) >= _LEAST_AS_NOUN * np.bincount(word_at)
    starts = np.flatnonzero(noun & usually[word_at])
    for size in _PHRASE_SIZES:
        starts = starts[modifier[starts - 1]] - 1
        found.update(Spans(starts, starts + size).joined(corpus.keys, corpus.form_at))
    return found


def _nearest(words: list[str], vectors: Floats, aim: Floats) -> list[str]:
    return distinct([words[at] for at in np.argsort(-vectors @ aim, kind="stable")[: 2 * KEYWORDS_SHOWN]])
