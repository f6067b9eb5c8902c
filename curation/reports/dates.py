"""Dates as people write them, as YYYY, YYYY-MM or YYYY-MM-DD."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, timedelta
from unicodedata import normalize

from dateutil import parser

from curation.errors import InputError
from curation.reports.options import DateOrder

_TIME = r"(?:(?:T|,? +(?:at )?)\d{1,2}[:.h]?\d\d.*)?"
_YEAR_FIRST = re.compile(
    rf"(\d{{4}})(?:[-/.年] ?(0?[1-9]|1[0-2])月?(?:[-/.]? ?(?<!\d)(\d\d?)[日Z]?{_TIME})?)?(?:\.0+)?"
)
_COMPACT = re.compile(r"((?:19|20)\d\d)(\d\d)(?:(\d\d)(?:\d{4}|\d{6}|[T ]\d.*)?)?(?:\.0+)?")
_MONTH_AND_YEAR = re.compile(r"(\d\d?)[-/.](\d{4})")
_THREE_NUMBERS = re.compile(rf"(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{{4}}|\d\d){_TIME}")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(\d{9,10})(?:\d{3}|\.\d+)?")
# Excel's "mmm-yy", in which dateutil would see a day.
_SHORT_MONTH = re.compile(r"([A-Za-z]{3})-(\d\d)")
_MONTH_NAME = re.compile(r"(?i)jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec")
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_YEARS = range(1800, 2200)
_LONGEST = 60


def iso_dates(
    places: Mapping[str, str], order: DateOrder | None = None, usual: DateOrder | None = None
) -> tuple[dict[str, str | None], DateOrder | None]:
    """Takes a column's values, each with a place where it stands. Gives their dates, and the order if one was needed.

    One value such as 25/03/2024 settles the order for all. `usual` serves where none does.
    """
    readings = {value: _readings(value, order) for value in places}
    ordered = {value: found for value, found in readings.items() if found and None not in found}
    orders = [order] if order else list(DateOrder)
    for value, found in ordered.items():
        if not (fitting := [one for one in orders if one in found]):
            cause = f"is not {order}" if order else f"is {' or '.join(map(str, found))}, unlike the dates above it"
            raise InputError(f"{places[value]}: the date {value!r} {cause}. Mend it, or use --date-column none.")
        orders = fitting
    orders = [usual] if usual in orders and usual else orders
    for value, found in ordered.items():
        if len({found[one] for one in orders}) > 1:
            dates = " or ".join(dict.fromkeys(found[one] for one in orders))
            options = " or ".join(f"--date-order {one}" for one in orders)
            raise InputError(f"{places[value]}: the date {value!r} may be {dates}. Say which with {options}.")
    settled = orders[0] if ordered and len(orders) == 1 else None
    return {value: found.get(None) or found.get(orders[0]) for value, found in readings.items()}, settled


def is_date(value: str) -> bool:
    return bool(_readings(value, None))


def _readings(value: str, asked: DateOrder | None) -> dict[DateOrder | None, str]:
    """The date under each order that gives one, or under None if it needs no order."""
    if len(value) > _LONGEST:
        return {}
    value = " ".join(normalize("NFKC", value).replace("\u2013", "-").split())
    if not (numbers := _THREE_NUMBERS.fullmatch(value)):
        return {None: plain} if (plain := _plain(value)) else {}
    first, mark, second, third = numbers.groups()
    parts = {DateOrder.DAY_FIRST: (third, second, first), DateOrder.MONTH_FIRST: (third, first, second)}
    if len(first) == len(third) and (mark == "-" or asked is DateOrder.YEAR_FIRST):
        parts[DateOrder.YEAR_FIRST] = first, second, third
    return {order: iso for order, (year, *rest) in parts.items() if (iso := _iso(_whole_year(year), *rest))}


def _plain(value: str) -> str | None:
    if found := _YEAR_FIRST.fullmatch(value) or _COMPACT.fullmatch(value):
        return _iso(*found.groups())
    if found := _MONTH_AND_YEAR.fullmatch(value):
        return _iso(found[2], found[1])
    if found := _SERIAL.fullmatch(value):
        return (_EXCEL_EPOCH + timedelta(int(found[1]))).isoformat()
    if found := _UNIX_TIME.fullmatch(value):
        day = _UNIX_EPOCH + timedelta(seconds=int(found[1]))
        return day.isoformat() if day.year in _YEARS else None
    if found := _SHORT_MONTH.fullmatch(value):
        value = f"{found[1]} {_whole_year(found[2])}"
    return _in_words(value) if _MONTH_NAME.search(value) else None


def _in_words(value: str) -> str | None:
    """dateutil fills in what is missing from a default, so what differs between two defaults was not written."""
    with suppress(ValueError, ArithmeticError):
        defaults = (datetime.min.replace(year, day=day) for year, day in ((2000, 1), (2004, 2)))  # noqa: DTZ901
        one, other = (parser.parse(value, default=default, ignoretz=True) for default in defaults)
        if one.year == other.year:
            return _iso(str(one.year), str(one.month), str(one.day) if one.day == other.day else None)
    return None


def _whole_year(year: str) -> str:
    """As POSIX reads two digits, which does not depend on today's date."""
    return year if len(year) > 2 else f"{19 if int(year) >= 69 else 20}{year}"


def _iso(year: str, month: str | None = None, day: str | None = None) -> str | None:
    with suppress(ValueError):
        if int(year) in _YEARS:
            return date(int(year), int(month or 1), int(day or 1)).isoformat()[: 10 if day else 7 if month else 4]
    return None
