"""Storing each report's log odds of being on each accepted topic, and guessing a topic from them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, delete, select

from curation.text.passages import Floats, Integers
from curation.topics.members import canonical_ids, expert_filings, filings
from models.bulk import among, insert_all
from models.steering import TopicOdds

type Doubles = NDArray[np.float64]
type Mask = NDArray[np.bool_]

# A report is filed when it is more likely on the topic than not.
FILED_FROM = 0.5
# The log odds of what is certain, such as that a report with an excluding word is not on the topic.
CERTAIN = 20.0
# No topic is named as a guess unless its probability leads that of the next by this much.
_LEAST_LEAD = 0.03
# Before any check, the standard deviations of the errors in a topic's log odds: of a shift, of their scale, and of a
# further shift for the members of its accepted candidates.
PRIOR_ERRORS = np.array([0.7, 0.4, 0.5])
_STORED = np.dtype([("topic", "<i4"), ("log_odds", "<f2")])


@dataclass(frozen=True, slots=True)
class Odds:
    """Log odds, with a row for each of `reports` and a column for each of `topics`. Both ascend.

    NaN stands where a report has not been tried against a topic.
    """

    reports: Integers
    topics: list[int]
    values: Floats

    @classmethod
    def read(cls, session: Session, home: Mapping[int, int], reports: Iterable[int]) -> Self:
        """Read the reports' odds for the topics in `home`. A topic has the best odds of those merged into it."""
        ids, topics = np.array(sorted(reports), np.int64), sorted(set(home.values()))
        values = np.full((len(ids), len(topics)), np.nan, np.float32)
        query = select(TopicOdds.report_id, TopicOdds.packed)
        if topics and (rows := session.exec(query.where(among(session, col(TopicOdds.report_id), ids.tolist()))).all()):
            stored = np.frombuffer(b"".join(packed for _, packed in rows), _STORED)
            sizes = [len(packed) // _STORED.itemsize for _, packed in rows]
            row_starts = np.repeat(np.searchsorted(ids, [id_ for id_, _ in rows]) * len(topics), sizes)
            column_of = np.full(stored["topic"].max(initial=max(home)) + 1, -1, np.int32)
            column_of[list(home)] = np.searchsorted(topics, list(home.values()))
            wanted = (columns := column_of[stored["topic"]]) >= 0
            np.fmax.at(values.ravel(), (row_starts + columns)[wanted], stored["log_odds"][wanted].astype(np.float32))
        return cls(ids, topics, values)

    def of(self, topic: int) -> Floats:
        """Return one topic's column."""
        return self.values[:, self.topics.index(topic)]


def store_odds(session: Session, new: Odds) -> None:
    """Store these odds, and keep those that the same reports have for other accepted topics."""
    # A merged topic keeps its own column until the topic that it joined is filed again.
    kept = {id_: id_ for id_, home in canonical_ids(session).items() if home not in new.topics}
    old = Odds.read(session, kept, new.reports.tolist())
    stored = np.empty((len(new.reports), len(old.topics) + len(new.topics)), _STORED)
    stored["topic"], stored["log_odds"] = [*old.topics, *new.topics], np.hstack([old.values, new.values])
    session.exec(delete(TopicOdds).where(among(session, col(TopicOdds.report_id), new.reports.tolist())))
    rows = (
        {"report_id": id_, "packed": row[~np.isnan(row["log_odds"])].tobytes()}
        for id_, row in zip(new.reports.tolist(), stored, strict=True)
    )
    insert_all(session, TopicOdds, rows)


def probabilities(log_odds: NDArray[np.floating]) -> Doubles:
    """Apply the logistic function. SciPy has it too, but takes longer to import than a list takes to make."""
    found: Doubles = 1 / (1 + np.exp(-log_odds.astype(np.float64)))
    return found


def error_terms(log_odds: NDArray[np.floating], proposed: Mask) -> Doubles:
    """Return, for each report, what each of the `PRIOR_ERRORS` is multiplied by. The second is its log odds."""
    return np.column_stack([np.ones(len(log_odds)), log_odds, proposed])


class Likeliest(NamedTuple):
    """The topics that a report is filed under, each with its confidence, best first. Or else one that is a `guess`."""

    topics: list[tuple[int, float]]
    guess: bool = False


def likeliest_topics(session: Session, reports: Iterable[int]) -> dict[int, Likeliest]:
    """Return each report's accepted topics, or a guess that no expert has ruled out. One with neither is left out."""
    home = canonical_ids(session)
    odds = Odds.read(session, home, reports)
    ids, likely = odds.reports.tolist(), probabilities(odds.values)
    row_of, column_of = ({id_: at for at, id_ in enumerate(some)} for some in (ids, odds.topics))
    for (report, topic), belongs in expert_filings(session, home, ids).items():
        likely[row_of[report], column_of[topic]] = belongs
    found: dict[int, Likeliest] = {}
    for report, topic, confidence, _ in filings(session, home, ids):
        probability = float(likely[row_of[report], column_of[topic]])
        found.setdefault(report, Likeliest([])).topics.append(
            (topic, confidence if isnan(probability) else probability)
        )
    # Without odds, as in a workspace of an earlier release, confidences are on different scales.
    for report in found.keys() & set(odds.reports[~np.isnan(odds.values).all(axis=1)].tolist()):
        found[report].topics.sort(key=lambda one: -one[1])
    for report, row in zip(ids, np.nan_to_num(likely), strict=True):
        *_, second, best = 0, 0, *sorted(row.tolist())
        if report not in found and best - second >= _LEAST_LEAD:
            found[report] = Likeliest([(odds.topics[row.argmax()], best)], guess=True)
    return found
