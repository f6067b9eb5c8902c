"""Comparing reports' sites, assets, event dates and clock times, to tell whether they can be about the same event."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from curation.reports.dates import time_of_day
from curation.reports.sites import site_key, sites_in

_ZONE = r"(?:[ACEMP][SD]?T|UTC|GMT|BST|CES?T|Z|(?i:local))\b"
# A bare number may be an amount, and "2:45" a duration, so a time follows "at" or the like, or has its zone or a.m.
_CLOCK = re.compile(
    r"(?P<at>\b(?i:at|around|approximately|approx\.?|about|time:?) )?(?<![\w:/.-])(?P<hour>[01]?\d|2[0-3])"
    r"(?:(?P<mark>[:.]?)(?P<minute>[0-5]\d)(?::[0-5]\d)?)?(?![\d/]|[.,:]\d)"
    rf" ?(?:(?P<half>(?i:[ap]))(?i:\.?m)\b|(?P<zone>{_ZONE})|(?P<hours>(?i:hours|hrs))\b)?"
)
_MOST_TIMES = 12
# In minutes. Witnesses round, and an alarm precedes a trip.
_SAME_TIME = 10
_DAY = 24 * 60


class EventDate(NamedTuple):
    """Where and when a report's event took place.

    `date` is the report's own date, which may be that of its filing. `event_date` is known to be the event's.
    `times` are the `clock_times` of its text and then its `cell_times`, and `assets` what it is about.
    """

    site: str | None
    date: str | None
    event_date: str | None
    times: str | None = None
    assets: tuple[str, ...] = ()

    @property
    def when(self) -> str | None:
        return self.event_date or self.date


def clock_times(text: str) -> str:
    """Return the first times of day that a text names, in minutes from midnight, with spaces between them."""
    times = []
    for found in _CLOCK.finditer(text):
        hour, minute = int(found["hour"]), int(found["minute"] or 0)
        has_four_digits = len(found["hour"]) == 2 and found["minute"] and not found["mark"]
        if found["half"] and 1 <= hour <= 12:
            times.append((hour % 12 + 12 * (found["half"] in "pP")) * 60 + minute)
        elif found["mark"] == ":" and (found["at"] or found["zone"]):
            # "At 2:30" may be in the afternoon.
            times += [hour * 60 + minute, *[(hour + 12) * 60 + minute] * (len(found["hour"]) == 1)]
        elif has_four_digits and (found["zone"] or (found["at"] and (found["hours"] or hour < 10))):
            times.append(hour * 60 + minute)
    return " ".join(map(str, list(dict.fromkeys(times))[:_MOST_TIMES]))


def cell_times(cells: Iterable[str]) -> str:
    """Return the times of day in cells such as "14:30" or "1430", in the form of `clock_times`."""
    times = (time_of_day(re.sub(r"^(\d\d)(\d\d)$", r"\1:\2", cell)) for cell in cells)
    return " ".join(str(int(time[:2]) * 60 + int(time[3:])) for time in times if time)


def _times_differ(first: str | None, second: str | None) -> bool:
    """Tell whether both reports have clock times, and neither names the time that the other starts with."""
    if not (first and second):
        return False
    a, b = ([*map(int, times.split())] for times in (first, second))
    gaps = [abs(own[0] - time) for own, others in ((a, b), (b, a)) for time in others]
    return all(min(gap, _DAY - gap) > _SAME_TIME for gap in gaps)


def are_separate(first: EventDate, second: EventDate) -> bool:
    """Tell whether two reports' sites, assets, dates or times are known to differ.

    Event dates decide where both have one, since a follow-up is filed later but names the same day.
    """
    sites = sorted((_parts(one.site) for one in (first, second)), key=len)
    if not sites[0] <= sites[1] or _times_differ(first.times, second.times):
        return True
    if first.assets and second.assets and set(first.assets).isdisjoint(second.assets):
        return True
    if first.event_date and second.event_date:
        return first.event_date != second.event_date
    days = [[day for day in (one.date, one.event_date) if day] for one in (first, second)]
    return all(days) and not any(a.startswith(b) or b.startswith(a) for a in days[0] for b in days[1])


def are_dated_alike(first: EventDate, second: EventDate) -> bool:
    """Tell whether two reports are known to be of the same day, and not of different sites.

    The same month is not enough, since it has room for many events.
    """
    return len(first.when or "") == len("2000-01-01") and first.when == second.when and not are_separate(first, second)


@lru_cache(maxsize=2**14)
def _parts(site: str | None) -> frozenset[str]:
    """Split a site into the places that it lists, so that "Unit 1, Unit 2" can match "Unit 2"."""
    return frozenset(map(site_key, sites_in(site)))
