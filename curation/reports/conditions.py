"""Conditions on a report's columns, such as `status=retracted`, for filters and for rules."""

import json
import operator
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Self

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.headers import column_name
from curation.files.tables import listed
from curation.reports.sites import sites_in
from models.tables import Report

# For a user's own column that has the name of a built-in one.
OWN = "column:"
_BUILT_IN = "id", "date", "site", "title"
_READ_FOR_NAMES = 2000
_CONDITION = re.compile(r"(?s)(.+?)(!=|<=|>=|[=~<>])(.*)")
_NUMBER = re.compile(r"[-+]?\d+(?:\.\d+)?")
_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


@dataclass(frozen=True, slots=True)
class Condition:
    """A column, a sign and a value. Case and spacing make no difference, and any item of a list will do."""

    column: str
    sign: str
    value: str

    @classmethod
    def parse(cls, written: str) -> Self:
        """Read a condition as a user writes it, or raise `InputError`."""
        if not (found := _CONDITION.fullmatch(written.strip())) or not (found[3] or found[2] in {"=", "!="}):
            raise InputError(
                f"{written!r} is no condition. Write COLUMN=VALUE, or use != for other values, ~ for a part of the "
                "text, or <, <=, > or >=."
            )
        return cls(column_name(found[1]).removeprefix(OWN), found[2], column_name(found[3]))

    def holds(self, cells: dict[str, Any]) -> bool:
        """Tell whether a report with these cells meets it. `COLUMN=` asks for an empty cell."""
        values = [column_name(value) for value in cell_values(cells.get(self.column))]
        if self.sign == "~":
            return any(self.value in value for value in values)
        items = [item.strip() for value in values for item in {value, *value.split(";")}]
        pairs = [pair for item in items if (pair := _comparable(item, self.value))]
        if self.sign in _ORDERS:
            return any(_ORDERS[self.sign](*pair) for pair in pairs)
        return (any(a == b for a, b in pairs) if self.value else not values) == (self.sign == "=")


def _comparable(first: str, second: str) -> tuple[Any, Any] | None:
    """Return two numbers as numbers and two texts as texts, or None for one of each."""
    numbers = [float(one) for one in (first, second) if _NUMBER.fullmatch(one)]
    return None if len(numbers) == 1 else (numbers[0], numbers[1]) if numbers else (first, second)


def cells_of(session: Session, *conditions: Any) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield the id and the cells of each report that meets the SQL conditions, with its id, date, sites and title."""
    columns = Report.id, Report.name, Report.date, Report.site, Report.title, Report.columns
    for id_, name, date, site, title, own in session.execute(select_columns(*map(col, columns)).where(*conditions)):
        yield id_, dict(zip(_BUILT_IN, (name, date, sites_in(site), title), strict=True)) | own


def check_column(session: Session, name: str) -> None:
    """Raise `InputError` unless some report has the column, so that a misspelt one does not pass for an empty one."""
    if name not in _BUILT_IN and not any(name in row for row in session.exec(select(Report.columns)).all()):
        raise InputError(
            f"No report has the column {name!r}. There are: {listed([*_BUILT_IN, *own_columns(session)])}."
        )


def own_columns(session: Session) -> list[str]:
    """Return the names of the user's own columns, as found in the first and the latest reports.

    Both ends are read, since labels often stop where a classifier is to take over.
    """
    ends = (select(Report.columns).order_by(order) for order in (col(Report.id), col(Report.id).desc()))
    return sorted({name for query in ends for row in session.exec(query.limit(_READ_FOR_NAMES)) for name in row})


def cell_values(value: Any) -> list[str]:
    """Return the distinct, non-empty values of a cell as text. A list gives one for each item."""
    values = value if isinstance(value, list) else [value]
    texts = (one.strip() if isinstance(one, str) else json.dumps(one) for one in values if one is not None)
    return list(dict.fromkeys(filter(None, texts)))
