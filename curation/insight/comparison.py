"""Comparing topics with the categories that the reports came with."""

from collections import Counter, defaultdict

from sklearn.metrics import adjusted_mutual_info_score

from curation.errors import InputError
from curation.insight.breakdown import MOST_GROUPS, Census
from curation.insight.results import Category, Comparison, Overlap
from curation.topics.scope import Scope

_TOPICS_OF_CATEGORY = 3


def compare(scope: Scope, census: Census) -> Comparison:
    """Return the overlaps of topics and categories, with their purity and adjusted mutual information.

    A report counts once for each pair of a topic and a category that it is in.
    """
    if len(census.of_group) > MOST_GROUPS:
        raise InputError(f"{census.by!r} has {len(census.of_group):,} values, which is too many to be categories.")
    categories = defaultdict(list)
    for name, reports in census.of_group.items():
        for report in reports:
            categories[report].append(name)
    overlaps, main, pairs, filings = defaultdict(list), [], [], 0
    for topic in scope.topics:
        known = sorted(census.of_topic[topic.id] & categories.keys())
        shared = Counter(name for report in known for name in categories[report])
        found = [
            Overlap(topic.id, topic.name, name, count, count / len(known), count / len(census.of_group[name]))
            for name, count in shared.most_common()
        ]
        for overlap in found:
            overlaps[overlap.category].append(overlap)
        main += found[:1]
        pairs += [(topic.id, name) for name in shared.elements()]
        filings += len(known)
    unfiled = census.unfiled
    return Comparison(
        by=census.by,
        status=scope.status,
        purity=sum(overlap.reports for overlap in main) / filings if pairs else None,
        agreement=float(adjusted_mutual_info_score(*zip(*pairs, strict=True))) if pairs else None,
        categories=[
            Category(name, len(reports), len(reports & unfiled), _largest(overlaps[name]))
            for name, reports in census.of_group.items()
            if reports
        ],
        topics=main,
    )


def _largest(overlaps: list[Overlap]) -> list[Overlap]:
    return sorted(overlaps, key=lambda overlap: -overlap.reports)[:_TOPICS_OF_CATEGORY]
