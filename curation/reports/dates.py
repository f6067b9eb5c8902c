"""Parsing dates in cells and in text, settling the order of day and month, and finding a report's event date.

A range of dates stands for its start.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from datetime import date, timedelta
from unicodedata import normalize

from curation.errors import InputError
from curation.text.glossing import glossed
from curation.text.languages import ENGLISH, LANGUAGES
from models.columns import now
from models.vocabulary import DateOrder

# A report says early when its event was.
_OPENING = 600
_IN_NUMBERS = re.compile(r"(?<![\w/.-])\d\d?([-/.])\d\d?\1\d\d[\w/.-]*")
# One slip of the pen does not unsettle a file's order.
_CLEAR_LEAD = 4
# "The pump, installed on", "last tested", "due by": what follows is not the day of the event.
_NOT_THE_EVENT_DATE = re.compile(
    r"(?i)\b(?:(?:since|dated|due|expir\w+|born)(?: date)?:?|(?:last|previous(?:ly)?|next)(?: \w+){1,3}:?"
    r"|(?:installed|built|manufactured|commissioned|purchased|hired)(?: new)?)(?: on| by| in)?(?: the)? $"
)
# A follow-up may be filed years after its event. An older date is history.
_MOST_YEARS_BEFORE = 5
# A date as YYYY, YYYY-MM or YYYY-MM-DD under each order that gives one, or under None if it needs no order.
type Readings = dict[DateOrder | None, str]
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH_NAME = (
    r"(?a:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    r"|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\.?"
)
_MONTH, _LAST_MONTH = f"(?P<month>{_MONTH_NAME})", f"(?P<last_month>{_MONTH_NAME})"
_DAY, _LAST_DAY = (rf"(?P<{name}>\d\d?)(?:st|nd|rd|th|\.)?" for name in ("day", "last_day"))
_YEAR, _ANY_YEAR = r"(?P<year>\d{4})", r"(?P<year>\d{4}|\d\d)"
_TO = r"(?:\s*[-–—/&~]\s*|\s+(?:to|and|through|thru|until|till)\s+)"
_GAP = r"(?:[,;]?\s+(?:of\s+)?|[-/,])"
_DAYS_IN_WORDS = (
    rf"{_DAY}{_GAP}?{_MONTH}{_GAP}?{_YEAR}",
    rf"{_DAY}(?P<mark>[-/]?){_MONTH}(?P=mark)(?P<year>\d\d)",
    rf"{_MONTH}{_GAP}{_DAY}{_GAP}{_YEAR}",
    rf"{_DAY}{_GAP}{_MONTH}{_TO}{_LAST_DAY}{_GAP}{_LAST_MONTH}{_GAP}{_YEAR}",
    rf"{_MONTH}\s+{_DAY}{_TO}(?:{_LAST_MONTH}\s+)?{_LAST_DAY}{_GAP}{_YEAR}",
)
_DAYS_OF_A_MONTH = rf"{_DAY}{_TO}{_LAST_DAY}{_GAP}{_MONTH}{_GAP}"
_NUMBERS = r"(?P<first>\d\d?)(?P<mark>[{}]) ?(?P<second>\d\d?)(?P=mark) ?"
_RANGES_IN_NUMBERS = (
    r"(?P<day>\d\d?)\.?[-–](?P<last_day>\d\d?)(?P<mark>[/.])(?P<month>\d\d?)(?P=mark)",
    r"(?P<month>\d\d?)/(?P<day>\d\d?)[-–](?P<last_day>\d\d?)/",
    (
        r"(?P<first>\d\d?)(?P<mark>[/.])(?P<second>\d\d?)\.?\s*(?:[-–]|to)\s*"
        r"(?P<last_first>\d\d?)(?P=mark)(?P<last_second>\d\d?)(?P=mark)"
    ),
)
_CLOCK = r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?"
_WEEKDAY = re.compile(r"(?i)\b(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?\b[.,]*")
_BEFORE = rf"(?:{_CLOCK},? )?(?:(?:on|from|between) )?(?:the )?"
_BEFORE_THE_TIME = r"(?:T|(?<=\d{4}):|(?<=\d{4}-\d\d-\d\d)-(?=\d\d\.\d\d\.)|,? (?:at |- |@ )?)"
_AFTER = rf"(?:{_BEFORE_THE_TIME}(?:\d\d?[:.h]\d\d|\d{{3,6}}\b|\d\d? ?[ap]\.?m).*|[.Z]|\.0+)?"
_IN_A_CELL = [
    re.compile(f"(?i){_BEFORE}{form}{_AFTER}")
    for form in (
        _NUMBERS.format("-/. ") + _ANY_YEAR,
        rf"{_YEAR}(?:[-/.年] ?(?P<month>0?[1-9]|1[0-2])月?(?:[-/.]? ?(?<!\d)(?P<day>\d\d?)日?)?)?",
        r"(?P<year>(?:19|20)\d\d)(?P<month>\d\d)(?:(?P<day>\d\d)(?:\d{4}|\d{6})?)?",
        rf"(?P<month>\d\d?)[-/.]{_YEAR}",
        *_DAYS_IN_WORDS,
        _DAYS_OF_A_MONTH + _ANY_YEAR,
        *(form + _ANY_YEAR for form in _RANGES_IN_NUMBERS),
        rf"{_DAY}[ .]?{_MONTH},? ?['’]?(?P<year>\d\d)",
        rf"{_MONTH}(?:(?P<mark>[-/])| ){_DAY}(?(mark)(?P=mark)|,? ['’]?)(?P<year>\d\d)",
        rf"{_MONTH} {_DAY} {_CLOCK}(?: [a-z]+| [-+]\d+)? {_YEAR}",
        rf"{_YEAR}{_GAP}?{_MONTH}(?:{_GAP}?{_DAY})?",
        rf"{_MONTH}(?:{_TO}{_LAST_MONTH})?{_GAP}?{_YEAR}",
        # "March 24" is a day without a year, but "Mar-24" is how Excel shows a month.
        rf"{_MONTH}(?:-| ?['’]| (?=3[2-9]|[4-9]))(?P<year>\d\d)",
    )
]
# Fewer forms, since a text has other numbers: "section 3.4.12", "Unit 2 - 5 March 2024", "on 5 March 24 workers".
_IN_A_TEXT = [
    re.compile(rf"(?i)(?<![\w/-])(?<!\d\.){form}(?![\w/]|\.\d|-(?!\d+[/.]\d))")
    for form in (
        _NUMBERS.format("/") + _ANY_YEAR,
        _NUMBERS.format("-.") + _YEAR,
        rf"{_YEAR}(?P<mark>[-/])(?P<month>\d\d)(?P=mark)(?P<day>\d\d)(?:T[\d:]+Z?)?",
        *_DAYS_IN_WORDS,
        rf"(?:(?<=\bon )|(?<=from )|(?<=between )|(?=\w+[-–]\d)){_DAYS_OF_A_MONTH}{_YEAR}",
        *(form + _YEAR for form in _RANGES_IN_NUMBERS),
    )
]
_FIRST_WORD = re.compile(rf"(?i)\b(?:\d(?!\d\d\b)|{'|'.join(_MONTHS)})")
_JOINT = re.compile(f"(?i){_TO}")
# Oracle and Db2 write 14.15.00, which is a time only after a date.
_TIME_OF_DAY = re.compile(
    r"(?i)(?:(?<![\d:+-])(?=\d\d?:)|(?<=\d{4}:)|(?:(?<=\d\d )|(?<=-\d\d-))(?=\d\d?\.\d\d\.\d\d(?!\d)))"
    r"([01]?\d|2[0-3])[:.]([0-5]\d)(?:[:.]\d\d(?:[.,]\d+)?)?(?: ?([ap])\.?m)?"
)
# What people type around a date, and leaves it as it is: "approx. 3 March 2024 (night shift)".
_ASIDE = re.compile(r"(?i)^(?:['~]|(?:approx\w*|about|around|circa|ca)\b\.?|c\.) ?| ?(?:\([^\d()]*\)|\?+)$")
_SERIAL = re.compile(r"(\d{5})(?:[.,]\d+)?")
# Also as SAP's and Microsoft's OData write it: /Date(1678752000000)/.
_UNIX_TIME = re.compile(r"(?:/Date\()?(\d{9,10})(?:\d{3}|\.\d+)?(?:(?:[-+]\d{4})?\)/)?")
_EXCEL_EPOCH, _UNIX_EPOCH = date(1899, 12, 30), date(1970, 1, 1)
_YEARS = range(1800, 2200)
_LONGEST = 80
# A digit and a letter, but not as in a code: GEN-01 and OUT-12 are likelier ids than months.
_MAY_BE_FOREIGN = re.compile(r"(?![A-Z]+-?\d+$)(?=.*\d)(?=.*[^\W\d])")


def iso_dates(
    places: Mapping[str, str], order: DateOrder | None = None, usual: DateOrder | None = None
) -> tuple[dict[str, str | None], DateOrder | None]:
    """Return the ISO date of each of a column's values, and the order of day and month if one was needed.

    `places` maps each value to a place where it stands, for messages. One value such as 25/03/2024 settles the order
    for all, and `usual` serves where none does.
    """
    readings = {value: read_date(value, order) for value in places}
    ordered = {value: found for value, found in readings.items() if found and None not in found}
    orders = [order] if order else list(DateOrder)
    for value, found in ordered.items():
        if not (fitting := [one for one in orders if one in found]):
            cause = f"is not {order}" if order else f"is {' or '.join(map(str, found))}, unlike the dates above it"
            raise InputError(f"{places[value]}: the date {value!r} {cause}. Correct it, or use --date-column none.")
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
    return bool(read_date(value))


def time_of_day(cell: str) -> str | None:
    """Return the time in a cell as HH:MM, or None. Midnight is what an export writes where it knows no time."""
    if not (found := _TIME_OF_DAY.search(cell)):
        return None
    hour = int(found[1]) % 12 + 12 * (found[3] in "pP") if found[3] else int(found[1])
    return f"{hour:02}:{found[2]}" if hour or int(found[2]) else None


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """Return the order that dates such as 25/03/2024 show in the texts' openings, if they agree on one."""
    written = (found[0] for text in texts for found in _IN_NUMBERS.finditer(text, 0, _OPENING))
    shown = Counter(order for one in written for _, orders in find_dates(one) if len(orders) == 1 for order in orders)
    return next((order for order, count in shown.items() if count > _CLEAR_LEAD * (shown.total() - count)), None)


