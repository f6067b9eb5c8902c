"""Learning to rank from the termbase's terms, which give positive examples and no negative ones."""

from collections import Counter

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit
from sqlmodel import Session, col

from curation.learning.scoring import Features, Scorer
from curation.learning.svm import Examples, fit
from curation.terms import sightings
from curation.terms.features import describe
from curation.terms.listed import FEWEST_TO_LEARN_FROM, IS_LISTED, count_listed
from curation.terms.precedents import Precedents
from curation.terms.termhood import Aspect
from curation.terms.training import COST
from models.tables import Model, Sighting, Term
from models.vocabulary import Ranking, Status

_MOST_POSITIVES, _UNLABELLED = 1000, 1500
# Together, the positives weigh this much of the unlabelled.
_POSITIVE_WEIGHT = 0.25
# The statistical ranking counts as much as this many positives, and never less than half as much as they do.
_WORTH_OF_STATISTICS = 20
# A positive is worth this many decisions, most of which reject a near miss.
_WORTH_IN_DECISIONS = 4
# Of the log odds, among all candidates.
_SPREAD = 2


def add_termbase(session: Session, model: Model, precedents: Precedents) -> None:
    """Blend what the termbase's terms teach into a model that is not stored yet, changing it in place.

    The termbase's weight in the blend falls as decisions gather.
    """
    model.listed = count_listed(session)
    if model.listed < FEWEST_TO_LEARN_FROM:
        return
    listed = sightings.latest().add_columns(Sighting.batch_id).where(IS_LISTED)
    positives = session.execute(listed.order_by(col(Term.batch_id).desc(), Term.id).limit(_MOST_POSITIVES)).all()
    rows = list(positives)
    for batch_id, count in Counter(row.batch_id for row in positives).items():
        others = sightings.in_batch(batch_id).join(Term).where(Term.status != Status.ACCEPTED)
        # Ids are hashes, so the first few are a fair sample.
        rows += session.execute(others.order_by(Sighting.term_id).limit(_UNLABELLED * count // len(positives)))
    if len(rows) - len(positives) < FEWEST_TO_LEARN_FROM:
        return
    description = describe(*sightings.occurrences(session, rows), precedents)
    is_positive, sample = np.arange(len(rows)) < len(positives), description.features
    # Precedents are left to the decisions: a rejected candidate would find itself among them.
    description.dense[Aspect.PRECEDENTS][:] = 0
    decided = Scorer.unpack(model.weights)
    decisions = 0 if decided.weights is None else model.accepted + model.rejected
    share = len(positives) / (len(positives) + decisions / _WORTH_IN_DECISIONS)
    taught = from_positives(description.features, is_positive)
    model.weights = blended(decided, taught, share, sample[np.flatnonzero(~is_positive)]).pack()
    model.ranking = Ranking.SVM if decisions else Ranking.TERMBASE


def from_positives(features: Features, is_positive: NDArray[np.bool_]) -> Scorer:
    """Train a scorer to tell the positives from a random sample of unlabelled candidates.

    It ranks as one that knew the non-terms would (Elkan and Noto, 2008). It has no intercept, since positives alone
    cannot tell how many terms there are.
    """
    positives, others = is_positive.sum(), features[np.flatnonzero(~is_positive)]
    trust = np.where(is_positive, max(_POSITIVE_WEIGHT * len(others.prior) / positives, 1), 1)
    weights, _ = fit(Examples(features, is_positive, trust, np.ones(len(trust))), COST)
    weights /= (others @ weights).std() + 1e-6
    prior_weight = max(_WORTH_OF_STATISTICS / positives, 0.5) / (others.prior.std() + 1e-6)
    scale = _SPREAD / ((others @ weights + prior_weight * others.prior).std() + 1e-6)
    centre = np.r_[others.dense.mean(axis=0), others.sparse.mean(axis=0)].astype(np.float32)
    return Scorer((scale * weights).astype(np.float32), centre, float(scale * prior_weight))


def blended(decided: Scorer, taught: Scorer, share: float, sample: Features) -> Scorer:
    """Return a scorer that takes `share` of its log odds from `taught`, and the rest from `decided`.

    Both are linear in the same features, so they can be added. The intercept is set to expect as many terms in the
    sample as `decided` does.
    """
    assert taught.weights is not None
    weights = share * taught.weights + (0 if decided.weights is None else (1 - share) * decided.weights)
    prior_weight = share * taught.prior_weight + (1 - share) * decided.prior_weight
    odds = (prior_weight * sample.prior + sample @ weights).astype(float)
    expected = np.clip(decided.scores(sample).mean(), 1e-4, 1 - 1e-4)
    intercept = brentq(lambda shift: expit(odds + shift).mean() - expected, -odds.max() - 20, -odds.min() + 20)
    centre = taught.centre if decided.centre is None else decided.centre
    return Scorer(weights.astype(np.float32), centre, prior_weight, intercept)
