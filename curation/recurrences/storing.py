"""Writing the groups that were found, and touching only those that changed."""

from collections.abc import Sequence

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, select

from curation.recurrences.grouping import Group
from curation.recurrences.lasting import Stored, reconcile
from curation.recurrences.linkage import Edge
from curation.recurrences.snapshots import save_groups
from models.bulk import among, insert_all, update_all
from models.recurrence_choices import Standing
from models.recurrences import Link, Occurrence, Recurrence


def store_groups(session: Session, groups: Sequence[Group], batch_id: int | None) -> None:
    """Decisions are read in the transaction that writes, so one that was taken meanwhile holds."""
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
