"""Training the term model on a window of decisions."""

from itertools import groupby
from typing import Any

import numpy as np
from sqlmodel import Session, col

from curation.learning.scoring import Features
from curation.learning.svm import Examples, train
from curation.learning.versions import new_version
from curation.learning.window import Example, Window
from curation.terms import sightings
from curation.terms.features import Describe, describe
from curation.terms.patterns import learn_patterns
from curation.terms.precedents import Precedents, taught_by
from models.bulk import select_in
from models.tables import Model, Sighting, Term
from models.vocabulary import Status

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


def train_terms(session: Session, window: Window, describing: Describe = describe) -> tuple[Model, Precedents]:
    """Train a term model on the window's decisions, and return it, not yet stored, with its precedents."""
    taught = taught_by(session, [example.decision_id for example in window.examples])
    stands_for = _worth_describing(window.examples)
    precedents, parts, patterns = Precedents(), [], list[tuple[str, bool]]()
    presumed_for_each = min(_MOST_PRESUMED / max(len(window.examples), 1), _PRESUMED_FOR_EACH)
    for batch_id, group in groupby(window.examples, lambda example: example.batch_id):
        examples = list(group)
        if chosen := [example for example in examples if example in stands_for]:
            query = sightings.in_batch(batch_id).order_by(col(Sighting.term_id))
            rows = select_in(session, query, col(Sighting.term_id), [example.candidate_id for example in chosen])
            if describing is describe:
                rows += _undecided(session, batch_id, round(presumed_for_each * len(examples)))
            found, statistics = sightings.occurrences(session, rows)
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
    undecided = sightings.in_batch(batch_id).join(Term).where(Term.status == Status.PENDING)
    # Ids are hashes, so the first few are a fair sample.
    return list(session.exec(undecided.order_by(col(Sighting.term_id)).limit(round(presumed / _PRESUMED_SHARE))))


def _presumed(undecided: Features) -> Examples:
    """Return the undecided candidates that rank lowest statistically, as weak negatives.

    Without them the SVM would never meet an ordinary non-term.
    """
    count = int(len(undecided.prior) * _PRESUMED_SHARE)
    lowest = np.sort(np.argsort(undecided.prior, kind="stable")[:count])
    return Examples(undecided[lowest], np.zeros(count, bool), np.full(count, _PRESUMED_TRUST), np.ones(count))
