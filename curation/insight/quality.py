"""Measuring the diversity and coherence of the keywords that topics are shown with."""

from collections import defaultdict

import numpy as np
from sqlmodel import Session

from curation.insight.coherence import Coherence, coherence, words_of
from curation.insight.diversity import centroid_distance, inverted_rbo, overall, pairwise_distance
from curation.insight.findings import Assessment, Measures
from curation.insight.reference import reference_texts
from curation.text.encoding import load_encoder
from curation.text.languages import ENGLISH
from curation.text.stored import read_reports
from curation.topics.listing import spread
from curation.topics.scope import Scope, analysed_reports

_MOST_REPORTS = 20_000


def assess(session: Session, scope: Scope, on_reference: bool, encoder: str) -> Assessment:
    """Return the topics' diversity and coherence. Coherence is measured on the reports or the reference corpus."""
    texts = {ENGLISH: reference_texts(session)} if on_reference else _workspace_texts(session)
    topics, keywords = scope.topics, scope.keywords(session)
    words = sorted({word for of_topic in keywords for word in of_topic})
    vectors = dict(zip(words, load_encoder(encoder).vectors(words), strict=True))
    coherent = _pooled([coherence(keywords, own, language) for language, own in texts.items()], keywords)
    scores = {
        "inverted_rbo": inverted_rbo(keywords),
        "pairwise_distance": pairwise_distance(keywords, vectors),
        "centroid_distance": centroid_distance(keywords, vectors),
        "npmi": coherent.npmi,
        "c_v": coherent.c_v,
    }

    def measures(id_: str | None, name: str, rows: slice) -> Measures:
        means = {measure: overall(values[rows]) for measure, values in scores.items()}
        return Measures(id_, name, **means, keywords_found=sum(coherent.found[rows]))

    each = [measures(topic.id, topic.name, slice(row, row + 1)) for row, topic in enumerate(topics)]
    return Assessment(sum(map(len, texts.values())), measures(None, "All topics", slice(None)), each)


def _pooled(languages: list[Coherence], keywords: list[list[str]]) -> Coherence:
    """Return each topic's mean coherence over the languages, by its keywords in each.

    Keywords of two languages never occur together, so measuring them together would say nothing.
    """
    found = np.array([one.found for one in languages])
    paired = np.where(found > 1, found, 0)
    shares = paired / np.maximum(paired.sum(axis=0), 1)
    npmi, c_v = (
        np.where(shares.any(axis=0), np.nansum(shares * scores, axis=0), np.nan)
        for scores in ([one.npmi for one in languages], [one.c_v for one in languages])
    )
    return Coherence(npmi, c_v, np.minimum(found.sum(axis=0), [*map(len, keywords)]).tolist())


def _workspace_texts(session: Session) -> dict[str, list[list[str]]]:
    """Return the folded words of each report in an even sample, by language."""
    corpus = read_reports(session, spread(analysed_reports(session), _MOST_REPORTS), word_vectors=False)
    words, texts = corpus.by_form(words_of), defaultdict[str, dict[int, list[str]]](dict)
    for passage, forms in zip(corpus.passages, np.split(corpus.form_at, corpus.firsts[1:-1]), strict=False):
        own = texts[passage.language].setdefault(passage.report_id, [])
        own.extend(word for form in forms.tolist() for word in words[form])
    return {language: list(own.values()) for language, own in texts.items()} or {ENGLISH: []}
