"""The reports most like a report or a text, and why."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.recurrences.features import features_of, telling_words, word_columns
from curation.recurrences.history import History
from curation.recurrences.neighbours import NOBODY
from curation.recurrences.passages import READ, as_written, marked, weightiest
from curation.recurrences.results import Similar, SimilarReport
from curation.recurrences.widening import LETTERS, corrections, other_names
from curation.text.passages import Floats, Integers, unpack_vectors
from models.bulk import among
from models.recurrences import Profile
from models.tables import Report

_DATE = re.compile(r"[0-9]{4}(?:-(?:0[1-9]|1[0-2])(?:-(?:0[1-9]|[12][0-9]|3[01]))?)?")
_WORDS_SHOWN = 6
# With fewer telling words, a text is a list of keywords.
_SHORTEST_STORY = 20


@dataclass(frozen=True, slots=True)
class Within:
    """Dates are ISO text, and a year or a month takes in all of its days."""

    site: str | None = None
    since: str | None = None
    until: str | None = None

    def __post_init__(self) -> None:
        for bound in filter(None, (self.since, self.until)):
            if not _DATE.fullmatch(bound):
                raise InputError(f"{bound!r} is not a date. Write it as YYYY, YYYY-MM or YYYY-MM-DD.")


class _Query(NamedTuple):
    text: str
    vector: Floats
    corrected: dict[str, str]
    row: int = NOBODY


def like_report(session: Session, history: History | None, name: str, within: Within, limit: int) -> Similar:
    found = session.exec(select(Report, Profile.vector).join(Profile).where(Report.name == name)).first()
    if found is None or history is None:
        raise InputError(f"No report has the id {name!r}, or its batch is still being ingested.")
    report, vector = found
    (row,), allowed = history.rows([report.id]), _allowed(history, within)
    return _ranked(session, history, _Query(report.content, unpack_vectors([vector])[0], {}, row), allowed, limit)


def like_text(
    session: Session, history: History, text: str, embed: Callable[[str], Floats], within: Within, limit: int
) -> Similar:
    # A command line hands over undecodable bytes as lone surrogates, which no tokeniser takes.
    text = text.encode(errors="replace").decode()
    corrected = corrections(session, text)
    meant = LETTERS.sub(lambda word: corrected.get(word[0], word[0]), text)
    return _ranked(session, history, _Query(meant, embed(meant[:READ]), corrected), _allowed(history, within), limit)


def _ranked(session: Session, history: History, asking: _Query, rows: Integers, limit: int) -> Similar:
    (text, vector, corrected, own_row), rows = asking, rows[rows != asking.row]
    space, widened, words = history.space, other_names(session, text), telling_words(text)
    own = set(words)
    names = [run for others in widened.values() for name in others if not own.issuperset(run := telling_words(name))]
    also = [*names, *([typo.lower()] for typo in corrected)]
    features = features_of(text, also, is_story=len(words) >= _SHORTEST_STORY)
    # Boilerplate comes near any long text, but a few keywords are not misled so.
    fullness = min(len(features) / max(space.weighing.usual_length, 1), 1) ** 2
    scores = space.to_text(features, vector) - fullness * history.neighbours.discounts(own_row)
    best = rows[np.argsort(-scores[rows], kind="stable")[:limit]]
    asked = sorted(own.union(*also))
    weights = dict(zip(asked, (space.weighing.rarity(word_columns(asked)) ** 2).tolist(), strict=True))
    query = select(Report).where(among(session, col(Report.id), history.ids[best].tolist()))
    reports = {report.id: report for report in session.exec(query)}
    found = [
        _explained(reports[int(history.ids[row])], history.occasions[row].when, float(scores[row]), weights)
        for row in best.tolist()
        if scores[row] > 0
    ]
    return Similar(found, corrected, widened)


def _allowed(history: History, within: Within) -> Integers:
    if within == Within():
        return np.arange(len(history.ids))
    return np.flatnonzero([one.is_within(within.site, within.since, within.until) for one in history.occasions])


def _explained(report: Report, date: str | None, score: float, weights: dict[str, float]) -> SimilarReport:
    content = report.content[:READ]
    shared = sorted(weights.keys() & telling_words(content), key=lambda word: (-weights[word], word))
    words = as_written(content, shared[:_WORDS_SHOWN])
    passage = marked(weightiest(report.text, weights), weights)
    return SimilarReport(report.name, report.title, date, report.site, round(score, 3), words, passage)
