"""Sorting reports into periods, batches, sites, or the values of any other column."""

import json
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import median
from typing import Any

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.headers import column_name
from models.tables import Batch, Report

_PER_YEAR = {"month": 12, "quarter": 4, "year": 1}
PERIODS = [*_PER_YEAR, "batch"]
_BUILT_IN = [*PERIODS, "site"]
# For a user's own column that has one of the names above.
_OWN = "column:"
_READ_FOR_NAMES = 2000
# The default period is the shortest whose median number of reports is at least this.
_USEFUL_PERIOD = 100
_LONGEST_GAP = 24


@dataclass(frozen=True, slots=True)
class Grouping:
    """Reports sorted into groups, which are in order of time, or else largest first.

    A report may be in no group, or in several if its cell holds a list.
    """

    by: str
    groups: list[str]
    of_report: dict[int, list[str]]


def groupings(session: Session) -> list[str]:
    """Return the names that reports can be grouped by: the built-in ones, then the user's own columns."""
    own = own_columns(session)
    return [*_BUILT_IN, *(_OWN + name if name in _BUILT_IN or name.startswith(_OWN) else name for name in own)]


def own_columns(session: Session) -> list[str]:
    """Return the names of the user's own columns, as found in the first and the latest reports.

    Both ends are read, since labels often stop where a classifier is to take over.
    """
    ends = (select(Report.columns).order_by(order) for order in (col(Report.id), col(Report.id).desc()))
    return sorted({name for query in ends for row in session.exec(query.limit(_READ_FOR_NAMES)) for name in row})


def group_reports(session: Session, by: str | None) -> Grouping:
    """Group all reports by a period, batch, site or column.

    Without `by`, it uses the shortest periods that are large enough to compare, or else batches.
    """
    by = by and column_name(by)
    if by is None or by in _PER_YEAR:
        dates = dict(session.exec(select(Report.id, Report.date)).all())
        if by := by or fitting_period(list(dates.values())):
            return _by_period(by, dates)
    if by in {None, "batch"}:
        batches = session.exec(select(Report.id, Batch.name).join(Batch).order_by(col(Batch.id))).all()
        return Grouping("batch", list(dict.fromkeys(name for _, name in batches)), {r: [n] for r, n in batches})
    values: dict[int, Any]
    if by == "site":
        values = dict(session.exec(select(Report.id, Report.site)).all())
    else:
        name, rows = str(by).removeprefix(_OWN), session.exec(select(Report.id, Report.columns))
        if not (values := {id_: columns[name] for id_, columns in rows if name in columns}):
            raise InputError(f"No report has the column {by!r}. There are: {', '.join(groupings(session))}.")
    of_report = {id_: cell_values(value) for id_, value in values.items()}
    sizes = Counter(group for groups in of_report.values() for group in groups)
    return Grouping(str(by), sorted(sizes, key=lambda group: (-sizes[group], group)), of_report)


def fitting_period(dates: list[str | None]) -> str | None:
    """Return the period that best suits these dates, or None if most are missing or all are in one month."""
    sizes = {by: Counter[int]() for by in _PER_YEAR}
    for (month, count), by in product(Counter(date and date[:7] for date in dates).items(), _PER_YEAR):
        if (number := _number(by, month)) is not None:
            sizes[by][number] += count
    usable = [by for by, counts in sizes.items() if len(counts) > 1 and 2 * counts.total() > len(dates)]
    large = [by for by in usable if median(sizes[by].values()) >= _USEFUL_PERIOD]
    several = [by for by in usable if len(sizes[by]) > 3]
    return next(iter(large + several[::-1] + usable), None)


def _by_period(by: str, dates: dict[int, str | None]) -> Grouping:
    numbers = {id_: number for id_, date in dates.items() if (number := _number(by, date)) is not None}
    used = sorted(set(numbers.values()))
    # Quiet periods are shown, but not the centuries up to a mistyped year.
    quiet = [
        n for last, following in pairwise(used) if following - last <= _LONGEST_GAP for n in range(last, following)
    ]
    names = {number: _name(by, number) for number in sorted({*used, *quiet})}
    return Grouping(by, list(names.values()), {id_: [names[number]] for id_, number in numbers.items()})


def _number(by: str, date: str | None) -> int | None:
    """Return the serial number of a date's period, or None. A date that is only a year is in no month or quarter."""
    if not date or not date[:4].isdecimal():
        return None
    if by == "year":
        return int(date[:4])
    return (int(date[:4]) * 12 + int(date[5:7]) - 1) * _PER_YEAR[by] // 12 if date[5:7].isdecimal() else None


def _name(by: str, number: int) -> str:
    year, part = divmod(number, _PER_YEAR[by])
    return {"year": f"{year}", "quarter": f"{year}-Q{part + 1}", "month": f"{year}-{part + 1:02}"}[by]


def cell_values(value: Any) -> list[str]:
    """Return the distinct, non-empty values of a cell as text. A list gives one for each item."""
    values = value if isinstance(value, list) else [value]
    texts = (one.strip() if isinstance(one, str) else json.dumps(one) for one in values if one is not None)
    return list(dict.fromkeys(filter(None, texts)))
