"""Scoring terms with a model, and keeping the stored scores current."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sqlmodel import Session, col, func, select

from curation.learning.scoring import Scorer, cutoff, probabilities
from curation.learning.versions import serving
from curation.terms import sightings
from curation.terms.candidates import Occurrences
from curation.terms.features import Describe, describe, streamlined
from curation.terms.listing import BACKLOG
from curation.terms.precedents import Precedents, taught_by
from curation.terms.queue import arrange_queue
from curation.terms.reasons import reasons
from curation.terms.statistics import Statistics
from curation.terms.termhood import evidence, termhood
from curation.text.passages import Floats
from models.bulk import chunks, select_in, update_all
from models.database import Database
from models.tables import Decision, Model, Sighting, Term
from models.vocabulary import Kind, Status

_LOADED_AT_ONCE = 200_000
_SCORED_AT_ONCE = 50_000
# A batch with fewer candidates says little of how far to read the whole queue, so the backlog is counted in.
_TELLING_BATCH = 1000


class TermRanker:
    def __init__(self, model: Model, precedents: Precedents, describing: Describe = describe) -> None:
        self.model, self.scorer = model, Scorer.unpack(model.weights)
        self._precedents, self._describe = precedents, describing

    @classmethod
    def serving(cls, session: Session) -> Self:
        model = serving(session, Kind.TERM)
        assert model is not None, "retraining comes before any scoring"
        return cls.of(session, model)

    @classmethod
    def of(cls, session: Session, model: Model) -> Self:
        precedents = Precedents()
        for key, accepted in taught_by(session, model.decision_ids if model.weights else []).values():
            precedents.add(key, accepted)
        return cls(model, precedents)

    def score(self, found: Occurrences, statistics: Statistics) -> Floats:
        if self.scorer.weights is None:
            return probabilities(termhood(found, statistics))
        weights, describing = self.scorer.weights, self._describe
        if describing is describe:
            weights, describing = streamlined(weights, found)
        scorer, parts = replace(self.scorer, weights=weights), found.in_chunks(_SCORED_AT_ONCE)
        described = (describing(some, statistics[rows], self._precedents) for rows, some in parts)
        return np.concatenate([scorer.scores(description.features) for description in described])

    def score_stored(self, session: Session, rows: Sequence[Any]) -> dict[int, float]:
        scores: dict[int, float] = {}
        # Candidates of one passage go together, so that few word vectors are unpacked twice.
        for some in chunks(sorted(rows, key=lambda row: row.places), _LOADED_AT_ONCE):
            scored = self.score(*sightings.occurrences(session, some)).tolist()
            scores.update(zip((row.term_id for row in some), scored, strict=True))
        return scores

    def explain(self, found: Occurrences, statistics: Statistics) -> list[list[str]]:
        """The model is linear, so each aspect has an exact part in the log odds."""
        scorer = self.scorer
        parts = {aspect: scorer.prior_weight * part for aspect, part in evidence(found, statistics).items()}
        if scorer.weights is not None and scorer.centre is not None:
            learned = describe(found, statistics, self._precedents).parts(scorer.weights, scorer.centre)
            parts = {aspect: part + parts.get(aspect, 0) for aspect, part in learned.items()}
        return [reasons({aspect: float(part[row]) for aspect, part in parts.items()}) for row in range(len(statistics))]

    def store_scores(self, session: Session, scores: dict[int, float]) -> None:
        update_all(session, Term, ((id_, {"score": scores[id_], "model_id": self.model.id}) for id_ in sorted(scores)))


def put_in_service(database: Database, ranker: TermRanker, target_recall: float, newest: int | None) -> None:
    """Stores a new model, with its scores for the `newest` batch and the best of the older candidates."""
    with database.read() as session:
        fresh = ranker.score_stored(session, session.exec(sightings.pending().where(Sighting.batch_id == newest)).all())
        older = sightings.pending().where(Term.batch_id != newest).order_by(col(Term.score).desc()).limit(BACKLOG)
        backlog = ranker.score_stored(session, session.exec(older).all())
    with database.write() as session:
        session.add(ranker.model)
        session.flush()
        ranker.store_scores(session, fresh | backlog)
        arrange_queue(session)
        set_outlook(session, ranker.model, np.array(list(fresh.values())), newest, target_recall)


def set_outlook(session: Session, model: Model, pending: Floats, batch_id: int | None, target_recall: float) -> None:
    """From the scores of what is pending in the newest batch: how far to read, and how much is still to be found."""
    accepted = select(func.count()).select_from(Term).join(Decision, col(Decision.id) == Term.decision_id)
    found = session.exec(accepted.where(Term.status == Status.ACCEPTED, Decision.batch_id == batch_id)).one()
    model.unfound = round(pending.sum())
    sighted = select(Sighting.term_id).where(Sighting.batch_id == batch_id).limit(_TELLING_BATCH)
    if len(session.exec(sighted).all()) < _TELLING_BATCH:
        best = select(Term.score).where(Term.status == Status.PENDING).order_by(col(Term.score).desc())
        pending = np.array(session.exec(best.limit(BACKLOG)).all())
    model.cutoff = cutoff(pending, target_recall, found)


def rescore(database: Database, term_ids: list[int]) -> None:
    """For older candidates that retraining passed over, when someone asks for them."""
    with database.read() as session:
        ranker = TermRanker.serving(session)
        scores = ranker.score_stored(session, select_in(session, sightings.pending(), col(Term.id), term_ids))
    with database.write() as session:
        ranker.store_scores(session, scores)
        arrange_queue(session)


def explain(session: Session, term_ids: list[int]) -> dict[int, list[str]]:
    """For those that are pending: a decided term is among the precedents, and would explain itself."""
    if not (rows := select_in(session, sightings.pending(), col(Term.id), term_ids)):
        return {}
    explained = TermRanker.serving(session).explain(*sightings.occurrences(session, rows))
    return dict(zip((row.term_id for row in rows), explained, strict=True))
