"""Building each report's profile: all that finding recurrences needs of it, so that its text is read only once."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import batched
from typing import Any

import numpy as np
from sqlmodel import Session, col, delete, select

from curation.recurrences.citations import find_references
from curation.recurrences.event_dates import clock_times
from curation.recurrences.features import features_of
from curation.recurrences.marks import find_marks, says_it_happened_before
from curation.reports.dates import event_date
from curation.reports.rules import ignored_in
from curation.text.corpus import Corpus
from curation.text.glossing import glossed
from curation.text.ignoring import Ignored
from curation.text.languages import ENGLISH
from curation.text.passages import Integers, pack_vector, unpack_vectors
from curation.text.sentences import sentence_spans
from curation.text.stored import read_reports
from models.bulk import among, insert_all
from models.database import Database
from models.recurrences import Citation, Cue, Profile
from models.reports import next_generation
from models.tables import Passage, Report
from models.vocabulary import DateOrder

_REPORTS_AT_ONCE = 500
# Auxiliaries have a tag of their own, which does not tell their tense.
_PAST, _PRESENT = ({"VBD"}, {"was", "were", "had", "did"}), ({"VBZ", "VBP"}, {"am", "is", "are", "has", "does"})


def add_profiles(database: Database, last_batch: int | None) -> None:
    """Store a profile, marks and citations for each analysed report up to that batch that has no profile."""
    _add_missing_times(database)
    analysed = select(Passage.id).where(Passage.report_id == Report.id).exists()
    query = select(Report.id).where(col(Report.id).not_in(select(Profile.report_id)), analysed)
    with database.read() as session:
        waiting = sorted(session.exec(query if last_batch is None else query.where(Report.batch_id <= last_batch)))
    for ids in batched(waiting, _REPORTS_AT_ONCE):
        with database.read() as session:
            rows = _rows(session, ids)
        with database.write() as session:
            for table, some in rows.items():
                # Whoever wants the profiles made anew deletes them, and need not know of the other tables.
                session.execute(delete(table).where(among(session, table.report_id, ids)))
                insert_all(session, table, some)


def _add_missing_times(database: Database) -> None:
    """Give their clock times to the profiles that version 0.1.0 made, which needs no new analysis."""
    with database.read() as session:
        waiting = session.exec(select(Profile.report_id).where(col(Profile.times).is_(None))).all()
    for ids in batched(waiting, _REPORTS_AT_ONCE):
        with database.write() as session:
            ignored, query = ignored_in(session), select(Profile, Report).join(Report)
            for profile, report in session.exec(query.where(among(session, col(Report.id), ids))).all():
                profile.times = clock_times(ignored.without_passages(report.content))
            next_generation(session)


def past_shares(corpus: Corpus) -> dict[int, float]:
    """Return the share of each report's finite verbs that are in the past tense.

    It is smoothed by Laplace's rule, so a report with no verbs gets a half. So does one that is not English, whose
    tenses are not known.
    """
    (ids, rows), is_english = corpus.reports, corpus.by_position(corpus.languages) == ENGLISH

    def count(tags: set[str], auxiliaries: set[str]) -> Integers:
        verbs = corpus.has_tag(tags) | corpus.by_position([form.lower() in auxiliaries for form in corpus.forms])
        return np.bincount(rows[corpus.passage_at(np.flatnonzero(verbs & is_english))], minlength=len(ids))

    past, present = count(*_PAST), count(*_PRESENT)
    return dict(zip(ids.tolist(), ((past + 1) / (past + present + 2)).tolist(), strict=True))


def _rows(session: Session, ids: Sequence[int]) -> dict[Any, list[dict[str, Any]]]:
    """Return the rows to insert for those reports, by table."""
    corpus = read_reports(session, ids, word_vectors=False)
    past, passages = past_shares(corpus), defaultdict(list)
    for passage in corpus.passages:
        passages[passage.report_id].append(passage)
    rows: dict[Any, list[dict[str, Any]]] = {Profile: [], Cue: [], Citation: []}
    reports = session.exec(select(Report).where(among(session, col(Report.id), ids)).order_by(col(Report.id))).all()
    ignored = ignored_in(session, reports)
    for report in reports:
        content, own = ignored.without_passages(report.content), {"report_id": report.id}
        rows[Profile].append(own | {"past": past[report.id]} | _profile(report, content, passages[report.id], ignored))
        sentences, is_english = sentence_spans(content, report.language), report.language == ENGLISH
        marks = find_marks(content, sentences) if is_english else {}
        rows[Cue] += [own | {"mark": mark} | one._asdict() for mark, one in marks.items()]
        for reference, (start, end) in find_references(content, sentences, report.language).items():
            repeats = is_english and says_it_happened_before(content[start:end])
            rows[Citation].append(own | {"reference": reference, "start": start, "end": end, "repeats": repeats})
    return rows


def _profile(report: Report, content: str, passages: list[Passage], ignored: Ignored) -> dict[str, Any]:
    """Return a report's event date, times, features and embedding, which is its passages' mean by their length.

    `content` is without its ignored passages. An asset's tag is no feature, or all work on one asset would seem alike.
    """
    vector = np.array([one.end - one.start for one in passages]) @ unpack_vectors([one.vector for one in passages])
    return {
        "event_date": _event_date(report),
        "times": clock_times(glossed(content, report.language)),
        "features": features_of(ignored.without_tags(content), report.language).tobytes(),
        "vector": pack_vector(vector / np.linalg.norm(vector)),
    }


def _event_date(report: Report) -> str | None:
    """Return the day of the report's event, if known. A column that dates the event is not overruled by the text."""
    day = event_date(
        report.text, report.date, DateOrder(report.date_order) if report.date_order else None, report.language
    )
    if report.date_is_of_event and report.date and not (day and day.startswith(report.date)):
        return report.date if len(report.date) == len("2000-01-01") else None
    return day
