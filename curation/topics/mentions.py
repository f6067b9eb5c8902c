"""The reports that say an expert's seed in so many words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import compress

from sqlmodel import Session, col, func, select

from curation.text.search import matching, words_in_order
from curation.text.stop_words import STOP_WORDS
from curation.topics.keywords import typed_seeds
from curation.topics.members import homes
from models.bulk import among
from models.search import Searched
from models.tables import Report, Topic

_FEWEST_FOR_UBIQUITY = 20
_WORDS_BETWEEN = 1


def seeds_of(session: Session, topic_ids: Iterable[int]) -> dict[int, list[str]]:
    topics = session.exec(select(Topic).where(among(session, col(Topic.id), topic_ids)).order_by(col(Topic.id)))
    return {topic.id: own for topic in topics if (own := typed_seeds(topic))}


def with_words_of(session: Session, seeds: Sequence[str], last: int) -> list[list[int]]:
    """For each seed, the reports up to `last` that have all its words. What most of them have tells none apart."""
    total = session.exec(select(func.count()).where(Report.id <= last)).one()
    found = [sorted(id_ for id_ in matching(session, Searched.REPORTS, seed) if id_ <= last) for seed in seeds]
    return [[] if len(ids) > max(total / 2, _FEWEST_FOR_UBIQUITY) else ids for ids in found]


def mentions(session: Session, reports: Set[int]) -> dict[int, set[int]]:
    """By accepted topic, those of the reports in which the words of one of its seeds stand together."""
    home = homes(session)
    seeds = [(home[topic], seed) for topic, own in seeds_of(session, home).items() for seed in own]
    if not (seeds and reports):
        return {}
    asked, found = defaultdict(list), defaultdict(set)
    having = with_words_of(session, [seed for _, seed in seeds], max(reports))
    for (topic, seed), ids in zip(seeds, having, strict=True):
        for id_ in reports & set(ids):
            asked[id_].append((topic, seed))
    for report in session.exec(select(Report).where(among(session, col(Report.id), asked))):
        topics, of_report = zip(*asked[report.id], strict=True)
        for topic in compress(topics, says(report.searched, of_report)):
            found[topic].add(report.id)
    return dict(found)


def says(text: str, seeds: Sequence[str]) -> list[bool]:
    words = _telling(text)
    return [_together(set(_telling(seed)), words) for seed in seeds]


def _together(words: Set[str], text: Sequence[str]) -> bool:
    """In any order, so that "trip of the main turbine" has "turbine trip"."""
    width = len(words) + _WORDS_BETWEEN
    return any(words <= set(text[at : at + width]) for at, word in enumerate(text) if word in words)


def _telling(text: str) -> list[str]:
    return [word for word in words_in_order(text) if word not in STOP_WORDS]
