"""All profiled reports in memory, a row each in order of id, and their stored neighbours."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlmodel import Session, col, delete, func, select

from curation.keeping.state import era
from curation.recurrences.neighbours import NEIGHBOURS, NOBODY, Neighbours
from curation.recurrences.occasions import Occasion
from curation.recurrences.settling import read_profiled
from curation.recurrences.similarity import Space
from curation.recurrences.snapshots import save_neighbourhoods
from curation.text.passages import Floats, Integers
from models.bulk import among, insert_all
from models.database import Database
from models.recurrences import Neighbourhood, Profile

_NEIGHBOUR = np.dtype([("id", "<i4"), ("similarity", "<f4")])
_GONE = -2


@dataclass(frozen=True, slots=True)
class History:
    """`histories` is how many reports there were when each was last compared: 0 if never, or if a neighbour is gone."""

    ids: Integers
    names: list[str]
    occasions: list[Occasion]
    past: Floats
    space: Space
    neighbours: Neighbours
    histories: Integers

    @classmethod
    def read(cls, database: Database, session: Session) -> Self | None:
        profiled = read_profiled(database, session)
        return cls(*profiled, *_read_neighbours(session, profiled.ids)) if profiled else None

    def rows(self, report_ids: Iterable[int]) -> Integers:
        return np.searchsorted(self.ids, np.fromiter(report_ids, np.int64))

    def store(self, session: Session, neighbours: Neighbours, compared: Integers, batch_id: int | None) -> None:
        """Rewrite the lists that have changed, which is put down to that batch."""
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


def edition(session: Session) -> tuple[int, ...]:
    """Differs whenever the history does. Within an era, profiles are only added."""
    figures = func.count(col(Profile.report_id)), func.sum(Neighbourhood.history)
    return era(session), *(session.exec(select(figure)).one() or 0 for figure in figures)


def _read_neighbours(session: Session, ids: Integers) -> tuple[Neighbours, Integers]:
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
