"""Classifiers and their assignments as users see them, with precision, recall and F."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime
from statistics import fmean
from typing import Self

from models.vocabulary import Learner, Outcome


@dataclass(frozen=True, slots=True)
class ClassifierSummary:
    """A stored classifier, and its scores on the `tested` reports.

    `overall` pools the categories, and `mean_f` counts each alike.
    """

    column: str
    learner: Learner
    terms: int | None
    separator: str
    trained_at: datetime
    examples: int
    tested: int
    overall: Score
    mean_f: float | None
    scores: list[Score]

    @property
    def description(self) -> str:
        return (
            f"Trained {self.learner} for the column {self.column!r} on {self.examples:,} reports. On the latest "
            f"{self.tested:,}, held out, precision was {self.overall.precision or 0:.2f}, "
            f"recall {self.overall.recall or 0:.2f} and F {self.overall.f or 0:.2f}."
        )


@dataclass(frozen=True, slots=True)
class Classified:
    """A category that a report was given, or one of its labels that was missed."""

    report_id: str
    title: str | None
    column: str
    category: str
    confidence: float
    outcome: Outcome


@dataclass(frozen=True, slots=True)
class Score:
    """A category's precision, recall and F, on labelled reports that the classifier had not seen.

    A figure is None where it would be 0 of 0. `predicted` counts the reports without labels that were given the
    category.
    """

    category: str
    precision: float | None
    recall: float | None
    f: float | None
    right: int
    wrong: int
    missed: int
    predicted: int

    @classmethod
    def of(cls, category: str, counts: Counter[Outcome]) -> Self:
        right, wrong, missed = counts[Outcome.RIGHT], counts[Outcome.WRONG], counts[Outcome.MISSED]
        precision, recall = _share(right, right + wrong), _share(right, right + missed)
        f = _share(2 * right, 2 * right + wrong + missed)
        return cls(category, precision, recall, f, right, wrong, missed, counts[Outcome.PREDICTED])


def scores_of(counts: Mapping[str, Counter[Outcome]]) -> list[Score]:
    """Return each category's score from its counts of outcomes, the largest category first."""
    scores = (Score.of(category, outcomes) for category, outcomes in counts.items())
    return sorted(scores, key=lambda score: (-score.right - score.missed, score.category))


def pooled(counts: Mapping[str, Counter[Outcome]]) -> Score:
    """Return the micro-averaged score, in which each label counts alike."""
    return Score.of("all", sum(counts.values(), Counter()))


def mean_f(scores: Iterable[Score]) -> float | None:
    """Return the macro-averaged F, over the categories that some tested report has."""
    tested = [score.f or 0 for score in scores if score.recall is not None]
    return fmean(tested) if tested else None


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