def event_date(
    text: str, date: str | None = None, order: DateOrder | None = None, language: str = ENGLISH
) -> str | None:
    """Return the first day in the text's opening that can be that of its event, given the report's `date`.

    03/04/2024 follows the text's other dates, or else the file's `order`, or else `date`. It is never guessed in
    English. The other languages all put the day first.
    """
    order = order_shown_by([text]) or order
    if language != ENGLISH and language in LANGUAGES:
        text, order = glossed(text[: 2 * _OPENING], language), order or DateOrder.DAY_FIRST
    # Read a little further, so that no date is cut in two.
    for start, readings in find_dates(text[: _OPENING + 50], order):
        if start >= _OPENING:
            break
        if _NOT_THE_EVENT_DATE.search(text, max(start - 60, 0), start):
            continue
        days = {readings[order]} if order in readings else set(readings.values())
        if date:
            earliest = str(int(date[:4]) - _MOST_YEARS_BEFORE) + date[4:]
            days = {day for day in days if earliest <= day[: len(date)] <= date}
            days = {day for day in days if day.startswith(date)} or days
        if days:
            return days.pop() if len(days) == 1 else None
    return None


def read_date(value: str, asked: DateOrder | None = None) -> Readings:
    """Return the dates that a whole cell may mean, or none if it is no date. `asked` is the order that a user gave.

    It may be in any of the languages, whatever that of its report, since no two use one name for different months.
    """
    if len(value) > _LONGEST:
        return {}
    for language in LANGUAGES if _MAY_BE_FOREIGN.match(value) else [ENGLISH]:
        plain = _ASIDE.sub("", normalize("NFKC", glossed(value, language)))
        plain = " ".join(_WEEKDAY.sub("", plain).replace("\u2013", "-").split())
        if readings := _single(plain, asked) or _between_two(plain, asked):
            return readings
    return {}


