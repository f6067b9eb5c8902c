"""Keeping the stored scores of terms current."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np
from sqlmodel import Session, col, func, select

from curation.learning.scoring import cutoff
from curation.reports.batches import newest_batch_id
from curation.settings import Settings
from curation.terms import sightings
from curation.terms.listing import BACKLOG
from curation.terms.queue import arrange_queue
from curation.terms.ranking import TermRanker
from curation.text.passages import Floats
from models.bulk import update_all
from models.database import Database
from models.tables import Decision, Model, Sighting, Term
from models.vocabulary import Status

# A batch with fewer candidates says little of how far to read the whole queue, so the backlog is counted in.
_FEWEST_CANDIDATES = 1000
# Retraining stores the scores of this many of the best, and of all that are recommended. The rest keep an earlier
# model's score until they are reached.
_HEAD = 2 * BACKLOG


class Pending(NamedTuple):
    """The terms for a new model to score: `fresh` rows from the `newest` batch, then the best of the older ones."""

    newest: int | None
    fresh: int
    rows: Sequence[Any]
    stored: sightings.Stored


def read_pending(database: Database, newest: int | None) -> Pending:
    """Read the pending terms that a new model will score. This needs no model, so it can run while one trains."""
    pending = sightings.pending().add_columns(col(Term.score))
    with database.read() as session:
        # In a fixed order, since a score's last digits depend on its row.
        fresh = sorted(session.execute(pending.where(Sighting.batch_id == newest)), key=itemgetter(0))
        older = pending.where(Term.batch_id != newest).order_by(col(Term.score).desc(), col(Term.id).desc())
        rows = [*fresh, *session.execute(older.limit(BACKLOG))]
        return Pending(newest, len(fresh), rows, sightings.Stored(session, rows))


def put_in_service(database: Database, ranker: TermRanker, pending: Pending, settings: Settings) -> None:
    """Store a new model, and its scores of the terms that were or now are near the head of the queue.

    Writing takes as long as scoring, so the rest are left until they are asked for.
    """
    with database.read() as session:
        scores = ranker.score_stored(session, pending.stored)
    fresh, before = scores[: pending.fresh], np.array([row.score for row in pending.rows])
    with database.write() as session:
        session.add(ranker.model)
        session.flush()
        head = np.sort(scores)[-_HEAD:].min(initial=_cutoff(fresh, settings))
        written = np.flatnonzero(np.maximum(before, scores) >= head)
        _store(session, ranker, {pending.rows[at].term_id: float(scores[at]) for at in written.tolist()})
        set_outlook(session, ranker.model, fresh, pending.newest, settings)


def set_outlook(session: Session, model: Model, pending: Floats, batch_id: int | None, settings: Settings) -> None:
    """Set the model's cutoff for recommending, and its estimate of how many terms are still to be found.

    `pending` holds the scores of the newest batch's pending terms.
    """
    accepted = select(func.count()).select_from(Term).join(Decision, col(Decision.id) == Term.decision_id)
    found = session.exec(accepted.where(Term.status == Status.ACCEPTED, Decision.batch_id == batch_id)).one()
    model.unfound = round(pending.sum())
    sighted = select(Sighting.term_id).where(Sighting.batch_id == batch_id).limit(_FEWEST_CANDIDATES)
    if len(session.exec(sighted).all()) < _FEWEST_CANDIDATES:
        best = select(Term.score).where(Term.status == Status.PENDING).order_by(col(Term.score).desc())
        pending = np.array(session.exec(best.limit(BACKLOG)).all())
    model.cutoff = _cutoff(pending, settings, found)


def _cutoff(scores: Floats, settings: Settings, found: int = 0) -> float:
    return cutoff(scores, settings.target_recall, found) if settings.target_recall else settings.min_yield


def rescore(database: Database, term_ids: list[int]) -> None:
    """Score the pending terms with the serving model and store the scores, for those that retraining passed over."""
    with database.read() as session:
        ranker = TermRanker.serving(session)
        scores = ranker.score_ids(session, term_ids)
    with database.write() as session:
        _store(session, ranker, scores)


def rescore_head(database: Database, batch_id: int, settings: Settings) -> None:
    """Score a batch's best pending terms again with the serving model, after their features have changed."""
    query = select(Term.id, Term.score).where(Term.batch_id == batch_id, Term.status == Status.PENDING)
    with database.read() as session:
        if (ranker := TermRanker.serving(session)).scorer.weights is None:
            return
        before = dict(session.exec(query.order_by(col(Term.score).desc(), col(Term.id))).all())
        scores = ranker.score_ids(session, sorted([*before][:_HEAD]))
    with database.write() as session:
        _store(session, ranker, scores)
        if (newest_batch_id(session) or 0) <= batch_id:
            pending = np.array([*(before | scores).values()], np.float32)
            set_outlook(session, session.get_one(Model, ranker.model.id), pending, batch_id, settings)


def rescore_unscored(database: Database) -> None:
    """Score the pending terms whose stored score came from reports that have been removed."""
    unscored = col(Term.model_id).is_(None), col(Term.batch_id).is_not(None), Term.status == Status.PENDING
    with database.read() as session:
        ids = list(session.exec(select(Term.id).where(*unscored).order_by(col(Term.id))))
    if ids:
        rescore(database, ids)


def _store(session: Session, ranker: TermRanker, scores: dict[int, float]) -> None:
    scored = sorted(scores.items())
    update_all(session, Term, ((id_, {"score": score, "model_id": ranker.model.id}) for id_, score in scored))
    arrange_queue(session)
