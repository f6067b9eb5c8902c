"""Measuring the diversity and coherence of the keywords that topics are shown with."""

import numpy as np
from sqlmodel import Session

from curation.insight.coherence import coherence, words_of
from curation.insight.diversity import centroid_distance, inverted_rbo, overall, pairwise_distance
from curation.insight.findings import Assessment, Measures
from curation.insight.reference import reference_texts
from curation.text.encoding import load_encoder
from curation.text.stored import read_reports
from curation.topics.listing import spread
from curation.topics.scope import Scope, analysed_reports

_MOST_REPORTS = 20_000


def assess(session: Session, scope: Scope, on_reference: bool, encoder: str) -> Assessment:
    """Return the topics' diversity and coherence. Coherence is measured on the reports or the reference corpus."""
    texts = reference_texts(session) if on_reference else _workspace_texts(session)
    topics, keywords = scope.topics, scope.keywords(session)
    words = sorted({word for of_topic in keywords for word in of_topic})
    vectors = dict(zip(words, load_encoder(encoder).vectors(words), strict=True))
    coherent = coherence(keywords, texts)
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
    return Assessment(len(texts), measures(None, "All topics", slice(None)), each)


def _workspace_texts(session: Session) -> list[list[str]]:
    """Return the folded words of each report in an even sample."""
    corpus = read_reports(session, spread(analysed_reports(session), _MOST_REPORTS), word_vectors=False)
    words, texts = [words_of(form) for form in corpus.forms], dict[int, list[str]]()
    for passage, forms in zip(corpus.passages, np.split(corpus.form_at, corpus.firsts[1:-1]), strict=False):
        texts.setdefault(passage.report_id, []).extend(word for form in forms.tolist() for word in words[form])
    return list(texts.values())
