"""A topic's keywords by c-TF-IDF, and BERTopic's three refinements of them."""

import re
from collections.abc import Sequence

import pandas as pd

from curation.insight.findings import RefinedKeywords
from curation.insight.fitted import Fitted
from curation.text.analysis import Analyser
from curation.text.content_words import NOUNS
from curation.topics.keywords import KEYWORDS_SHOWN, distinct
from curation.topics.library import Embedder, representation
from models.vocabulary import Refinement

_DIVERSITY = 0.4
_CANDIDATES = 50
_TAGGED_REPORTS, _CHARACTERS = 20, 3000
_NOUN, _MODIFIER = {"TAG": {"IN": sorted(NOUNS)}}, {"TAG": {"IN": [*sorted(NOUNS), "JJ"]}, "OP": "{1,4}"}


def refine(fitted: Fitted, rows: Sequence[int], method: Refinement, analyser: Analyser) -> list[RefinedKeywords]:
    """For those rows of the sample's topics."""
    fitted.model.embedding_model, labels = Embedder(analyser.encoder), fitted.labels
    return [
        RefinedKeywords(
            fitted.sample.topics[row].id,
            fitted.sample.topics[row].name,
            method,
            _refined(fitted, row, labels[row], method, analyser)[:KEYWORDS_SHOWN],
        )
        for row in rows
    ]


def _refined(fitted: Fitted, row: int, label: int, method: Refinement, analyser: Analyser) -> list[str]:
    model, reports = fitted.model, fitted.sample.members[row]
    if method is Refinement.C_TF_IDF or len(fitted.keywords(label)) <= 1:
        return distinct(fitted.keywords(label))
    candidates = [pair for pair in model.get_topic(label) if pair[0]]
    texts = [text[:_CHARACTERS] for text in fitted.texts_of(reports)]
    if method is Refinement.KEYBERT:
        refiner = representation.KeyBERTInspired(top_n_words=2 * KEYWORDS_SHOWN, nr_candidate_words=_CANDIDATES)
    elif method is Refinement.MMR:
        refiner = representation.MaximalMarginalRelevance(_DIVERSITY, min(KEYWORDS_SHOWN, len(candidates)))
    else:
        refiner = representation.PartOfSpeech(analyser.pipeline, KEYWORDS_SHOWN, [[_MODIFIER, _NOUN]])
        prose = fitted.sample.prose(reports[:_TAGGED_REPORTS])
        texts = [_spelt_as(prose[id_][:_CHARACTERS], fitted.keywords(label)) for id_ in reports[:_TAGGED_REPORTS]]
    weights = model.c_tf_idf_[[label + bool(fitted.sample.outside)]]
    documents = pd.DataFrame({"Document": texts, "Topic": label})
    words = [
        str(word) for word, _ in refiner.extract_topics(model, documents, weights, {label: candidates})[label] if word
    ]
    return distinct(words) if method is Refinement.KEYBERT else words


def _spelt_as(text: str, keywords: list[str]) -> str:
    """BERTopic keeps only the phrases that are in its vocabulary letter for letter, and a term may have capitals."""
    spellings = {keyword.lower(): keyword for keyword in sorted(keywords, key=len, reverse=True)}
    either = "|".join(map(re.escape, spellings))
    return re.sub(rf"(?i)\b(?:{either})s?\b", lambda found: _spelling(found[0], spellings), text)


def _spelling(found: str, spellings: dict[str, str]) -> str:
    return spellings.get(found.lower()) or spellings.get(found.lower()[:-1], found)
