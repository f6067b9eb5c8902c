"""The example reports that teach the classifier each accepted topic.

They come from experts' filings, from accepted candidates, and from the reports that a topic's seeds capture.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import compress

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, delete, func, select

from curation.settings import Settings
from curation.text.analysers import check_models
from curation.text.passages import Floats, pack_vector, unpack_vectors
from curation.text.search import matching, words_in_order
from curation.text.stop_words import STOP_WORDS
from curation.topics.keywords import typed_seeds
from curation.topics.members import expert_filings, homes, proposed_members
from models.bulk import among, insert_all, select_in
from models.database import Database
from models.search import Searched
from models.steering import Capture, SeedVectors
from models.tables import Passage, Report, Topic

# A seed captures up to this many examples.
_PER_SEED = 20
_MENTIONS_READ = 200
_NEAR = 0.3
_WORTH_OF_MENTION = 0.15
_FEWEST_FOR_UBIQUITY = 20
_WORDS_BETWEEN = 1


def read_examples(session: Session) -> tuple[dict[int, set[int]], set[int]]:
    """Return each example report's topics, surest and newest first, and the reports that an expert filed.

    An expert's filing of a report outweighs its having been in an accepted candidate. A seed's capture counts beside
    both, or a seed whose subject overlaps other topics would be left with only its poorest captures. Beside an expert's
    filing, a capture counts only if the report mentions the seed.
    """
    home = homes(session)
    said = expert_filings(session, home)
    seen = [(report, home[topic]) for topic, reports in proposed_members(session, home).items() for report in reports]
    captures = select(Capture.report_id, Capture.topic_id).order_by(col(Capture.report_id))
    captured = [(report, home[topic]) for report, topic in session.exec(captures) if topic in home]
    filed = [pair for pair, belongs in said.items() if belongs]
    examples: dict[int, set[int]] = {}
    for pairs in (filed, seen):
        topics = defaultdict(set)
        for report, topic in sorted(pairs, reverse=True):
            if report not in examples and said.get((report, topic), True):
                topics[report].add(topic)
        examples |= topics
    fixed = {report for report, _ in filed}
    saying = mentions(session, fixed & {report for report, _ in captured})
    for report, topic in reversed(captured):
        if said.get((report, topic), report not in fixed or report in saying.get(topic, ())):
            examples.setdefault(report, set()).add(topic)
    # What was only taken out of a topic is an example of none.
    examples |= {report: set() for report, _ in sorted(said, reverse=True) if report not in examples}
    return examples, fixed


def capture(database: Database, settings: Settings, recent: Set[int]) -> None:
    """Find and store the reports that each seed captures as examples, replacing the earlier captures.

    A seed takes the best of the reports that have its words, however old, and of the `recent` ones near it in meaning.
    """
    with database.read() as session:
        home = homes(session)
        seeds = seeds_of(session, home)
        stored = {row.topic_id: row for row in session.exec(select(SeedVectors))}
        if not (seeds or stored):
            return
        check_models(session, settings)
        rows = [_encoded(settings, id_, own, stored.get(id_)) for id_, own in seeds.items()] if recent else []
        captures = list(_captures(session, rows, home, recent)) if rows else []
    with database.write() as session:
        session.exec(delete(Capture))
        session.exec(delete(SeedVectors))
        insert_all(session, SeedVectors, (row.model_dump() for row in rows))
        insert_all(session, Capture, captures)


def _encoded(settings: Settings, topic_id: int, seeds: list[str], stored: SeedVectors | None) -> SeedVectors:
    if stored and stored.seeds == seeds:
        return stored
    from curation.text.encoding import load_encoder

    vectors = load_encoder(settings.pinned_encoder).queries(seeds)
    return SeedVectors(topic_id=topic_id, seeds=seeds, vectors=pack_vector(vectors))


def _captures(
    session: Session, rows: list[SeedVectors], home: dict[int, int], recent: Set[int]
) -> Iterator[dict[str, int]]:
    seeds = [(row.topic_id, position, seed) for row in rows for position, seed in enumerate(row.seeds)]
    # Later batches are left out, since how far their analysis has come is a matter of timing.
    mentions = with_words_of(session, [seed for *_, seed in seeds], max(recent))
    wanted = {*recent, *session.exec(select(Capture.report_id))}.union(*(ids[-_MENTIONS_READ:] for ids in mentions))
    passages = sorted(select_in(session, select(Passage.report_id, Passage.vector), col(Passage.report_id), wanted))
    if not passages:
        return
    ids, firsts = np.unique([report_id for report_id, _ in passages], return_index=True)
    vectors = np.concatenate([unpack_vectors([row.vectors]).reshape(len(row.seeds), -1) for row in rows])
    strengths = _strengths(vectors, unpack_vectors([vector for _, vector in passages]))
    strengths = np.maximum.reduceat(strengths, firsts, axis=1)
    mentioned = np.array([np.isin(ids, of_seed) for of_seed in mentions])
    strengths += _WORTH_OF_MENTION * mentioned
    nearest_topic = np.array([home[topic] for topic, *_ in seeds])[strengths.argmax(axis=0)]
    for (topic, position, _), strength, has_it in zip(seeds, strengths, mentioned, strict=True):
        taken = np.flatnonzero(has_it | (strength >= _NEAR) & (nearest_topic == home[topic]))
        for at in taken[np.argsort(-strength[taken], kind="stable")[:_PER_SEED]]:
            yield {"topic_id": topic, "position": position, "report_id": int(ids[at])}


def _strengths(seeds: Floats, passages: Floats) -> Floats:
    """Return each seed's similarity to each passage: 0 for the median passage, and 1 for the seed itself.

    The scale is thus the same whatever the encoder's range of cosines.
    """
    cosines = normalize(seeds) @ normalize(passages).T
    usual = np.median(cosines, axis=1, keepdims=True)
    strengths: Floats = (cosines - usual) / np.maximum(1 - usual, 1e-6)
    return strengths


def seeds_of(session: Session, topic_ids: Iterable[int]) -> dict[int, list[str]]:
    """Return the seeds that experts typed, by topic id, for the topics that have any."""
    topics = session.exec(select(Topic).where(among(session, col(Topic.id), topic_ids)).order_by(col(Topic.id)))
    return {topic.id: own for topic in topics if (own := typed_seeds(topic))}


def with_words_of(session: Session, seeds: Sequence[str], last: int) -> list[list[int]]:
    """Return, for each seed, the ids of the reports up to `last` that have all its words.

    A seed that most reports have tells none apart, so it gets an empty list.
    """
    total = session.exec(select(func.count()).where(Report.id <= last)).one()
    found = [sorted(id_ for id_ in matching(session, Searched.REPORTS, seed) if id_ <= last) for seed in seeds]
    return [[] if len(ids) > max(total / 2, _FEWEST_FOR_UBIQUITY) else ids for ids in found]


def mentions(session: Session, reports: Set[int]) -> dict[int, set[int]]:
    """Return, by accepted topic, those of the reports that mention one of its seeds with its words close together."""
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
    """Return, for each seed, whether the text has its words close together, stop words aside."""
    words = _content_words(text)
    return [_together(set(_content_words(seed)), words) for seed in seeds]


def _together(words: Set[str], text: Sequence[str]) -> bool:
    """Return whether the words stand close together in any order: "trip of the main turbine" has "turbine trip"."""
    width = len(words) + _WORDS_BETWEEN
    return any(words <= set(text[at : at + width]) for at, word in enumerate(text) if word in words)


def _content_words(text: str) -> list[str]:
    """Return the text's words in order, without stop words."""
    return [word for word in words_in_order(text) if word not in STOP_WORDS]
