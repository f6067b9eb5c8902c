"""Classifiers and their work, as users see them."""

from dataclasses import dataclass
from datetime import datetime

from curation.categories.scores import Score
from models.vocabulary import Learner, Outcome


@dataclass(frozen=True, slots=True)
class ClassifierSummary:
    """`overall` pools the categories, and `mean_f` counts each alike. Both are of the `tested` reports."""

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
    report_id: str
    title: str | None
    column: str
    category: str
    confidence: float
    outcome: Outcome
