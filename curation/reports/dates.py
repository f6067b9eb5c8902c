"""Which date is meant: by a column's values, and by the day that a report's text gives for its event."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from curation.errors import InputError
from curation.reports.date_formats import find_dates, read_date
from curation.reports.options import DateOrder

# A report says early when its event was.
_OPENING = 600
_IN_NUMBERS = re.compile(r"(?<![\w/.-])\d\d?([-/.])\d\d?\1\d\d[\w/.-]*")
# One slip of the pen does not unsettle a file's order.
_CLEAR_LEAD = 4
# "The pump, installed on", "last tested", "due by": what follows is not the day of the event.
_ANOTHER_OCCASION = re.compile(
    r"(?i)\b(?:(?:since|dated|due|expir\w+|born)(?: date)?:?|(?:last|previous(?:ly)?|next)(?: \w+){1,3}:?"
    r"|(?:installed|built|manufactured|commissioned|purchased|hired)(?: new)?)(?: on| by| in)?(?: the)? $"
)
# A follow-up may be filed years after its event. An older date is history.
_MOST_YEARS_BEFORE = 5


def iso_dates(
    places: Mapping[str, str], order: DateOrder | None = None, usual: DateOrder | None = None
) -> tuple[dict[str, str | None], DateOrder | None]:
    """Takes a column's values, each with a place where it stands. Gives their dates, and the order if one was needed.

    One value such as 25/03/2024 settles the order for all. `usual` serves where none does.
    """
    readings = {value: read_date(value, order) for value in places}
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
    return bool(read_date(value))


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """Return the order that dates such as 25/03/2024 show in the texts' openings, if they agree on one."""
    written = (found[0] for text in texts for found in _IN_NUMBERS.finditer(text, 0, _OPENING))
    shown = Counter(order for one in written for _, orders in find_dates(one) if len(orders) == 1 for order in orders)
    return next((order for order, count in shown.items() if count > _CLEAR_LEAD * (shown.total() - count)), None)


def event_date(text: str, date: str | None = None, order: DateOrder | None = None) -> str | None:
    """Return the first day in the text's opening that can be that of its event, given the report's `date`.

    03/04/2024 follows the text's other dates, or else the file's `order`, or else `date`. It is never guessed.
    """
    order = order_shown_by([text]) or order
    # Read a little further, so that no date is cut in two.
    for start, readings in find_dates(text[: _OPENING + 50], order):
        if start >= _OPENING:
            break
        if _ANOTHER_OCCASION.search(text, max(start - 60, 0), start):
            continue
        days = {readings[order]} if order in readings else set(readings.values())
        if date:
            earliest = str(int(date[:4]) - _MOST_YEARS_BEFORE) + date[4:]
            days = {day for day in days if earliest <= day[: len(date)] <= date}
            days = {day for day in days if day.startswith(date)} or days
        if days:
            return days.pop() if len(days) == 1 else None
    return None
