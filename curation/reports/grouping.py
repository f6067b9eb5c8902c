"""Sorting reports into periods, batches, sites, assets, or the values of any other column."""

from collections import Counter
from dataclasses import dataclass
from itertools import pairwise, product
from statistics import median

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.headers import column_name
from curation.reports.assets import asset_columns, read_assets
from curation.reports.conditions import OWN, cell_values, own_columns
from curation.reports.exclusions import COUNTED, standing_rules
from curation.reports.language import report_languages
from curation.reports.sites import Sites
from curation.text.languages import language_name
from models.tables import Batch, Report
from models.vocabulary import RuleKind

_PER_YEAR = {"month": 12, "quarter": 4, "year": 1}
PERIODS = [*_PER_YEAR, "batch"]
_BUILT_IN = [*PERIODS, "site"]
_SITE_GROUP, _ASSET, _LANGUAGE = "site-group", "asset", "language"
# The default period is the shortest whose median number of reports is at least this.
_USEFUL_PERIOD = 100
_LONGEST_GAP = 24


@dataclass(frozen=True, slots=True)
class Grouping:
    """Reports sorted into groups, which are in order of time, or else largest first.

    A report may be in no group, or in several if its cell lists them.
    """

    by: str
    groups: list[str]
    of_report: dict[int, list[str]]


def groupings(session: Session) -> list[str]:
    """Return the names that reports can be grouped by: the built-in ones, then the user's own columns."""
    built_in = _built_in(session)
    own = (OWN + name if name in built_in or name.startswith(OWN) else name for name in own_columns(session))
    return [*built_in, *own]


def _built_in(session: Session) -> list[str]:
    has_groups = bool(standing_rules(session, RuleKind.GROUP))
    has_assets, has_languages = bool(asset_columns(session)), len(report_languages(session)) > 1
    return _BUILT_IN + [_SITE_GROUP] * has_groups + [_ASSET] * has_assets + [_LANGUAGE] * has_languages


def group_reports(session: Session, by: str | None) -> Grouping:
    """Group the reports that count by a period, batch, site, group of sites, asset, language or column.

    Without `by`, it uses the shortest periods that are large enough to compare, or else batches.
    """
    by = by and column_name(by)
    if by is None or by in _PER_YEAR:
        dates = dict(session.exec(select(Report.id, Report.date).where(COUNTED)).all())
        if by := by or fitting_period(list(dates.values())):
            return _by_period(by, dates)
    if by in {None, "batch"}:
        batches = session.exec(select(Report.id, Batch.name).join(Batch).where(COUNTED).order_by(col(Batch.id))).all()
        return Grouping("batch", list(dict.fromkeys(name for _, name in batches)), {r: [n] for r, n in batches})
    of_report = _groups_of_reports(session, str(by))
    sizes = Counter(group for groups in of_report.values() for group in groups)
    return Grouping(str(by), sorted(sizes, key=lambda group: (-sizes[group], group)), of_report)


def _groups_of_reports(session: Session, by: str) -> dict[int, list[str]]:
    if by not in _built_in(session):
        name, rows = by.removeprefix(OWN), session.exec(select(Report.id, Report.columns, COUNTED))
        if not (found := [(id_, columns[name], counts) for id_, columns, counts in rows if name in columns]):
            raise InputError(f"No report has the column {by!r}. There are: {', '.join(groupings(session))}.")
        return {id_: cell_values(value) for id_, value, counts in found if counts}
    if by == _LANGUAGE:
        languages = session.exec(select(Report.id, Report.language).where(COUNTED))
        return {id_: [language_name(code)] for id_, code in languages}
    if by == _ASSET:
        return read_assets(session, COUNTED)
    sites, cells = Sites.read(session), dict(session.exec(select(Report.id, Report.site).where(COUNTED)).all())
    of_cell = {cell: sites.of(cell) for cell in set(cells.values())}
    if by == _SITE_GROUP:
        groups = sites.groups.items()
        of_cell = {cell: [name for name, its in groups if its.intersection(own)] for cell, own in of_cell.items()}
    return {id_: of_cell[cell] for id_, cell in cells.items()}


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
