"""The labels that reports came with."""

from collections.abc import Collection

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.insight.grouping import cell_values, own_columns
from models.bulk import among
from models.tables import Report

_LATEST_SHARE = 0.2


def read_labels(session: Session, report_ids: Collection[int], column: str, separator: str) -> dict[int, list[str]]:
    """Of those that have any, oldest first: by date if all of them have one, or else as they were ingested."""
    query = select(Report.id, Report.date, Report.columns).where(among(session, col(Report.id), report_ids))
    labelled = []
    for id_, date, columns in session.exec(query.order_by(col(Report.id))):
        cells = cell_values(columns.get(column))
        parts = (part for cell in cells for part in (cell.split(separator) if separator else [cell]))
        if labels := list(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts)))):
            labelled.append((date or "", id_, labels))
    if all(date for date, _, _ in labelled):
        labelled.sort()
    return {id_: labels for _, id_, labels in labelled}


def earlier_and_later(report_ids: list[int]) -> tuple[list[int], list[int]]:
    """A random split would flatter a classifier, since reports of one time are alike."""
    cut = len(report_ids) - max(round(_LATEST_SHARE * len(report_ids)), 1)
    return report_ids[:cut], report_ids[cut:]


def no_labels(session: Session, column: str) -> InputError:
    columns = ", ".join(own_columns(session)) or "none"
    return InputError(f"No analysed report has a label in the column {column!r}. The reports' own columns: {columns}.")
