"""Which entities mark which topics."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping

_FEWEST_REPORTS = 2
_LEAST_SHARE = 0.2
# What reports of every subject name, such as their regulator, groups nothing.
_TIMES_AS_COMMON = 2


def marked_topics[Topic: Hashable](
    topics: Mapping[Topic, Collection[int]], entities: Mapping[int, Collection[int]], reports: int
) -> dict[int, dict[Topic, int]]:
    """For each entity, the topics that it marks, and how many of their reports name it.

    Takes the reports of each topic, the entities of each report that has any, and how many reports there are in all.
    """
    overall = Counter(entity for named in entities.values() for entity in named)
    marked: dict[int, dict[Topic, int]] = defaultdict(dict)
    for topic, members in topics.items():
        for entity, count in Counter(entity for report in members for entity in entities.get(report, ())).items():
            elsewhere = (overall[entity] - count) / max(reports - len(members), 1)
            if count >= _FEWEST_REPORTS and count / len(members) >= max(_LEAST_SHARE, _TIMES_AS_COMMON * elsewhere):
                marked[entity][topic] = count
    return marked
