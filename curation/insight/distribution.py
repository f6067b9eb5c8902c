"""Estimating how much of a report is about each topic."""

from collections.abc import Mapping, Sequence
from itertools import batched

import numpy as np

from curation.insight.findings import TopicShare
from curation.insight.fitted import SEPARATOR, Fitted
from curation.text.passages import Floats

_LEAST_SHARE = 0.02
_REPORTS_AT_ONCE = 100


def distributions(fitted: Fitted, names: Mapping[int, str]) -> list[TopicShare]:
    """Return each report's topic shares, largest first, given the reports' names by id.

    The shares may sum to less than 1: the rest resembles no topic, or is too slight to list.
    """
    shares = np.concatenate([_shares(fitted, some) for some in batched(list(names), _REPORTS_AT_ONCE)])
    topics = fitted.sample.topics
    return [
        TopicShare(name, topics[row].id, topics[row].name, float(of_report[row]))
        for name, of_report in zip(names.values(), shares[:, fitted.labels], strict=True)
        for row in np.argsort(-of_report, kind="stable")
        if of_report[row] >= _LEAST_SHARE
    ]


def _shares(fitted: Fitted, reports: Sequence[int]) -> Floats:
    shares, by_phrase = fitted.model.approximate_distribution(
        fitted.texts_of(reports),
        window=8,
        stride=2,
        padding=True,
        min_similarity=0.1,
        calculate_tokens=True,
        separator=SEPARATOR,
    )
    # BERTopic's shares are of the stretches that resemble any topic, so one such stretch would make a whole report.
    of_all: Floats = shares * np.array([phrases.any(axis=1).mean() for phrases in by_phrase])[:, None]
    return of_all
