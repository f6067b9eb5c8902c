"""Scoring term candidates with a model, and explaining the scores."""

from dataclasses import replace
from typing import Self

import numpy as np
from joblib import Parallel, delayed
from sqlmodel import Session

from curation.learning.scoring import Scorer, probabilities
from curation.learning.versions import serving
from curation.terms.candidates import Occurrences
from curation.terms.features import Describe, Precedents, describe, streamlined, taught_by
from curation.terms.sightings import Stored, occurrences, pending_among
from curation.terms.statistics import Statistics
from curation.terms.termhood import evidence, reasons, termhood
from curation.text.passages import Floats
from models.tables import Model
from models.vocabulary import Kind

_SCORED_AT_ONCE = 30_000


class TermRanker:
    """A term model, with the precedents that its features need."""

    def __init__(self, model: Model, precedents: Precedents, describing: Describe = describe) -> None:
        self.model, self.scorer = model, Scorer.unpack(model.weights)
        self._precedents, self._describe = precedents, describing

    @classmethod
    def serving(cls, session: Session) -> Self:
        """Return the ranker of the term model in service."""
        model = serving(session, Kind.TERM)
        assert model is not None, "retraining comes before any scoring"
        return cls.of(session, model)

    @classmethod
    def of(cls, session: Session, model: Model) -> Self:
        """Return the model's ranker, with precedents from the decisions that it was trained on."""
        precedents = Precedents()
        for key, accepted in taught_by(session, model.decision_ids if model.weights else []).values():
            precedents.add(key, accepted)
        return cls(model, precedents)

    def score(self, found: Occurrences, statistics: Statistics) -> Floats:
        """Return each candidate's score, from the statistical ranking alone if the model has no weights."""
        if self.scorer.weights is None:
            return probabilities(termhood(found, statistics))
        weights, describing = self.scorer.weights, self._describe
        if describing is describe:
            weights, describing = streamlined(weights, found)
        scorer = replace(self.scorer, weights=weights)

        def scores(rows: slice, some: Occurrences) -> Floats:
            return scorer.scores(describing(some, statistics[rows], self._precedents).features)

        parts = (delayed(scores)(*part) for part in found.in_chunks(_SCORED_AT_ONCE))
        return np.concatenate(Parallel(-1, "threading")(parts))

    def score_stored(self, session: Session, stored: Stored) -> Floats:
        """Return the scores of stored sightings, in the order of their rows."""
        scores: Floats = np.zeros(len(stored.rows), np.float64)
        for at, found, statistics in stored.parts(session):
            scores[at] = self.score(found, statistics)
        return scores

    def score_ids(self, session: Session, term_ids: list[int]) -> dict[int, float]:
        """Return the scores of those of the terms that are pending, by id."""
        rows = pending_among(session, term_ids)
        scores = self.score_stored(session, Stored(session, rows))
        return dict(zip((row.term_id for row in rows), scores.tolist(), strict=True))

    def explain(self, found: Occurrences, statistics: Statistics) -> list[list[str]]:
        """Return the main reasons for each candidate's score.

        The model is linear, so each aspect's contribution to the log odds is exact.
        """
        scorer = self.scorer
        parts = {aspect: scorer.prior_weight * part for aspect, part in evidence(found, statistics).items()}
        if scorer.weights is not None and scorer.centre is not None:
            learned = describe(found, statistics, self._precedents).parts(scorer.weights, scorer.centre)
            parts = {aspect: part + parts.get(aspect, 0) for aspect, part in learned.items()}
        return [reasons({aspect: float(part[row]) for aspect, part in parts.items()}) for row in range(len(statistics))]


def explain(session: Session, term_ids: list[int]) -> dict[int, list[str]]:
    """Return the reasons for the scores of those of the terms that are pending, by id.

    A decided term is left out: it is among the precedents, and would explain itself.
    """
    if not (rows := pending_among(session, term_ids)):
        return {}
    explained = TermRanker.serving(session).explain(*occurrences(session, rows))
    return dict(zip((row.term_id for row in rows), explained, strict=True))
