"""Training the term model, and scoring with it."""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, Self

import numpy as np
from sqlmodel import Session, and_, col, select

from curation.learning.features import Features
from curation.learning.scoring import Scorer, cutoff, probabilities
from curation.learning.versions import new_version, serving
from curation.learning.window import read_window
from curation.terms.candidates import Occurrences, passages_of
from curation.terms.features import describe
from curation.terms.listing import BACKLOG
from curation.terms.patterns import learn_patterns
from curation.terms.precedents import Precedents
from curation.terms.termhood import termhood
from curation.text.folding import fold
from curation.text.passages import Floats, unpack_vectors
from curation.text.stored import read_passages
from models.bulk import chunks, select_in, update_all
from models.database import Database
from models.tables import Decision, Model, Sighting, Term
from models.vocabulary import Kind, Status, Verdict

_COST = 0.03
_SCORED_AT_ONCE = 8192
_LOADED_AT_ONCE = 200_000


class TermRanker:
    def __init__(self, model: Model, precedents: Precedents) -> None:
        self.model, self.scorer, self.precedents = model, Scorer.unpack(model.weights), precedents

    @classmethod
    def serving(cls, session: Session) -> Self:
        model = serving(session, Kind.TERM)
        assert model is not None, "retraining comes before any scoring"
        return cls.of(session, model)

    @classmethod
    def of(cls, session: Session, model: Model) -> Self:
        precedents = Precedents()
        for key, accepted in _taught(session, model.decision_ids if model.weights else []).values():
            precedents.add(key, accepted)
        return cls(model, precedents)

    @classmethod
    def trained(cls, session: Session, window_size: int) -> Self:
        """Its model is not stored yet."""
        window, precedents = read_window(session, Kind.TERM, window_size), Precedents()
        taught = _taught(session, [example.decision_id for example in window.examples])
        parts, patterns = [], []
        for batch_id, group in groupby(window.examples, lambda example: example.batch_id):
            examples = {example.candidate_id: example for example in group}
            query = _sightings().where(Sighting.batch_id == batch_id)
            found, statistics = _occurrences(session, select_in(session, query, col(Sighting.term_id), examples))
            # Each batch is described by the decisions before it. Its own would give the answers away.
            parts.append(describe(found, statistics, precedents))
            patterns += found.spans[found.firsts].patterns(found.corpus)
            for example in examples.values():
                precedents.add(*taught[example.decision_id])
        accepted, weights = [example.accepted for example in window.examples], None
        if window.has_both_classes:
            from curation.learning.svm import train

            weights = train(Features.stack(parts), np.array(accepted), _COST).pack()
        model = new_version(window, weights)
        model.patterns = learn_patterns(zip(patterns, accepted, strict=True))
        return cls(model, precedents)

    def score(self, found: Occurrences, statistics: Floats) -> Floats:
        if self.scorer.weights is None:
            return probabilities(termhood(found, statistics))
        groups = np.arange(len(statistics)) // _SCORED_AT_ONCE
        chosen = (groups == group for group in range(groups[-1] + 1))
        features = (describe(found.of(some), statistics[some], self.precedents) for some in chosen)
        return np.concatenate([self.scorer.scores(some) for some in features])

    def score_stored(self, session: Session, sightings: Sequence[Any]) -> dict[int, float]:
        scores: dict[int, float] = {}
        # Candidates of one passage go together, so that few word vectors are unpacked twice.
        for some in chunks(sorted(sightings, key=lambda row: row.places), _LOADED_AT_ONCE):
            scores.update(
                zip((row.term_id for row in some), self.score(*_occurrences(session, some)).tolist(), strict=True)
            )
        return scores

    def store_scores(self, session: Session, scores: dict[int, float]) -> None:
        update_all(session, Term, ((id_, {"score": scores[id_], "model_id": self.model.id}) for id_ in sorted(scores)))


def put_in_service(database: Database, ranker: TermRanker, target_recall: float, newest: int | None) -> None:
    """Stores a new model, with its scores for the `newest` batch and the best of the older candidates."""
    with database.read() as session:
        fresh = ranker.score_stored(session, session.exec(_pending().where(Sighting.batch_id == newest)).all())
        older = _pending().where(Term.batch_id != newest).order_by(col(Term.score).desc()).limit(BACKLOG)
        backlog = ranker.score_stored(session, session.exec(older).all())
    ranker.model.cutoff = cutoff(np.array(list((fresh or backlog).values())), target_recall)
    with database.write() as session:
        session.add(ranker.model)
        session.flush()
        ranker.store_scores(session, fresh | backlog)


def rescore(database: Database, term_ids: list[int]) -> None:
    """For older candidates that retraining passed over, when someone asks for them."""
    with database.read() as session:
        ranker = TermRanker.serving(session)
        scores = ranker.score_stored(session, select_in(session, _pending(), col(Term.id), term_ids))
    with database.write() as session:
        ranker.store_scores(session, scores)


def _sightings() -> Any:
    return select(Sighting.term_id, Sighting.places, Sighting.statistics).order_by(col(Sighting.term_id))


def _pending() -> Any:
    latest = and_(Sighting.term_id == Term.id, Sighting.batch_id == Term.batch_id)
    return _sightings().order_by(None).join(Term, latest).where(Term.status == Status.PENDING)


def _occurrences(session: Session, sightings: Sequence[Any]) -> tuple[Occurrences, Floats]:
    places = [sighting.places for sighting in sightings]
    found = Occurrences.unpack(read_passages(session, passages_of(places)), places)
    return found, unpack_vectors([sighting.statistics for sighting in sightings])


def _taught(session: Session, decision_ids: list[int]) -> dict[int, tuple[str, bool]]:
    """Each decision's term, folded, and whether it was accepted."""
    rows = select_in(session, select(Decision.id, Decision.shown, Decision.verdict), col(Decision.id), decision_ids)
    return {id_: (fold(shown["label"]), verdict is Verdict.ACCEPT) for id_, shown, verdict in rows}
