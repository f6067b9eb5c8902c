"""Comparing reports' sites and event dates, to tell whether they can be about the same event."""

import re
from functools import lru_cache
from typing import NamedTuple


class EventDate(NamedTuple):
    """Where and when a report's event took place.

    `date` is the report's own date, which may be that of its filing. `event_date` is known to be the event's.
    """

    site: str | None
    date: str | None
    event_date: str | None

    @property
    def when(self) -> str | None:
        return self.event_date or self.date

    def is_within(self, site: str | None, since: str | None, until: str | None) -> bool:
        """Tell whether the report is from that site and between those dates.

        A year or a month includes all of its days. An undated report passes only if no date is asked for.
        """
        if site and not _parts(site) <= _parts(self.site):
            return False
        if not (when := self.when):
            return not (since or until)
        return (not since or when >= since[: len(when)]) and (not until or when[: len(until)] <= until)


def are_separate(first: EventDate, second: EventDate) -> bool:
    """Tell whether two reports' sites or dates are known to differ.

    Event dates decide where both have one, since a follow-up is filed later but names the same day.
    """
    sites = sorted((_parts(one.site) for one in (first, second)), key=len)
    if not sites[0] <= sites[1]:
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
    return frozenset(" ".join(part.split()) for part in re.split("[,;]", (site or "").casefold())) - {""}
