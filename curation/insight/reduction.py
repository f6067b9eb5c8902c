"""Proposing merges of topics, and arranging the topics as a tree. Nothing here changes the stored topics."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.metrics.pairwise import cosine_distances, cosine_similarity

from curation.insight.findings import Branch, Merger, Part, Proposal
from curation.insight.fitted import Fitted
from curation.text.passages import Floats
from curation.topics.keywords import KEYWORDS_SHOWN, distinct

# HDBSCAN needs two clusters of two.
_FEWEST_TO_CLUSTER = 4


def propose(fitted: Fitted, min_size: int | None, number: int | None) -> Proposal:
    """Propose merges down to a minimum size, to a number of topics, or else by HDBSCAN, the surest first.

    This changes the `fitted` model.
    """
    model, topics, labels = fitted.model, fitted.sample.topics, fitted.labels
    # BERTopic counts the reports outside all topics as one more topic, and puts it first.
    outside = int(bool(fitted.sample.outside))
    centres = model.topic_embeddings_[np.array(labels) + outside]
    if min_size:
        grown = grow([set(topic.reports) for topic in topics], centres, min_size)
        if merges := [[labels[row] for row in group] for group in grown if len(group) > 1]:
            model.merge_topics(fitted.texts, merges)
    elif number < len(topics) if number else len(topics) >= _FEWEST_TO_CLUSTER:
        model.reduce_topics(fitted.texts, number + outside if number else "auto")
    groups = defaultdict(list)
    for row, label in enumerate(fitted.labels):
        groups[label].append(row)
    alike = {label: float(cosine_similarity(centres[rows]).min()) for label, rows in groups.items() if len(rows) > 1}
    if not (min_size or number):
        # HDBSCAN also makes a cluster of the topics that are left over, however unlike they are.
        alike = {label: similarity for label, similarity in alike.items() if similarity > 0}
    mergers = [
        Merger(
            number=place,
            keywords=distinct(fitted.keywords(label))[:KEYWORDS_SHOWN],
            reports=len({report for row in groups[label] for report in topics[row].reports}),
            similarity=alike[label],
            parts=[Part(topics[row].id, topics[row].name, len(topics[row].reports)) for row in groups[label]],
        )
        for place, label in enumerate(sorted(alike, key=lambda label: -alike[label]), 1)
    ]
    return Proposal(len(topics), len(topics) - sum(len(merger.parts) - 1 for merger in mergers), mergers)


def grow(reports: Sequence[set[int]], centres: Floats, min_size: int) -> list[list[int]]:
    """Merge the smallest topic into its nearest until none is too small or one is left. Return the groups of rows."""
    groups, members = {row: [row] for row in range(len(reports))}, dict(enumerate(reports))
    sums = centres * np.array([len(some) for some in reports])[:, None]
    while len(groups) > 1 and len(members[small := min(groups, key=lambda row: len(members[row]))]) < min_size:
        others = [row for row in groups if row != small]
        home = others[cosine_similarity(sums[[small]], sums[others]).argmax()]
        groups[home] += groups.pop(small)
        members[home] = members[home] | members.pop(small)
        sums[home] += sums[small]
    return list(groups.values())


def hierarchy(fitted: Fitted) -> list[Branch]:
    """Return the topic tree depth first, with the larger of two branches before the smaller."""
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
