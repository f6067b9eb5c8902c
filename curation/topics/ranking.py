"""Scoring topic candidates with an SVM, and ordering them for review so that those likely to add most come first."""

from collections.abc import Sequence, Set

import numpy as np
from sqlmodel import Session, col, select

from curation.learning.logistic import Doubles
from curation.learning.scoring import Scorer, cutoff
from curation.learning.svm import Examples, train
from curation.learning.versions import new_version
from curation.learning.window import read_window
from curation.text.passages import Floats
from curation.topics.documents import Documents, neighbours
from curation.topics.features import Standing, describe, standing, subjects, with_standing
from curation.topics.members import canonical_ids, proposed_members
from curation.topics.odds import likeliest_topics
from models.bulk import select_in
from models.database import Database
from models.tables import Membership, Model, Topic
from models.vocabulary import Kind, Origin, Status

_COST = 0.3
_PRIOR_ALONE = 0.3
_AGREEING = 0.4
_NEAR = 0.7
_ORDERED = 300
_NEIGHBOURS = 10
# Up to the first, a candidate is no newer than chance makes some. From the second, it is surely new.
_NEWNESS = 0.15, 0.45


def trained(session: Session, window_size: int) -> Model:
    """Train a model on the window of topic decisions, and return it, not yet stored.

    It has no weights until the window has both acceptances and rejections.
    """
    window, weights = read_window(session, Kind.TOPIC, window_size), None
    ids = [example.candidate_id for example in window.examples]
    packed = dict(select_in(session, select(Topic.id, Topic.features), col(Topic.id), ids))
    if window.has_both_classes:
        accepted = np.array([example.accepted for example in window.examples])
        weights = train(Examples.plain(describe([packed[id_] for id_ in ids]), accepted), _COST).pack()
    return new_version(window, weights)


def put_in_service(database: Database, model: Model, target_recall: float) -> None:
    """Store a new model, and score the pending candidates with it."""
    with database.write() as session:
        session.add(model)
        session.flush()
        score_pending(session, model, target_recall)


def score_pending(session: Session, model: Model, target_recall: float) -> None:
    """Update each pending candidate's score, place in the queue and resembled topic, and the model's cutoff."""
    # A topic that an expert made has no features, and keeps its score when it is reopened.
    query = select(Topic).where(Topic.status == Status.PENDING, col(Topic.features) != b"").order_by(col(Topic.id))
    if not (pending := session.exec(query).all()):
        return
    standings = _standings(session, pending)
    packed = [with_standing(topic.features, now) for topic, now in zip(pending, standings, strict=True)]
    scorer = Scorer.unpack(model.weights) if model.weights else Scorer(prior_weight=_PRIOR_ALONE)
    scores = scorer.scores(describe(packed))
    nearest, nearness = _nearest_accepted(session, packed)
    # The SVM knows only subjects that were there before, so a new one is asked about whatever its score.
    new = np.array([topic.emergence for topic in pending])
    covered = np.maximum(np.array([now.covered for now in standings]) * (1 - new), nearness)
    order = places(np.maximum(scores, new) * np.sqrt([now.size for now in standings]), covered, subjects(packed))
    for at, topic in enumerate(pending):
        topic.features, topic.model_id = packed[at], model.id
        topic.score, topic.place = float(scores[at]), float(order[at])
        topic.resembles = standings[at].topic if standings[at].agreement >= _AGREEING else None
        topic.resembles = topic.resembles or (nearest[at] if nearness[at] >= _NEAR else None)
    model.cutoff = cutoff(scores, target_recall)


def _nearest_accepted(session: Session, packed: list[bytes]) -> tuple[list[int | None], Floats]:
    """Return, for each candidate, the accepted topic with the nearest subject, and the cosine."""
    home = canonical_ids(session)
    rows = sorted(select_in(session, select(Topic.id, Topic.features), col(Topic.id), home))
    if not (rows := [row for row in rows if row.features]):
        return [None] * len(packed), np.zeros(len(packed), np.float32)
    cosines = subjects(packed) @ subjects([row.features for row in rows]).T
    return [home[rows[at].id] for at in cosines.argmax(axis=1)], np.clip(cosines.max(axis=1), 0, 1)


def _standings(session: Session, pending: Sequence[Topic]) -> list[Standing]:
    members = proposed_members(session, (topic.id for topic in pending))
    reports = set[int]().union(*members.values())
    best = {report: likeliest.topics[0] for report, likeliest in likeliest_topics(session, reports).items()}
    in_rejected = select(Membership.report_id).join(Topic).where(Topic.status == Status.REJECTED)
    in_rejected = in_rejected.where(Membership.origin == Origin.CLUSTER)
    rejected = {report for (report,) in select_in(session, in_rejected, col(Membership.report_id), reports)}
    return [standing(members[topic.id], best, rejected) for topic in pending]


def newness(documents: Documents, batch: Set[int]) -> dict[int, float]:
    """Return how far each report of the batch has its nearest neighbours in the batch: 0 as by chance, 1 if all.

    The result is empty if there are too few earlier reports to tell.
    """
    new = documents.only(batch)
    if not len(documents) - len(new) >= _NEIGHBOURS or not len(new):
        return {}
    in_batch = np.isin(documents.ids, new.ids)
    shares = in_batch[neighbours(new, documents, _NEIGHBOURS)[0]].mean(axis=1)
    return dict(zip(new.ids.tolist(), ((shares - in_batch.mean()) / (1 - in_batch.mean())).tolist(), strict=True))


def emergence(of_members: list[float]) -> float:
    """Return the confidence, from 0 to 1, that a candidate's subject is new in its batch, from its members' newness."""
    return float(np.interp(np.mean(of_members), _NEWNESS, (0, 1)))


def places(scores: Doubles, covered: Doubles, directions: Floats) -> Doubles:
    """Return each candidate's priority for review: its score times the share of it that is not yet covered.

    Candidates are picked greedily, and each covers the later ones as far as their `directions` agree.
    """
    worth, waiting = np.zeros_like(scores), np.ones(len(scores), bool)
    for _ in range(min(_ORDERED, len(scores))):
        worth[waiting] = (scores * (1 - covered))[waiting]
        first = int(np.where(waiting, worth, -np.inf).argmax())
        waiting[first] = False
        covered = np.maximum(covered, np.minimum(directions @ directions[first], 1))
    return worth
