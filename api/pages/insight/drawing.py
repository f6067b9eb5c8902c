"""Laying out the map of reports."""

from collections import defaultdict
from dataclasses import dataclass
from math import dist, inf
from statistics import median
from textwrap import shorten

from curation.insight.findings import Point

# As in the template's viewBox.
_WIDTH, _HEIGHT, _MARGIN = 1000, 760, 24
_LETTER, _LINE, _LONGEST_LABEL, _MOST_LABELS = 8.5, 22, 32, 24
# As in style.css. More than this are hard to tell apart.
_HUES = 10


@dataclass(frozen=True, slots=True)
class Cloud:
    """A topic's reports on the map. A `minor` label would cover another, and shows only when its topic is picked."""

    topic_id: str | None
    topic: str
    dots: list[tuple[str, int, int]]
    label: str
    x: float
    y: float
    minor: bool
    hue: int | None


def drawn(points: list[Point]) -> list[Cloud]:
    """Lay out each topic's points and label, largest topic first. The reports that are in no topic come last."""
    dots = defaultdict(list)
    for point in points:
        x, y = (round(_MARGIN + at * (size - 2 * _MARGIN)) for at, size in ((point.x, _WIDTH), (point.y, _HEIGHT)))
        dots[point.topic_id, point.topic or "In no topic"].append((point.report_id, x, y))
    clouds: list[Cloud] = []
    for (topic_id, name), its in sorted(dots.items(), key=lambda item: (item[0][0] is None, -len(item[1]))):
        label = shorten(name, _LONGEST_LABEL, placeholder="…")
        middle = median(dot[1] for dot in its), median(dot[2] for dot in its)
        _, across, down = min(its, key=lambda dot: dist(dot[1:], middle))
        half, shown = len(label) * _LETTER / 2, [cloud for cloud in clouds if not cloud.minor]
        centre = min(max(across, half), _WIDTH - half)
        covers = (abs(o.y - down) < _LINE and abs(o.x - centre) < half + len(o.label) * _LETTER / 2 for o in shown)
        minor = topic_id is None or len(shown) >= _MOST_LABELS or any(covers)
        clouds.append(Cloud(topic_id, name, its, label, centre, down, minor, _hue(its, clouds) if topic_id else None))
    return clouds


def _hue(dots: list[tuple[str, int, int]], coloured: list[Cloud]) -> int:
    """Return an unused hue, or else the one that is farthest away, so that neighbours differ."""
    from scipy.spatial import KDTree

    def distance(hue: int) -> float:
        others = [dot[1:] for cloud in coloured if cloud.hue == hue for dot in cloud.dots]
        if not others:
            return inf
        distances, _ = KDTree(others).query([dot[1:] for dot in dots])
        # The harmonic mean, since near dots matter most, but one stray dot should not decide.
        return float(1 / (1 / (distances + 1)).mean())

    return max(range(_HUES), key=distance)
