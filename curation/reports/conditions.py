"""Conditions on a report's columns, such as `status=retracted`, for filters and for rules."""

import json
import operator
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.headers import column_name
from curation.files.tables import listed
from curation.reports.dates import read_date
from curation.reports.sites import Sites
from models.bulk import among
from models.tables import Report
from models.vocabulary import DateOrder

# For a user's own column that has the name of a built-in one.
OWN = "column:"
_BUILT_IN = "id", "date", "site", "title"
_READ_FOR_NAMES = 2000
_CONDITION = re.compile(r"(?s)(.+?)(!=|<=|>=|[=~<>])(.*)")
_NUMBER = re.compile(r"[-+]?(?:\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)?")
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
        column, sign, value = column_name(found[1]).removeprefix(OWN), found[2], column_name(found[3])
        if sign in _ORDERS and len(set(read_date(value).values())) > 1:
            raise InputError(f"The date {value!r} can be read in several ways. Write it as YYYY-MM-DD.")
        return cls(column, sign, value)

    def reports(self, session: Session, *narrowed: Any) -> set[int]:
        """Return the reports that meet it and the SQL conditions. `site=` means what the filter of sites does."""
        if self.column == "site" and self.value and self.sign in {"=", "!="}:
            there = among(session, col(Report.site), Sites.read(session).cells_matching(self.value))
            wanted = there if self.sign == "=" else ~there | col(Report.site).is_(None)
            return set(session.exec(select(Report.id).where(wanted, *narrowed)))
        columns = Report.id, Report.date_order, Report.columns, Report.name, Report.date, Report.site, Report.title
        return {
            id_
            for id_, order, own, *built_in in session.execute(select_columns(*map(col, columns)).where(*narrowed))
            if self._holds((dict(zip(_BUILT_IN, built_in, strict=True)) | own).get(self.column), order)
        }

    def _holds(self, cell: Any, order: DateOrder | None) -> bool:
        """Tell whether a cell meets it. `COLUMN=` asks for an empty cell."""
        values = [column_name(value) for value in cell_values(cell)]
        if self.sign == "~":
            return any(self.value in value for value in values)
        items = [item.strip() for value in values for item in {value, *value.split(";")}]
        pairs = [pair for item in items if (pair := _comparable(item, self.value, order))]
        if self.sign in _ORDERS:
            return any(_ORDERS[self.sign](*pair) for pair in pairs)
        return (any(a == b for a, b in pairs) if self.value else not values) == (self.sign == "=")


@lru_cache(maxsize=2**14)
def _comparable(cell: str, value: str, order: DateOrder | None) -> tuple[Any, Any] | None:
    """Return two numbers, two dates or two texts, or None if they are of different kinds.

    A cell's date is cut to the length of the value's, so that a year or a month stands for all its days.
    """
    numbers = [float(one.replace(",", "")) for one in (cell, value) if _NUMBER.fullmatch(one)]
    if len(numbers) == 2:
        return numbers[0], numbers[1]
    if len(asked := set(read_date(value).values())) == 1:
        date, readings = asked.pop(), read_date(cell)
        own = {one[: len(date)] for one in ([readings[order]] if order in readings else readings.values())}
        return (own.pop(), date) if len(own) == 1 else None
    return None if numbers else (cell, value)


def check_column(session: Session, name: str) -> None:
    """Raise `InputError` unless some report has the column, so that a misspelt one does not pass for an empty one."""
    if name in _BUILT_IN:
        return
    with session.scalars(select(Report.columns), execution_options={"yield_per": 100}) as rows:
        is_known = any(name in row for row in rows)
    if not is_known:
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
