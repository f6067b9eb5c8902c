"""The classifier that tells how likely each report is to be on a topic. Each topic is a yes-or-no question of its own.

A kernel ridge regression on words and embeddings scores the reports. A logistic curve turns scores into log odds, and
the audit's checks correct that curve. Its constants were chosen on the three labelled corpora in docs/figures.md.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from sklearn.preprocessing import normalize

from curation.learning.logistic import fit_logistic
from curation.text.corpus import Corpus
from curation.text.passages import Floats, Integers
from curation.topics.documents import Documents, similarity_rows
from curation.topics.odds import CERTAIN, PRIOR_ERRORS, Doubles, Mask, error_terms

# A topic learns from its latest examples of each kind, so that the work does not grow with history.
_MOST_EXAMPLES = 1000
# The weights of examples. A member of another accepted candidate is only likely not to be on the topic too.
_EXPERTS_WEIGHT, _EXAMPLE_WEIGHT, _OTHERS_WEIGHT = 4.0, 1.0, 0.5
# Unlabelled reports count against the topic too, with this weight between them all, and at most this each.
_UNLABELLED_WEIGHT, _MOST_FOR_UNLABELLED = 60, 0.15
# 40% of a report's score comes from its 15 nearest reports, whose scores have been blended so too.
_NEIGHBOURS, _NEIGHBOURS_SHARE, _STEPS_OF_SPREADING = 15, 0.4, 2
# Scores are measured in the score of a typical example, which is taken to be at least this.
_LEAST_TYPICAL = 0.15
# A vague topic's examples score below the usual, and its reports are less sure. So what passes halfway counts for less.
_HALFWAY, _USUAL_TYPICAL = 0.55, 0.65
# A lone example scores nothing once it is left out, so this many of the best other reports stand in for one more.
_STAND_INS = 5
# A passage that scores this well speaks for its whole report.
_TELLING_PASSAGE = 0.6
# Log odds before any check: for a score of 0, and their rise with the score and with its inverse hyperbolic sine.
_INTERCEPT, _SLOPE, _CURVE, _BEND = -4.1, 3.2, 1.3, 0.15
# Where unrelated reports' scores scatter, as long reports' do, a score says less. The scatter is measured between these
# quantiles. Past the cap, the topic is taken to be so common that it fills the median.
_SCATTER_PENALTY, _SCATTER_QUANTILES, _SCATTER_CAP = 4.5, (0.05, 0.5), 0.3
# What is added to the log odds of a candidate's member, of a mention of a seed, and of a counter-example.
_MEMBER_ODDS, _MENTION_ODDS, _COUNTER_ODDS = 0.4, 3.5, -3.0
_ROWS_AT_ONCE = 512

# What `_solve` returned for each topic, by all that it was trained on.
type Solutions = dict[tuple[bytes, ...], tuple[Floats, Floats]]


@dataclass(frozen=True, slots=True)
class Examples:
    """What is known of one topic, as ids of reports.

    `said` is whether an expert put a report in or took it out, and `chances` has those of them that the audit drew.
    `proposed` are the members of its accepted candidates, of which a split gave it the `inherited`. Its seeds took the
    `captured`. The `unlikely` went to another topic when this one was split off or imported. The last three go by its
    seeds and its excluding words.
    """

    said: dict[int, bool] = field(default_factory=dict)
    chances: dict[int, float] = field(default_factory=dict)
    proposed: set[int] = field(default_factory=set)
    inherited: set[int] = field(default_factory=set)
    captured: set[int] = field(default_factory=set)
    unlikely: set[int] = field(default_factory=set)
    mentioning: set[int] = field(default_factory=set)
    denying: set[int] = field(default_factory=set)
    excluded: set[int] = field(default_factory=set)

    @property
    def reports(self) -> set[int]:
        """Return the reports to learn from, beside the background."""
        by_hand = ([id_ for id_ in self.said if self.said[id_] is belongs] for belongs in (True, False))
        kinds: list[Collection[int]] = [*by_hand, self.proposed, self.captured, self.unlikely]
        return {id_ for kind in kinds for id_ in sorted(kind)[-_MOST_EXAMPLES:]}

    @property
    def positives(self) -> set[int]:
        """Return the reports that are taken to be on the topic."""
        unsaid = (self.proposed | self.captured) - self.excluded - self.said.keys()
        return unsaid | {id_ for id_, belongs in self.said.items() if belongs}


class Classifier:
    """Gives each document's log odds of being on a topic.

    All topics are set against one background: a `sample` of the documents, and the members of `accepted` candidates.
    Its kernel matrix is inverted once, and a topic's examples are a small update of that inverse. A document that is
    learnt from gets the score that it would have had without itself, so old and new reports are measured alike.

    Classifiers that share their `solutions` train each topic only once, while its examples stay the same.
    """

    def __init__(
        self,
        documents: Documents,
        sample: Collection[int],
        accepted: Collection[int],
        solutions: Solutions | None = None,
    ) -> None:
        self.ids, self._documents, self._solutions = documents.ids, documents, {} if solutions is None else solutions
        self._in_sample, self._in_background = self._among(sample), self._among({*sample, *accepted})
        self._centre = documents.vectors[self._in_sample].mean(axis=0)
        self._kernel, self._passage_kernel = self._kernels(self._in_background)
        unlabelled = min(_UNLABELLED_WEIGHT / self._in_sample.sum(), _MOST_FOR_UNLABELLED)
        self._weights = np.where(self._among(accepted), _OTHERS_WEIGHT, unlabelled)
        self._nearest, self._nearness = _neighbours(self._kernel, np.flatnonzero(self._in_background))

    @classmethod
    def of(cls, corpus: Corpus, sample: Collection[int], accepted: Collection[int], solutions: Solutions) -> Self:
        """Build a classifier of a corpus. What it says of a report does not depend on which others come along."""
        return cls(Documents.of(corpus, {*sample, *accepted}), sample, accepted, solutions)

    def log_odds(self, examples: Examples) -> Doubles:
        """Return each document's log odds, as if no expert had filed that very document."""
        said, mentioning = self._among(examples.said), self._among(examples.mentioning)
        is_positive = self._among(examples.positives) | mentioning & ~said
        counter = self._among(examples.unlikely | examples.denying) & ~self._among(examples.positives) & ~mentioning
        excluded, proposed = self._among(examples.excluded), self._among(examples.proposed)
        learnt = self._in_background | self._among(examples.reports)
        if not (is_positive & learnt).any():
            return np.where(mentioning, _MENTION_ODDS, -CERTAIN)
        weights = np.select([said, is_positive | counter], [_EXPERTS_WEIGHT, _EXAMPLE_WEIGHT], self._weights)
        scores = self._scores(learnt, weights, is_positive)
        scatter = min(np.ptp(np.quantile(scores[self._in_sample], _SCATTER_QUANTILES)), _SCATTER_CAP)
        odds = _INTERCEPT + _SLOPE * scores + _CURVE * np.arcsinh(scores / _BEND) - _SCATTER_PENALTY * scatter
        odds += _MEMBER_ODDS * proposed + _MENTION_ODDS * mentioning + _COUNTER_ODDS * (counter & ~said)
        checked = np.flatnonzero(self._among(examples.chances) & learnt & ~excluded)
        chances = np.array([examples.chances[id_] for id_ in self.ids[checked].tolist()])
        terms = error_terms(odds, proposed)
        odds += terms @ corrections(terms[checked], is_positive[checked], chances)
        return np.where(excluded, -CERTAIN, np.clip(odds, 1 - CERTAIN, CERTAIN - 1))

    def _scores(self, learnt: Mask, weights: Doubles, is_positive: Mask) -> Doubles:
        """Return scores that are near 1 for what is like the topic's examples, and near 0 for what is like none."""
        extra = learnt & ~self._in_background
        rows = np.r_[np.flatnonzero(self._in_background), np.flatnonzero(extra)]
        (kernel, passage_kernel), size = self._kernels(extra), self._kernel.shape[1]
        key = tuple(one[rows].tobytes() for one in (self.ids, self._in_sample, extra, weights, is_positive))
        if key not in self._solutions:
            across, square = kernel[self._in_background], kernel[extra] + np.diag(1 / weights[extra])
            noise_change = (1 / weights - 1 / self._weights)[self._in_background]
            self._solutions[key] = _solve(self._inverse, across, square, noise_change, is_positive[rows])
        duals, diagonal = self._solutions[key]
        scores = (self._kernel @ duals[:size] + kernel @ duals[size:]).astype(np.float64)
        fitted, scores[rows] = scores.copy(), is_positive[rows] - duals / diagonal
        own_part = fitted - scores
        own = scores
        for _ in range(_STEPS_OF_SPREADING):
            scores = own + _NEIGHBOURS_SHARE * ((self._nearness * scores[self._nearest]).sum(axis=1) - own)
        examples, others = scores[is_positive & learnt], np.sort(scores[~is_positive & self._in_background])
        stand_in = others[-_STAND_INS:].mean() if len(others) else 0
        typical = max((examples.sum() + stand_in) / len(examples), _LEAST_TYPICAL)
        if parts := self._documents.parts:
            owners = np.searchsorted(self.ids, parts.ids)
            of_parts = self._passage_kernel @ duals[:size] + passage_kernel @ duals[size:] - own_part[owners]
            np.maximum.at(scores, owners, np.where(of_parts >= _TELLING_PASSAGE * typical, of_parts, -np.inf))
        above = np.maximum(scores / typical - _HALFWAY, 0)
        return np.asarray(scores / typical - above * (1 - (typical / _USUAL_TYPICAL) ** 2))

    @cached_property
    def _inverse(self) -> Floats:
        square = self._kernel[self._in_background]
        square[np.diag_indices_from(square)] += 1 / self._weights[self._in_background]
        inverse: Floats = linalg.inv(square, assume_a="pos", overwrite_a=True)
        return inverse

    def _kernels(self, chosen: Mask) -> tuple[Floats, Floats]:
        """Return the similarities to the chosen documents: of all documents, and of the long ones' passages."""
        whole = self._documents
        others = Documents(self.ids[chosen], whole.vectors[chosen], whole.words[np.flatnonzero(chosen)])
        of_documents, of_passages = (
            np.concatenate(list(similarity_rows(some, others, self._centre)))
            if some and others
            else np.zeros((len(some or ()), len(others)), np.float32)
            for some in (whole, whole.parts)
        )
        return of_documents, of_passages

    def _among(self, ids: Collection[int]) -> Mask:
        return np.isin(self.ids, list(ids))


