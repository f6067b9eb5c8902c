"""Training the topic model, and scoring with it."""

import numpy as np
from sqlmodel import Session, col, select

from curation.learning.scoring import Scorer, cutoff
from curation.learning.svm import Examples, train
from curation.learning.versions import new_version
from curation.learning.window import read_window
from curation.topics.features import describe
from models.bulk import select_in
from models.database import Database
from models.tables import Model, Topic
from models.vocabulary import Kind, Status

_COST = 0.3


def trained(session: Session, window_size: int) -> Model:
    window, weights = read_window(session, Kind.TOPIC, window_size), None
    ids = [example.candidate_id for example in window.examples]
    packed = dict(select_in(session, select(Topic.id, Topic.features), col(Topic.id), ids))
    if window.has_both_classes:
        accepted = np.array([example.accepted for example in window.examples])
        weights = train(Examples.plain(describe([packed[id_] for id_ in ids]), accepted), _COST).pack()
    return new_version(window, weights)


def put_in_service(database: Database, model: Model, target_recall: float) -> None:
    with database.write() as session:
        session.add(model)
        session.flush()
        score_pending(session, model, target_recall)


def score_pending(session: Session, model: Model, target_recall: float) -> None:
    if pending := session.exec(select(Topic).where(Topic.status == Status.PENDING)).all():
        scores = Scorer.unpack(model.weights).scores(describe([topic.features for topic in pending]))
        for topic, score in zip(pending, scores.tolist(), strict=True):
            topic.score, topic.model_id = score, model.id
        model.cutoff = cutoff(scores, target_recall)
