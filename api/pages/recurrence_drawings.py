"""Where a group's reports stand in its graph and on its time line."""

import math
from dataclasses import dataclass
from datetime import date

from curation.recurrences.results import Account, Connection, WholeRecurrence

_WIDTH, _MARGIN = 640, 24


@dataclass(frozen=True, slots=True)
class Node:
    """A report in the graph. `number` is its place in the time line."""

    number: int
    report: Account
    x: float
    y: float


@dataclass(frozen=True, slots=True)
class Graph:
    width: int
    height: int
    nodes: list[Node]
    lines: list[tuple[Node, Node, Connection]]


def graph_of(group: WholeRecurrence) -> Graph:
    """Lay out a group's links by Kamada-Kawai. That starts from a circle, so the drawing is always the same."""
    import networkx as nx

    network = nx.Graph([(link.first, link.second) for link in group.links])
    if not network:
        return Graph(_WIDTH, 0, [], [])
    # Parts that are not joined would otherwise be flung far apart.
    steps = dict(nx.all_pairs_shortest_path_length(network))
    apart = 1 + max(max(row.values()) for row in steps.values())
    distances = {a: {b: steps[a].get(b, apart) for b in network} for a in network}
    places = {id_: complex(*xy) for id_, xy in nx.kamada_kawai_layout(network, distances).items()}
    longest = max((a - b for a in places.values() for b in places.values()), key=abs)
    places = {id_: place / longest for id_, place in places.items()}
    corner = complex(min(p.real for p in places.values()), min(p.imag for p in places.values()))
    length = min(_WIDTH - 2 * _MARGIN, 130 * math.sqrt(len(places)))
    origin = complex((_WIDTH - length) / 2, _MARGIN)
    spots = {id_: origin + (place - corner) * length for id_, place in places.items()}
    nodes = {
        one.id: Node(number, one, round(spots[one.id].real, 1), round(spots[one.id].imag, 1))
        for number, one in enumerate(group.timeline, 1)
        if one.id in spots
    }
    lines = [(nodes[link.first], nodes[link.second], link) for link in group.links]
    return Graph(_WIDTH, math.ceil(max(node.y for node in nodes.values())) + _MARGIN, list(nodes.values()), lines)


def along_time(group: WholeRecurrence) -> list[tuple[Account, float]]:
    """Return each dated report with its position from 0 to 1, or nothing if they all have one date."""
    days = [(one, date.fromisoformat(f"{one.date}-01-01"[:10])) for one in group.timeline if one.date]
    if not days or not (span := days[-1][1] - days[0][1]):
        return []
    return [(one, (day - days[0][1]) / span) for one, day in days]
