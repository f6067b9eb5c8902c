"""The multi-label classifier that files reports under labels, learning from example reports."""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg
from scipy.special import softmax
from sklearn.preprocessing import normalize

from curation.text.passages import Floats
from curation.topics.documents import Documents, likeness, meaning, neighbours

# Shared equally among the topics, so that the work of filing does not grow with history.
MOST_EXAMPLES = 3000
_SHARPNESS = 6
_LEAST_TRUST = 0.2
# 45% of a report's score comes from its 15 nearest reports.
_NEIGHBOURS = 15
_NEIGHBOURS_SAY = 0.45
# A report fits when it scores well above what any report does for any label, within bounds.
_LIFT, _MARGIN = 1.4, 0.03
_LOWEST_BAR, _HIGHEST_BAR = 0.08, 0.45
# Long reports share many words by chance, which lifts every score.
_CHANCE_LIFT, _HIGHEST_BAR_BY_CHANCE = 3.5, 0.3
# Labels far down the list are no rivals, however many there are.
_RIVALS = 7
# A label with this score fits outright, whatever else does.
_OUTRIGHT = 0.35
# A mention is more than a passing one when the report outscores this share of those without any.
_MENTION_OUTSCORES = 0.9


class Classifier[Label: Hashable]:
    """A linear least-squares SVM (Suykens and Vandewalle, 1999) for each label, on words and embeddings.

    `examples` has the labels of some of the documents, by id, and at least one label in all. The other documents give
    the baseline, and lend their scores to their nearest neighbours. A score is near 1 for what is like a label's
    examples and near 0 for what is like none, so one label is enough and no report has to have any.
    """

    def __init__(self, documents: Documents, examples: Mapping[int, Collection[Label]]) -> None:
        self._documents, self._centre = documents, documents.vectors.mean(axis=0)
        known = documents.only(spread(examples))
        self.labels = sorted({label for id_ in known.ids.tolist() for label in examples[id_]}, key=str)
        truth = np.array([[label in examples[id_] for label in self.labels] for id_ in known.ids.tolist()], np.float32)
        weights = example_weights(np.concatenate(list(likeness(known, known, self._centre))), truth)
        self._word_weights, self._meaning_weights = known.words.T @ weights, meaning(known, self._centre).T @ weights
        self._background = self._own_scores(documents)
        self._usual = self._background.mean(axis=0)
        by_chance = min(_CHANCE_LIFT * np.square(documents.words.mean(axis=0)).sum(), _HIGHEST_BAR_BY_CHANCE)
        self._bar = float(np.clip(_LIFT * self._usual.mean() + _MARGIN, max(by_chance, _LOWEST_BAR), _HIGHEST_BAR))

    def confidences(self, documents: Documents) -> Floats:
        """Return confidences from 0 to 1, with a row per document and a column per label. Rows need not sum to 1."""
        return self._confidences(self._scores(documents))

    def predict(
        self, documents: Documents, mentions: Mapping[Label, Collection[int]] | None = None
    ) -> dict[int, list[tuple[Label, float]]]:
        """Return each document's labels with their confidences, best first. One that fits none has an empty list.

        A document that `mentions` a label gets it too, unless it scores hardly above those that do not mention it.
        """
        scores = self._scores(documents)
        contends = (np.arange(len(self.labels)) == scores.argmax(axis=1)[:, None]) | (scores >= _OUTRIGHT)
        for label, ids in (mentions or {}).items():
            if label in self.labels and not (says := np.isin(documents.ids, list(ids))).all():
                at = self.labels.index(label)
                scores[says, at] += max(self._bar - float(np.quantile(scores[~says, at], _MENTION_OUTSCORES)), 0)
                contends[says, at] = True
        fits, confidences = contends & (scores >= self._bar), self._confidences(scores)
        return {
            id_: [(self.labels[at], float(row[at])) for at in sorted(np.flatnonzero(fit), key=lambda at: -row[at])]
            for id_, row, fit in zip(documents.ids.tolist(), confidences, fits, strict=True)
        }

    def _scores(self, documents: Documents) -> Floats:
        """Return each document's scores, blended with its neighbours' and raised by any passage that fits outright."""
        scores = self._own_scores(documents)
        if len(documents):
            scores += _NEIGHBOURS_SAY * (self._neighbours_scores(documents) - scores)
        # Examples are seldom a fair sample, so a label that everything leans to is marked down.
        scores -= self._usual / 2
        if documents.parts:
            of_parts = self._own_scores(documents.parts) - self._usual / 2
            telling = np.where(of_parts >= _OUTRIGHT, of_parts, -np.inf)
            np.maximum.at(scores, np.searchsorted(documents.ids, documents.parts.ids), telling)
        return scores

    def _own_scores(self, documents: Documents) -> Floats:
        by_meaning = meaning(documents, self._centre) @ self._meaning_weights
        scores: Floats = documents.words @ self._word_weights + by_meaning
        return scores

    def _neighbours_scores(self, documents: Documents) -> Floats:
        """Return the mean scores of each document's nearest neighbours, weighted by squared similarity."""
        nearest, alike = neighbours(documents, self._documents, _NEIGHBOURS)
        say = normalize(np.maximum(alike, 0) ** 2, norm="l1")
        scores: Floats = np.einsum("rn,rnl->rl", say, self._background[nearest])
        return scores

    def _confidences(self, scores: Floats) -> Floats:
        """Turn scores into confidences, by each label's odds against the other labels and against none.

        A rival's odds are capped, so two labels that both fit outright do not hold each other down.
        """
        odds: NDArray[Any] = np.exp(_SHARPNESS * scores)
        rivals = np.minimum(odds, np.exp(_SHARPNESS * _OUTRIGHT))
        leading = np.sort(rivals, axis=1)[:, -_RIVALS:]
        others = leading.sum(axis=1, keepdims=True) - np.maximum(rivals, leading[:, :1])
        confidences: Floats = odds / (odds + others + np.exp(_SHARPNESS * self._bar))
        return confidences


def example_weights(alike: Floats, truth: Floats) -> Floats:
    """Return each example's dual weight for each label, given the examples' similarities and true labels.

    Examples of rare labels count more, and those that the others contradict count less.
    """
    inverse = linalg.inv(alike + np.eye(len(truth), dtype=np.float32), assume_a="pos")
    left_out = truth - inverse @ truth / np.diag(inverse)[:, None]
    agreement = (softmax(_SHARPNESS * left_out, axis=1) * truth).sum(axis=1)
    rarity = (truth / truth.sum(axis=0)).max(axis=1)
    rarity[rarity == 0] = rarity[rarity > 0].mean()
    trust = rarity / rarity.mean() * (_LEAST_TRUST + np.where(truth.any(axis=1), agreement, 1))
    weights: Floats = linalg.cho_solve(linalg.cho_factor(alike + np.diag(1 / trust).astype(np.float32)), truth)
    return weights


def spread[Label: Hashable](examples: Mapping[int, Collection[Label]], most: int = MOST_EXAMPLES) -> set[int]:
    """Return the ids of at most `most` examples, balanced among the labels. Each label keeps those given first."""
    seen: Counter[Label | None] = Counter()
    by_turn = defaultdict(list)
    for id_, labels in examples.items():
        own: list[Label | None] = [*labels] or [None]
        by_turn[min(seen[label] for label in own)].append(id_)
        seen.update(own)
    return set([id_ for turn in sorted(by_turn) for id_ in by_turn[turn]][:most])