def _neighbours(kernel: Floats, rows: Integers) -> tuple[Integers, Floats]:
    """Return each document's nearest others among the `rows`, which the kernel has as columns, and their shares."""
    count, columns, closeness = min(_NEIGHBOURS, len(rows)), [], []
    for some in np.array_split(np.arange(len(kernel)), len(kernel) // _ROWS_AT_ONCE + 1):
        alike = np.where(some[:, None] == rows, 0, kernel[some].clip(0))
        columns.append(np.argpartition(alike, -count, axis=1)[:, -count:].copy())
        closeness.append(np.take_along_axis(alike, columns[-1], axis=1) ** 2)
    return rows[np.concatenate(columns)], normalize(np.concatenate(closeness), norm="l1")


def _solve(
    inverse: Floats, across: Floats, square: NDArray[np.floating], noise_change: Doubles, targets: Mask
) -> tuple[Floats, Floats]:
    """Return a ridge regression's dual weights, and the diagonal of its inverse, which leave-one-out scores need.

    `inverse` is that of the background's kernel plus noise. That noise changes by `noise_change` (Woodbury's
    identity). Examples are added that have the kernel `across` with it and `square` among themselves (block inversion).
    """
    changed, size = np.flatnonzero(noise_change), len(inverse)
    rows = inverse[changed]
    update = np.linalg.inv(np.diag(1 / noise_change[changed]) + rows[:, changed]).astype(np.float32) @ rows
    wanted = np.column_stack([targets[:size], across]).astype(np.float32)
    solved = inverse @ wanted - rows.T @ (update @ wanted)
    duals, bridge = solved[:, 0], solved[:, 1:]
    added = np.linalg.inv(square - across.T @ bridge).astype(np.float32)
    added_duals = added @ (targets[size:] - across.T @ duals)
    diagonal = np.diag(inverse) - (rows * update).sum(axis=0) + ((bridge @ added) * bridge).sum(axis=1)
    return np.r_[duals - bridge @ added_duals, added_duals], np.r_[diagonal, np.diag(added)]


def corrections(terms: Doubles, truth: Mask, chances: Doubles) -> Doubles:
    """Return the likeliest errors of the log odds, given the `error_terms` of checked reports and the expert's answers.

    This is Bayesian logistic regression, in which a report stands for more others the smaller its chance was.
    """
    # The second term is the log odds themselves, which count in full if there is no error.
    faultless, counts = np.array([0.0, 1.0, 0.0]), len(chances) / chances / (1 / chances).sum()
    return fit_logistic(terms, truth, faultless, PRIOR_ERRORS, counts) - faultless


def compete(ids: Integers, log_odds: Doubles, said: Sequence[Mapping[int, bool]]) -> Doubles:
    """Return the log odds of topics, one a column, given that a report is on at most one of them.

    An expert's filing under one topic rules the others out, and a topic that the report was taken out of is no rival.
    """
    put_in, taken_out = (
        np.column_stack([np.isin(ids, [id_ for id_ in own if own[id_] is belongs]) for own in said])
        for belongs in (True, False)
    )
    odds = np.where(taken_out, 0, np.exp(log_odds))
    against_rivals = log_odds - np.log1p(odds.sum(axis=1, keepdims=True) - odds)
    return np.where(put_in.any(axis=1, keepdims=True) & ~put_in, -CERTAIN, np.maximum(against_rivals, -CERTAIN))


def spread[Label: Hashable](examples: Mapping[int, Collection[Label]], most: int) -> set[int]:
    """Return the ids of at most `most` examples, balanced among the labels. Each label keeps those given first."""
    seen: Counter[Label | None] = Counter()
    by_turn = defaultdict(list)
    for id_, labels in examples.items():
        own: list[Label | None] = [*labels] or [None]
        by_turn[min(seen[label] for label in own)].append(id_)
        seen.update(own)
    return set([id_ for turn in sorted(by_turn) for id_ in by_turn[turn]][:most])
