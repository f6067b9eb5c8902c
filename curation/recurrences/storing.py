"""Matching newly found groups to the stored ones, so that ids and analysts' decisions last, and storing the changes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, select

from curation.recurrences.grouping import Group
from curation.recurrences.linkage import Edge, clusters
from curation.recurrences.snapshots import save_groups
from models.bulk import among, insert_all, update_all
from models.recurrence_choices import RecurrenceKind, Standing
from models.recurrences import Link, Occurrence, Recurrence

_PRECEDENCE = [Standing.CONFIRMED, Standing.PENDING, Standing.LAPSED]


def store_groups(session: Session, groups: Sequence[Group], batch_id: int | None) -> None:
    """Reconcile the groups with the stored ones, and write only those that changed.

    Decisions are read in the transaction that writes, so one that was taken during the search still holds.
    """
    stored = _read(session)
    outcome = reconcile(groups, list(stored.values()))
    session.add_all(added := [Recurrence(kind=group.kind) for group in outcome.new])
    session.flush()
    stored |= {row.id: Stored(row.id, row.kind, row.status) for row in added}
    changed = {row.id: group.edges for row, group in zip(added, outcome.new, strict=True)}
    for id_, edges in outcome.kept.items():
        known = stored[id_]
        if sorted(edges) != sorted(known.edges) or known.status is Standing.LAPSED:
            changed[id_] = edges
    save_groups(session, batch_id, (changed.keys() & outcome.kept.keys()) | outcome.ended.keys())
    _rewrite(session, [(stored[id_], edges) for id_, edges in changed.items()], batch_id)
    ends = (
        (id_, {"status": Standing.MERGED if heir else Standing.LAPSED, "merged_into": heir})
        for id_, heir in outcome.ended.items()
    )
    update_all(session, Recurrence, ends)
    merged = [id_ for id_, heir in outcome.ended.items() if heir]
    for table in (Occurrence, Link):
        session.exec(delete(table).where(among(session, col(table.recurrence_id), merged)))


def _read(session: Session) -> dict[int, Stored]:
    query = select(Recurrence.id, Recurrence.kind, Recurrence.status).where(Recurrence.status != Standing.MERGED)
    stored = {row[0]: Stored(*row) for row in session.execute(query.order_by(col(Recurrence.id)))}
    members = select(Occurrence.recurrence_id, Occurrence.report_id, Occurrence.confirmed, Occurrence.left_out)
    for id_, report, confirmed, left_out in session.exec(members):
        (stored[id_].left_out if left_out else stored[id_].members).add(report)
        if confirmed:
            stored[id_].confirmed.add(report)
    columns = Link.recurrence_id, Link.similarity, Link.first_id, Link.second_id, Link.tie
    for id_, *edge in session.execute(select_columns(*map(col, columns))):
        stored[id_].edges.append(Edge(*edge))
    return stored


def _rewrite(session: Session, changed: list[tuple[Stored, list[Edge]]], batch_id: int | None) -> None:
    """Store those groups' links, members and scores. Clear the terms of any whose members have changed."""
    session.exec(delete(Link).where(among(session, col(Link.recurrence_id), (known.id for known, _ in changed))))
    links, joined, scores = [], [], []
    regrouped: list[tuple[int, dict[str, list[str]]]] = []
    for known, edges in changed:
        members, own = Group(known.kind, edges).members | known.confirmed, {"recurrence_id": known.id}
        links += [own | {"first_id": a, "second_id": b, "tie": tie, "similarity": value} for value, a, b, tie in edges]
        joined += [own | {"report_id": id_, "batch_id": batch_id} for id_ in sorted(members - known.members)]
        if gone := known.members - members:
            session.exec(delete(Occurrence).filter_by(**own).where(among(session, col(Occurrence.report_id), gone)))
        strongest = sorted((edge.similarity for edge in edges), reverse=True)[: len(members) - 1]
        status = Standing.PENDING if known.status is Standing.LAPSED else known.status
        scores.append((known.id, {"score": round(sum(strongest), 4), "status": status}))
        if members != known.members:
            regrouped.append((known.id, {"terms": []}))
    insert_all(session, Occurrence, joined)
    insert_all(session, Link, links)
    update_all(session, Recurrence, scores)
    update_all(session, Recurrence, regrouped)


