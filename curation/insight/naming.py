"""Suggesting names for topics. In each function, `rows` are indices into the sample's topics."""

import logging
from collections import Counter
from collections.abc import Sequence
from itertools import islice

import numpy as np

from curation.insight.findings import SuggestedName
from curation.insight.fitted import Fitted, Sample
from curation.text.encoding import Encoder
from curation.text.languages import ENGLISH
from curation.topics.keywords import distinct

_SUGGESTIONS = 3
# A term or label is offered as a name only if this share of the topic's reports have it, or vote for it.
_LEAST_SUPPORT = 0.2
# Few texts on unrelated subjects have a higher cosine.
_LEAST_SIMILARITY = 0.2
_PROMPTED, _LONGEST_NAME = 6, 12


def from_terms(fitted: Fitted, rows: Sequence[int]) -> list[SuggestedName]:
    """Suggest the accepted terms that many of a topic's reports use, ranked by c-TF-IDF."""
    sample, labels, names = fitted.sample, fitted.labels, []
    for row in rows:
        topic, reports = sample.topics[row], sample.members[row]
        counts = Counter(term for id_ in reports for term in sample.phrases.terms & {*sample.phrases.of_report[id_]})
        common = (term for term in fitted.weights(labels[row]) if counts[term] >= _LEAST_SUPPORT * len(reports))
        best = islice(common, _SUGGESTIONS)
        names += [SuggestedName(topic.id, topic.name, term, counts[term] / len(reports), False) for term in best]
    return names


def from_labels(sample: Sample, rows: Sequence[int], labels: list[str], encoder: Encoder) -> list[SuggestedName]:
    """Suggest the labels that most of a topic's reports are nearest to, as in BERTopic's zero-shot mode.

    A report that is near to no label has no vote.
    """
    vectors, names = encoder.queries(labels), []
    for row in rows:
        topic, cosines = sample.topics[row], sample.vectors(sample.members[row]) @ vectors.T
        nearest = cosines.argmax(axis=1)[cosines.max(axis=1) >= _LEAST_SIMILARITY]
        votes = np.bincount(nearest, minlength=len(labels)) / len(cosines)
        best = [at for at in np.argsort(-votes, kind="stable")[:_SUGGESTIONS] if votes[at] >= _LEAST_SUPPORT]
        names += [SuggestedName(topic.id, topic.name, labels[at], float(votes[at]), False) for at in best]
    return names


def generated(fitted: Fitted, rows: Sequence[int], model: str) -> list[SuggestedName]:
    """Have a language model write a name from each topic's English keywords. A topic that has none gets no name.

    BERTopic's `TextGeneration` takes only a pipeline, and transformers no longer has one for T5.
    """
    from curation.pretrained.generating import load_generator

    sample, labels, names = fitted.sample, fitted.labels, []
    for row in rows:
        phrases, members = sample.phrases, sample.members[row]
        english = {one for id_ in members if phrases.languages[id_] == ENGLISH for one in phrases.of_report[id_]}
        if not (keywords := distinct([one for one in fitted.keywords(labels[row]) if one in english])[:_PROMPTED]):
            logging.getLogger(__name__).warning(
                "%s has no English keywords to generate a name from.", sample.topics[row].id
            )
            continue
        [name] = load_generator(model).write([_prompt(keywords)], _LONGEST_NAME)
        if name := name.strip(' ."'):
            names.append(SuggestedName(sample.topics[row].id, sample.topics[row].name, name, None, True))
    return names


def _prompt(keywords: list[str]) -> str:
    about = f"A topic is described by these keywords: {', '.join(keywords)}."
    return f"{about} Based on the keywords, what is a short name for this topic?"
