"""What becomes of topics when some of their reports go."""

from collections.abc import Iterable, Set

from sqlmodel import Session, col, select

from curation.text.folding import fold
from curation.text.stored import read_reports
from curation.topics.clustering import SMALLEST_TOPIC
from curation.topics.members import proposed_members
from models.bulk import among
from models.tables import Membership, Topic
from models.vocabulary import Status


def forget_members(session: Session, gone: Set[int]) -> set[int]:
    """Gives the topics that had any of the reports. None is deleted, since an answer about it may be on its way."""
    ids = set(session.exec(select(Membership.topic_id).where(among(session, col(Membership.report_id), gone))))
    for id_, members in proposed_members(session, sorted(ids)).items():
        if gone.isdisjoint(members):
            continue
        topic, left = session.get_one(Topic, id_), set(members) - gone
        corpus = read_reports(session, left, word_vectors=False)
        text = f" {' '.join(corpus.keys[form] for form in corpus.form_at.tolist())} "
        topic.keywords = [keyword for keyword in topic.keywords if f" {fold(keyword).lower()} " in text]
        if len(left) < SMALLEST_TOPIC:
            supersede([topic])
    return ids


def supersede(topics: Iterable[Topic]) -> None:
    """They are not asked about again. What was decided, or is yet to arrive, still counts."""
    for topic in list(topics):
        topic.superseded = True
        topic.status = Status.SUPERSEDED if topic.status is Status.PENDING else topic.status
