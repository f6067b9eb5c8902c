"""The topics as a tree."""

from typing import Any

import numpy as np
from sklearn.metrics.pairwise import cosine_distances

from curation.insight.findings import Branch
from curation.insight.fitted import Fitted
from curation.topics.keywords import distinct


def hierarchy(fitted: Fitted) -> list[Branch]:
    """Each branch comes before those under it, and the larger of two first."""
    topics = dict(zip(fitted.labels, fitted.sample.topics, strict=True))
    joins: dict[int, Any] = {}
    if len(topics) > 1:
        table = fitted.model.hierarchical_topics(fitted.texts, use_ctfidf=False, distance_function=cosine_distances)
        joins = {int(join.Parent_ID): join for join in table.itertuples()}
    reports = {label: set(topic.reports) for label, topic in topics.items()}
    sizes = dict.fromkeys(topics, 1)
    for label, join in sorted(joins.items()):
        left, right = _children(join)
        reports[label], sizes[label] = reports[left] | reports[right], sizes[left] + sizes[right]
    branches, waiting = [], [(max(reports), 0)]
    while waiting:
        label, depth = waiting.pop()
        if label in topics:
            branches.append(Branch(depth, topics[label].name, topics[label].id, 1, len(reports[label]), 0))
            continue
        name = ", ".join(distinct([word for word in joins[label].Parent_Name.split("_") if word]))
        distance = float(np.round(joins[label].Distance, 4))
        branches.append(Branch(depth, name, None, sizes[label], len(reports[label]), distance))
        waiting += [(child, depth + 1) for child in sorted(_children(joins[label]), key=lambda c: len(reports[c]))]
    return branches


def _children(join: Any) -> tuple[int, int]:
    return int(join.Child_Left_ID), int(join.Child_Right_ID)