@dataclass(slots=True)
class Stored:
    """A group as the database has it, with its reports' ids."""

    id: int
    kind: RecurrenceKind
    status: Standing
    members: set[int] = field(default_factory=set)
    confirmed: set[int] = field(default_factory=set)
    left_out: set[int] = field(default_factory=set)
    edges: list[Edge] = field(default_factory=list)


@dataclass(slots=True)
class Outcome:
    """What becomes of each group after reconciling.

    `kept` has the links of each stored group that goes on, and `ended` the group that took over from one, if any did.
    """

    kept: dict[int, list[Edge]] = field(default_factory=dict)
    new: list[Group] = field(default_factory=list)
    ended: dict[int, int | None] = field(default_factory=dict)


def reconcile(found: Sequence[Group], stored: Sequence[Stored]) -> Outcome:
    """Decide which stored group each found one continues, which are new, and which stored ones end.

    A confirmed group keeps its reports and may gain others. A dismissed group's reports are not grouped so again.
    """
    by_report: dict[int, list[Stored]] = defaultdict(list)
    for known in stored:
        for report in known.members | known.left_out:
            by_report[report].append(known)

    def near(group: Group) -> list[Stored]:
        return sorted({one.id: one for id_ in group.members for one in by_report[id_]}.values(), key=lambda k: k.id)

    groups = [part for group in found for part in _allowed(group, near(group))]
    outcome = Outcome({known.id: _settled_edges(known) for known in stored if known.status is Standing.CONFIRMED})
    confirmed = set(outcome.kept)
    claims = [
        (_PRECEDENCE.index(known.status), -shared, known.id, number)
        for number, group in enumerate(groups)
        for known in near(group)
        if (shared := _shared(group, known))
    ]
    heirs: dict[int, int] = {}
    for _, _, id_, number in sorted(claims):
        if number not in heirs and (id_ in confirmed or id_ not in outcome.kept):
            heirs[number] = id_
            others = [one for one in near(groups[number]) if one.id != id_ and one.kind == groups[number].kind]
            taken = set[int]().union(*(one.confirmed for one in others))
            outcome.kept[id_] = _joined(outcome.kept.get(id_, []), _without(groups[number].edges, taken))
    outcome.new = [group for number, group in enumerate(groups) if number not in heirs]
    successors = {id_: heirs[number] for *_, id_, number in sorted(claims, reverse=True) if number in heirs}
    waiting = (known.id for known in stored if known.status is Standing.PENDING and known.id not in outcome.kept)
    outcome.ended = {id_: successors.get(id_) for id_ in waiting}
    return outcome


def _allowed(group: Group, near: list[Stored]) -> Iterator[Group]:
    """Yield what remains of a group without the reports that analysts have dismissed or left out."""
    members, refused = group.members, set[int]()
    for known in near:
        if known.kind != group.kind:
            # The analyst has ruled on these very reports, under the other kind.
            if known.status in (Standing.CONFIRMED, Standing.DISMISSED) and members == known.members | known.left_out:
                return
        elif known.status is Standing.DISMISSED and len(members & known.members) > 1:
            refused |= members & known.members
        elif members & known.confirmed:
            refused |= members & known.left_out
    if refused:
        yield from (Group(group.kind, tree) for tree in clusters(_without(group.edges, refused), np.inf))
    else:
        yield group


def _shared(group: Group, known: Stored) -> int:
    """Count the reports that a found group shares with a stored one, or return 0 if it cannot continue that one.

    A single shared report is enough only if it is confirmed there.
    """
    if known.kind != group.kind or known.status is Standing.DISMISSED:
        return 0
    if known.status is Standing.CONFIRMED:
        return len(group.members & known.confirmed)
    return shared if (shared := len(group.members & known.members)) > 1 else 0


def _settled_edges(known: Stored) -> list[Edge]:
    """Return the links between a group's confirmed reports."""
    return [edge for edge in known.edges if {edge.first, edge.second} <= known.confirmed]


def _without(edges: list[Edge], reports: set[int]) -> list[Edge]:
    return [edge for edge in edges if reports.isdisjoint((edge.first, edge.second))]


def _joined(old: list[Edge], new: list[Edge]) -> list[Edge]:
    """Merge two lists of links, keeping the new one where both join the same pair."""
    return list({frozenset((edge.first, edge.second)): edge for edge in (*old, *new)}.values())
