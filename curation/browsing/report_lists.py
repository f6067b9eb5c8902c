"""Filtering reports, and reading them with their accepted topics."""

import json
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.files.headers import column_name
from curation.ids import parse_id
from curation.reports.assets import asset_columns, assets_in
from curation.reports.conditions import OWN, check_column
from curation.reports.exclusions import reasons
from curation.reports.headings import READ, heading
from curation.reports.query import ReportQuery
from curation.results import FiledReport
from curation.text.search import unpack_ids
from curation.topics.listing import members_of
from curation.topics.lookup import accepted_names, find_topic
from curation.topics.odds import likeliest_topics
from models.bulk import among, select_in
from models.tables import Batch, Report, Sighting, Term
from models.vocabulary import Kind


def matching_reports(session: Session, query: ReportQuery, term: str | None, topic: str | None) -> list[int]:
    """Return the ids of the reports that pass all the filters: newest first, or for a topic most typical first."""
    ids = query.ids(session)
    if term:
        sightings = select(Sighting.report_ids).where(Sighting.term_id == term_with_id(session, term).id)
        ids &= unpack_ids(session.exec(sightings))
    return [id_ for id_ in _members(session, topic) if id_ in ids] if topic else sorted(ids, reverse=True)


def term_with_id(session: Session, id_: str) -> Term:
    """Return the term with that public id, or raise `InputError`."""
    if (found := session.get(Term, parse_id(Kind.TERM, id_) or 0)) is None:
        raise InputError(f"No term has the id {id_!r}.")
    return found


def _members(session: Session, topic: str) -> list[int]:
    found = find_topic(session, topic)
    return members_of(session, [found])[found.id]


def described(session: Session, ids: list[int]) -> list[FiledReport]:
    """Return those reports in the same order, each with the accepted topics that it is filed under."""
    columns = Report.id, Report.name, Batch.name, Report.date, Report.site, Report.title
    query = select_columns(*map(col, columns), func.substr(Report.text, 1, READ)).join(Batch)
    found = session.execute(query.where(among(session, col(Report.id), ids)))
    rows: dict[int, Any] = {id_: [*values, title, heading(title, text)] for id_, *values, title, text in found}
    names = accepted_names(session)
    filed: dict[int, tuple[str | None, float, list[str], bool]] = {
        report: (names[best], confidence, [names[other] or "" for other, _ in others], guess)
        for report, (((best, confidence), *others), guess) in likeliest_topics(session, ids).items()
    }
    counting = _what_they_count_by(session, ids)
    return [FiledReport(*rows[id_], *filed.get(id_, (None, None, [], False)), **counting[id_]) for id_ in ids]


def _what_they_count_by(session: Session, ids: list[int]) -> dict[int, dict[str, Any]]:
    """Return each report's language, asset, other columns and reason for being excluded, as in `FiledReport`."""
    names, excluded = asset_columns(session), reasons(session, ids)
    rows = select_in(session, select(Report.id, Report.language, Report.columns), col(Report.id), ids)
    return {
        id_: {"language": language, "asset": ", ".join(assets_in(columns, names)) or None}
        | {"excluded": excluded.get(id_), "columns": columns}
        for id_, language, columns in rows
    }


def as_table(reports: Sequence[FiledReport], wanted: Sequence[str] = ()) -> tuple[list[str], list[list[Any]]]:
    """Return a header and a row for each report, with the `wanted` columns, or else all, including the user's own.

    One of the user's that has the name of one of ours is headed "column:" and that name.
    """
    ours = [field.name for field in fields(FiledReport) if field.name != "columns"]
    theirs = dict.fromkeys(name for report in reports for name in report.columns)
    header = list(wanted) or ours + [OWN + name if name in ours or name.startswith(OWN) else name for name in theirs]

    def cell(report: FiledReport, name: str) -> Any:
        value = getattr(report, name) if name in ours else report.columns.get(name.removeprefix(OWN))
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict) else value

    return header, [[cell(report, name) for name in header] for report in reports]


def checked_columns(session: Session, wanted: Sequence[str]) -> list[str]:
    """Return the names of the columns that a user wants to see, or raise `InputError` if one is unknown."""
    names = list(dict.fromkeys(map(column_name, wanted)))
    for name in names:
        if name == "columns" or name not in FiledReport.__dataclass_fields__:
            check_column(session, name.removeprefix(OWN))
    return names