def find_dates(text: str, order: DateOrder | None = None) -> Iterator[tuple[int, Readings]]:
    """Yield each day that the text names with its year: where it starts, and what it may mean."""
    end = 0
    for word in _FIRST_WORD.finditer(text):
        matches = (form.match(text, word.start()) for form in _IN_A_TEXT) if word.start() >= end else ()
        for found in filter(None, matches):
            if readings := _readings(found, order):
                end = found.end()
                yield found.start(), readings
                break


def _single(value: str, asked: DateOrder | None) -> Readings:
    """Return the readings of one date in a written form, as an Excel serial number, or as a Unix time."""
    for found in filter(None, (form.fullmatch(value) for form in _IN_A_CELL)):
        if readings := _readings(found, asked):
            return readings
    if days := _SERIAL.fullmatch(value):
        day = _EXCEL_EPOCH + timedelta(int(days[1]))
    elif seconds := _UNIX_TIME.fullmatch(value):
        day = _UNIX_EPOCH + timedelta(seconds=int(seconds[1]))
    else:
        return {}
    return {None: day.isoformat()} if day.year in _YEARS else {}


def _between_two(value: str, asked: DateOrder | None) -> Readings:
    """Read a range whose start and end are both written in full. The end may rule an order out."""
    for joint in _JOINT.finditer(value):
        starts, ends = _single(value[: joint.start()], asked), _single(value[joint.end() :], asked)
        if found := {order: start for order, start in starts.items() if start <= ends.get(order, ends.get(None, ""))}:
            return found
    return {}


