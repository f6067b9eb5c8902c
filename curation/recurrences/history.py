"""Loading all reports' profiles and neighbours into memory, and storing the neighbours that change.

Reports are weighted anew only as the history grows. Between those points, a process caches their vectors.
"""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, func, select

from curation.recurrences.event_dates import EventDate
from curation.recurrences.neighbours import NEIGHBOURS, NOBODY, Neighbours, Space
from curation.recurrences.snapshots import save_neighbourhoods
from curation.recurrences.vectorising import Texts
from curation.text.passages import Floats, Integers
from models.bulk import among, insert_all
from models.database import Database
from models.recurrences import Neighbourhood, Profile
from models.reports import generation
from models.tables import Report

_NEIGHBOUR = np.dtype([("id", "<i4"), ("similarity", "<f4")])
_GONE = -2
# All reports are weighted anew when the history has grown by this share. Until then their weights are settled.
_GROWTH = 1 / 32


@dataclass(frozen=True, slots=True)
class History:
    """All profiled reports and their neighbours, one row each in order of id.

    `histories` is how many reports there were when each was last compared: 0 if never, or if a neighbour is gone.
    """

    ids: Integers
    names: list[str]
    event_dates: list[EventDate]
    past: Floats
    space: Space
    neighbours: Neighbours
    histories: Integers

    @classmethod
    def read(cls, database: Database, session: Session) -> Self | None:
        """Load the history, or return None if no report has a profile."""
        profiled = read_profiled(database, session)
        return cls(*profiled, *_read_neighbours(session, profiled.ids)) if profiled else None

    def rows(self, report_ids: Iterable[int]) -> Integers:
        """Return the row of each report id."""
        return np.searchsorted(self.ids, np.fromiter(report_ids, np.int64))

    def store(self, session: Session, neighbours: Neighbours, compared: Integers, batch_id: int | None) -> None:
        """Store the neighbour lists that have changed, after saving the old ones in that batch's snapshot."""
        histories = self.histories.copy()
        histories[compared] = len(self.ids)
        differs = (neighbours.rows != self.neighbours.rows) | (neighbours.similarities != self.neighbours.similarities)
        changed = np.flatnonzero(differs.any(axis=1) | (histories != self.histories))
        packed = np.empty((len(changed), NEIGHBOURS), _NEIGHBOUR)
        packed["id"] = np.append(self.ids, NOBODY)[neighbours.rows[changed]]
        packed["similarity"] = neighbours.similarities[changed]
        ids = self.ids[changed].tolist()
        save_neighbourhoods(session, batch_id, ids)
        session.exec(delete(Neighbourhood).where(among(session, col(Neighbourhood.report_id), ids)))
        lists = zip(ids, packed, histories[changed].tolist(), strict=True)
        rows = ({"report_id": id_, "neighbours": one.tobytes(), "history": history} for id_, one, history in lists)
        insert_all(session, Neighbourhood, rows)


def cache_key(session: Session) -> tuple[int, ...]:
    """Return a cache key that changes whenever the history does. Within a generation, profiles are only added."""
    figures = func.count(col(Profile.report_id)), func.sum(Neighbourhood.history)
    return generation(session), *(session.exec(select(figure)).one() or 0 for figure in figures)


def _read_neighbours(session: Session, ids: Integers) -> tuple[Neighbours, Integers]:
    """Return the stored neighbours and `History.histories`. A list that names a missing report is read as empty."""
    neighbours, histories = Neighbours.none(len(ids)), np.zeros(len(ids), np.int64)
    query = select(Neighbourhood.report_id, Neighbourhood.neighbours, Neighbourhood.history)
    if stored := session.connection().execute(query).all():
        owners, packed, compared = zip(*stored, strict=True)
        lists = np.frombuffer(b"".join(packed), _NEIGHBOUR).reshape(-1, NEIGHBOURS)
        named = np.column_stack([owners, lists["id"]])
        row_of = np.full(max(named.max(), ids[-1]) + 2, _GONE)
        row_of[ids], row_of[NOBODY] = np.arange(len(ids)), NOBODY
        whole = (row_of[named] != _GONE).all(axis=1)
        rows, lists = row_of[named[whole, 0]], lists[whole]
        neighbours.rows[rows] = row_of[lists["id"]]
        neighbours.similarities[rows], histories[rows] = lists["similarity"], np.array(compared)[whole]
    return neighbours, histories


class Profiled(NamedTuple):
    """The profiles of reports, one row each in order of id."""

    ids: Integers
    names: list[str]
    event_dates: list[EventDate]
    past: Floats
    space: Space


_kept = WeakKeyDictionary[Database, dict[Hashable, Profiled]]()


def read_profiled(database: Database, session: Session) -> Profiled | None:
    """Return all profiles, or None if there are none. Those of the settled batches are cached in the process."""
    if not (batches := _batches(session)):
        return None
    settled = settled_batches([size for size, _ in batches])
    key = generation(session), *batches[:settled]
    if (profiled := _kept.get(database, {}).get(key)) is None:
        release(database)
        profiled = _read_profiles(session, batches[settled - 1][1], None)
        _kept[database] = {key: profiled}
    return _read_profiles(session, batches[-1][1], profiled) if batches[settled:] else profiled


def settled_batches(sizes: Iterable[int]) -> int:
    """Return how many batches there were when all reports were last weighted.

    That follows from the batches' sizes alone, so a fresh process gets the same results.
    """
    batches = weighed = 0
    for number, reports in enumerate(accumulate(sizes), 1):
        if reports >= weighed * (1 + _GROWTH):
            batches, weighed = number, reports
    return batches


def release(database: Database) -> None:
    """Free the memory of the profiles that `read_profiled` has cached."""
    _kept.pop(database, None)


def _batches(session: Session) -> list[tuple[int, int]]:
    """Return each batch's number of profiles, and the id of its last profiled report."""
    query = select(func.count(), func.max(Report.id)).select_from(Report).join(Profile).group_by(col(Report.batch_id))
    return [(size, last) for size, last in session.exec(query.order_by(col(Report.batch_id)))]


def _read_profiles(session: Session, last: int, earlier: Profiled | None) -> Profiled:
    """Return the profiles up to the report with the id `last`, reading only those that `earlier` lacks."""
    columns = Profile.report_id, Report.name, Profile.past, Profile.features, Profile.vector
    query = select_columns(*map(col, (*columns, Report.site, Report.date, Profile.event_date, Profile.times))).join(
        Report
    )
    query = query.where(col(Profile.report_id).between(int(earlier.ids[-1]) + 1 if earlier else 0, last))
    rows = session.connection().execute(query.order_by(col(Profile.report_id))).all()
    ids, names, past, features, vectors, *event_dates = zip(*rows, strict=True)
    space = Space(Texts(features, vectors), earlier.space if earlier else None)
    own = Profiled(
        np.array(ids), list(names), list(map(EventDate, *event_dates, strict=True)), np.array(past, np.float32), space
    )
    if earlier is None:
        return own
    joined = earlier.names + own.names, earlier.event_dates + own.event_dates
    return Profiled(np.r_[earlier.ids, own.ids], *joined, np.r_[earlier.past, own.past], space)
