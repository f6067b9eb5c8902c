"""How much of a report is about each topic."""

from collections.abc import Mapping

import numpy as np

from curation.insight.findings import TopicShare
from curation.insight.fitted import SEPARATOR, Fitted

_LEAST_SHARE = 0.02
_REPORTS_AT_ONCE = 100


def distributions(fitted: Fitted, names: Mapping[int, str]) -> list[TopicShare]:
    """Takes the reports' names by id. A report's shares add up to 1, less the slight ones. It may have none."""
    shares, _ = fitted.model.approximate_distribution(
        fitted.texts_of(names),
        window=8,
        stride=2,
        padding=True,
        min_similarity=0.1,
        batch_size=_REPORTS_AT_ONCE,
        separator=SEPARATOR,
    )
    topics = fitted.sample.topics
    return [
        TopicShare(name, topics[row].id, topics[row].name, float(of_report[row]))
        for name, of_report in zip(names.values(), shares[:, fitted.labels], strict=True)
        for row in np.argsort(-of_report, kind="stable")
        if of_report[row] >= _LEAST_SHARE
    ]