def _readings(found: re.Match[str], asked: DateOrder | None) -> Readings:
    """Return the valid ISO date that a match gives under each possible order."""
    parts = found.groupdict()
    year, month, day = map(parts.get, ("year", "month", "day"))
    orders: dict[DateOrder | None, tuple[str | None, ...]]
    if first := parts.get("first"):
        second, last = parts["second"], (parts.get("last_first"), parts.get("last_second"))
        orders = {
            DateOrder.DAY_FIRST: (year, second, first, *reversed(last)),
            DateOrder.MONTH_FIRST: (year, first, second, *last),
        }
        if len(first) == len(parts["year"]) and (parts["mark"] == "-" or asked is DateOrder.YEAR_FIRST):
            orders[DateOrder.YEAR_FIRST] = first, second, year
    elif (
        asked is DateOrder.YEAR_FIRST and day and len(day) == len(parts["year"]) and found.start("day") == found.start()
    ):
        orders = {None: (day, month, year)}
    else:
        orders = {None: (year, month, day, parts.get("last_month"), parts.get("last_day"))}
    return {order: iso for order, written in orders.items() if (iso := _iso(*map(_number, written)))}


def _number(written: str | None) -> int | None:
    if written is None:
        return None
    return int(written) if written.isdigit() else _MONTHS.index(written[:3].lower()) + 1


def _iso(
    year: int | None, month: int | None, day: int | None, last_month: int | None = None, last_day: int | None = None
) -> str | None:
    """Return the date, or the start of the range that ends in that year, if there is such a day."""
    if year is not None and year < 100:
        # Reports tell of the past. Next year is allowed, for dates that are planned.
        latest = now().year + 1
        year = latest - (latest - year) % 100
    if year is None or year not in _YEARS or 0 in (month, day):
        return None
    with suppress(ValueError):
        spans_new_year = bool(month and last_month and last_month < month)
        start = date(year - spans_new_year, month or 1, day or 1)
        if start <= date(year, last_month or start.month, last_day or start.day):
            return start.isoformat()[: 10 if day else 7 if month else 4]
    return None
