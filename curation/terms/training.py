"""Training the term model on a window of decisions, or on the termbase's terms, which give only positive examples."""

from collections import Counter
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import brentq
from scipy.special import expit
from sqlmodel import Session, col

from curation.learning.scoring import Features, Scorer
from curation.learning.svm import Examples, fit, train
from curation.learning.versions import new_version
from curation.learning.window import Example, Window
from curation.terms.features import Describe, Precedents, describe, taught_by
from curation.terms.listed import FEWEST_TO_LEARN_FROM, IS_LISTED, count_listed
from curation.terms.patterns import learn_patterns
from curation.terms.sightings import in_batch, latest, occurrences
from curation.terms.termhood import Aspect
from models.bulk import select_in
from models.tables import Model, Sighting, Term
from models.vocabulary import Ranking, Status

COST = 0.03
# The highest-scored rejections all train, with a sample of the rest: only examples near the margin shape an SVM.
_HARDEST_REJECTED = 6000
_OTHER_REJECTED = 2000
# Reviewers see only the head of the queue, so up to this many pending candidates serve as weak negatives.
_MOST_PRESUMED = 1500
_PRESUMED_FOR_EACH = 1.5
# They come from this lower share of the statistical ranking.
_PRESUMED_SHARE = 0.6
# Each has this much of a decision's weight.
_PRESUMED_TRUST = 0.3
_MOST_POSITIVES, _UNLABELLED = 1000, 1500
# Together, the positives weigh this much of the unlabelled.
_POSITIVE_WEIGHT = 0.25
# The statistical ranking counts as much as this many positives, and never less than half as much as they do.
_WORTH_OF_STATISTICS = 20
# A positive is worth this many decisions, most of which reject a near miss.
_WORTH_IN_DECISIONS = 4
# Of the log odds, among all candidates.
_SPREAD = 2


def train_terms(session: Session, window: Window, describing: Describe = describe) -> tuple[Model, Precedents]:
    """Train a term model on the window's decisions, and return it, not yet stored, with its precedents."""
    taught = taught_by(session, [example.decision_id for example in window.examples])
    stands_for = _worth_describing(window.examples)
    precedents, parts, patterns = Precedents(), [], list[tuple[str, bool]]()
    presumed_for_each = min(_MOST_PRESUMED / max(len(window.examples), 1), _PRESUMED_FOR_EACH)
    for batch_id, group in groupby(window.examples, lambda example: example.batch_id):
        examples = list(group)
        if chosen := [example for example in examples if example in stands_for]:
            query = in_batch(batch_id).order_by(col(Sighting.term_id))
            rows = select_in(session, query, col(Sighting.term_id), [example.candidate_id for example in chosen])
            if describing is describe:
                rows += _undecided(session, batch_id, round(presumed_for_each * len(examples)))
            found, statistics = occurrences(session, rows)
            accepted, decided = np.array([example.accepted for example in chosen]), np.arange(len(chosen))
            patterns += zip(found.spans[found.firsts[decided]].patterns(found.corpus), accepted.tolist(), strict=True)
            # Each batch is described by the decisions before it. Its own would give the answers away.
            features, counts = describing(found, statistics, precedents).features, [stands_for[e] for e in chosen]
            parts.append(Examples(features[decided], accepted, np.ones(len(chosen)), np.array(counts)))
            parts.append(_presumed(features[np.arange(len(chosen), len(rows))]))
        for example in examples:
            precedents.add(*taught[example.decision_id])
    model = new_version(window, train(Examples.stack(parts), COST).pack() if window.has_both_classes else None)
    model.patterns = learn_patterns(patterns)
    return model, precedents


def _worth_describing(examples: list[Example]) -> dict[Example, float]:
    """Return the examples to train on, each with how many it stands for.

    Of very many rejections, those that scored highest are nearest the margin, so only the others are sampled.
    """
    rejected = sorted((example for example in examples if not example.accepted), key=lambda example: -example.score)
    others = rejected[_HARDEST_REJECTED:]
    step = len(others) // _OTHER_REJECTED + 1
    kept = [*(example for example in examples if example.accepted), *rejected[:_HARDEST_REJECTED]]
    return dict.fromkeys(kept, 1.0) | dict.fromkeys(others[::step], step)


def _undecided(session: Session, batch_id: int, presumed: int) -> list[Any]:
    """Return a sample of the batch's pending sightings, large enough to give `presumed` weak negatives."""
    undecided = in_batch(batch_id).join(Term).where(Term.status == Status.PENDING)
    # Ids are hashes, so the first few are a fair sample.
    return list(session.exec(undecided.order_by(col(Sighting.term_id)).limit(round(presumed / _PRESUMED_SHARE))))


def _presumed(undecided: Features) -> Examples:
    """Return the undecided candidates that rank lowest statistically, as weak negatives.

    Without them the SVM would never meet an ordinary non-term.
    """
    count = int(len(undecided.prior) * _PRESUMED_SHARE)
    lowest = np.sort(np.argsort(undecided.prior, kind="stable")[:count])
    return Examples(undecided[lowest], np.zeros(count, bool), np.full(count, _PRESUMED_TRUST), np.ones(count))


def add_termbase(session: Session, model: Model, precedents: Precedents) -> None:
    """Blend what the termbase's terms teach into a model that is not stored yet, changing it in place.

    The termbase's weight in the blend falls as decisions gather.
    """
    model.listed = count_listed(session)
    if model.listed < FEWEST_TO_LEARN_FROM:
        return
    listed = latest().add_columns(Sighting.batch_id, Term.language).where(IS_LISTED)
    positives = session.execute(listed.order_by(col(Term.batch_id).desc(), Term.id).limit(_MOST_POSITIVES)).all()
    rows = list(positives)
    # Each is set against candidates of its own language, or the model would learn to favour the termbase's languages.
    for (batch_id, language), count in Counter((row.batch_id, row.language) for row in positives).items():
        others = in_batch(batch_id).join(Term).where(Term.status != Status.ACCEPTED, Term.language == language)
        # Ids are hashes, so the first few are a fair sample.
        rows += session.execute(others.order_by(Sighting.term_id).limit(_UNLABELLED * count // len(positives)))
    if len(rows) - len(positives) < FEWEST_TO_LEARN_FROM:
        return
    description = describe(*occurrences(session, rows), precedents)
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
