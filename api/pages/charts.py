"""Laying out the chart of a topic over time: its estimates as a line, and their intervals as a band."""

from calendar import month_abbr
from dataclasses import dataclass
from itertools import count

from curation.insight.results import Breakdown, Cell, Series

# In pixels. A chart is never scaled down: it grows, and scrolls, until each period has room for its label.
_LEFT, _RIGHT, _TOP, _LETTER, _LINE = 44, 12, 10, 7, 15
_FONT, _LONGEST_LABEL = 11, 24
# A desk's page has room for three small charts side by side, two narrow ones or one wide one. A phone's has one small.
_SMALL, _NARROW, _WIDE = (305, 130), (540, 130), (1120, 220)


@dataclass(frozen=True, slots=True)
class Point:
    """One period. `y` is None where nothing is known, and `year` stands under the first label of each year."""

    cell: Cell
    label: str
    year: str | None
    x: float
    y: float | None
    y_low: float | None
    y_high: float | None


@dataclass(frozen=True, slots=True)
class Chart:
    """`ticks` are the labels of the vertical axis, with their places. `upright` labels are turned to fit."""

    width: float
    height: float
    left: float
    bottom: float
    step: float
    upright: bool
    ticks: list[tuple[str, float]]
    points: list[Point]

    @property
    def line(self) -> str:
        return " ".join(f"{one.x},{one.y}" for one in self.points if one.y is not None)

    @property
    def band(self) -> str:
        known = [one for one in self.points if one.y_low is not None]
        return " ".join([*(f"{one.x},{one.y_high}" for one in known), *(f"{one.x},{one.y_low}" for one in known[::-1])])


def chart(found: Breakdown, series: Series, *, counts: bool, wide: bool = False) -> Chart:
    """Lay out one topic's counts, or its shares of all reports. Without estimates, it has what is filed."""
    cells, labels = series.cells(found.groups), [_label(found.by, group.name) for group in found.groups]
    needed = len(labels) * _LETTER * (max(map(len, labels)) + 1)
    sizes = [] if wide else [_SMALL, _NARROW]
    width, height = next((size for size in sizes if needed <= size[0] - _LEFT - _RIGHT), _WIDE)
    upright, room = needed > width - _LEFT - _RIGHT, width - _LEFT - _RIGHT
    step, bottom = max(room / len(labels), _FONT), _TOP + height

    rows: list[list[float | None]] = []
    for cell, group in zip(cells, found.groups, strict=True):
        filed = None if cell.share is None and group.reports else cell.reports
        row = [filed if cell.estimate is None else cell.estimate, cell.low, cell.high]
        whole = 1 if counts else group.reports
        rows.append([None if value is None or not whole else value / whole for value in row])
    ticks = _round_ticks(max(value or 0 for row in rows for value in row), 1 if counts else 0.001)

    def place(value: float | None) -> float | None:
        return None if value is None else round(bottom - height * value / ticks[-1], 1)

    years = [group.name[:4] if found.by in {"month", "quarter"} else None for group in found.groups]
    firsts = [year if year != before else None for before, year in zip([None, *years], years, strict=False)]
    # The first year's name gives way if the second's follows too closely.
    firsts[0] = None if any(firsts[1 : int(5 * _LETTER / step) + 1]) else firsts[0]
    points = [
        Point(cell, label, year, round(_LEFT + (at + 0.5) * step, 1), *map(place, row))
        for at, (cell, label, year, row) in enumerate(zip(cells, labels, firsts, rows, strict=True))
    ]
    below = (_LETTER * max(map(len, labels)) if upright else _LINE) + _LINE * any(years) + 10
    named = [(f"{tick:,.0f}" if counts else f"{100 * tick:g}%", place(tick) or 0) for tick in ticks]
    return Chart(
        round(_LEFT + step * len(labels) + _RIGHT), bottom + below, _LEFT, bottom, step, upright, named, points
    )


def _label(by: str, name: str) -> str:
    """Return a period's name without its year, or a batch's without the middle of a long one."""
    if by in {"month", "quarter"}:
        part = name.rpartition("-")[2]
        return month_abbr[int(part)] if by == "month" else part
    half = _LONGEST_LABEL // 2
    return name if len(name) <= _LONGEST_LABEL else f"{name[: half - 1]}…{name[-half:]}"


def _round_ticks(highest: float, unit: float) -> list[float]:
    """Return up to five round values, from zero to at least `highest`."""
    most = 4
    steps = (unit * digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if most * step >= highest)
    last = next(number for number in count(1) if number * step >= highest)
    return [number * step for number in range(last + 1)]
