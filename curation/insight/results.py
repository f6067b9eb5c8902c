"""What counting answers with."""

from dataclasses import dataclass

SUPPORT = 5


@dataclass(frozen=True, slots=True)
class Rising:
    """The baseline runs from the period `baseline_from` up to this one. `q_value` is p, corrected for all topics."""

    topic_id: str
    topic: str
    period: str
    reports: int
    share: float
    baseline_from: str
    baseline_reports: int
    baseline_share: float
    q_value: float


@dataclass(frozen=True, slots=True)
class Risings:
    """`latest` is the last period that has reports."""

    by: str
    latest: str | None
    rising: list[Rising]


@dataclass(frozen=True, slots=True)
class FalseAlarms:
    """The share of the periods in which any topic is flagged: with the `real` dates, and with `shuffled` ones."""

    by: str
    periods: int
    shuffles: int
    real: float
    shuffled: float
