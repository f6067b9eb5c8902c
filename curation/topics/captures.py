"""The reports that an expert's seeds draw into a topic, as its first examples."""

from collections.abc import Iterator, Set

import numpy as np
from sklearn.preprocessing import normalize
from sqlmodel import Session, col, delete, select

from curation.analysers import check_models
from curation.settings import Settings
from curation.text.passages import Floats, pack_vector, unpack_vectors
from curation.topics.members import homes
from curation.topics.mentions import seeds_of, with_words_of
from models.bulk import insert_all, select_in
from models.database import Database
from models.steering import Capture, SeedVectors
from models.tables import Passage

_PER_SEED = 20
_MENTIONS_READ = 200
_NEAR = 0.3
_WORTH_OF_MENTION = 0.15


def capture(database: Database, settings: Settings, recent: Set[int]) -> None:
    """Each seed takes the best of the reports that mention it, however old, and of the recent ones near in meaning."""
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
    """0 is as near to the seed as the usual passage, and 1 is the seed itself, whatever the encoder's range."""
    cosines = normalize(seeds) @ normalize(passages).T
    usual = np.median(cosines, axis=1, keepdims=True)
    strengths: Floats = (cosines - usual) / np.maximum(1 - usual, 1e-6)
    return strengths
