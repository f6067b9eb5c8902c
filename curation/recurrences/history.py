"""All profiled reports in memory, a row each in order of id, and their stored neighbours."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, delete, func, select

from curation.recurrences.neighbours import NEIGHBOURS, NOBODY, Neighbours
from curation.recurrences.occasions import Occasion
from curation.recurrences.similarity import Space
from curation.text.passages import Floats, Integers, unpack_vectors
from models.bulk import among, insert_all
from models.recurrences import Neighbourhood, Profile
from models.tables import Report

_NEIGHBOUR = np.dtype([("id", "<i4"), ("similarity", "<f4")])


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
    def read(cls, session: Session) -> Self | None:
        columns = Profile.report_id, Report.name, Profile.past, Profile.features, Profile.vector
        query = select_columns(*map(col, (*columns, Report.site, Report.date, Profile.event_date))).join(Report)
        if not (rows := session.execute(query.order_by(col(Profile.report_id))).all()):
            return None
        ids, names, past, features, vectors, *occasions = zip(*rows, strict=True)
        return cls(
            np.array(ids),
            list(names),
            list(map(Occasion, *occasions)),
            np.array(past, np.float32),
            Space(features, unpack_vectors(list(vectors))),
            *_read_neighbours(session, np.array(ids)),
        )

    def rows(self, report_ids: Iterable[int]) -> Integers:
        return np.searchsorted(self.ids, np.fromiter(report_ids, np.int64))

    def store(self, session: Session, neighbours: Neighbours, compared: Integers) -> None:
        """Rewrites the lists that have changed."""
        histories = self.histories.copy()
        histories[compared] = len(self.ids)
        differs = (neighbours.rows != self.neighbours.rows) | (neighbours.similarities != self.neighbours.similarities)
        changed = np.flatnonzero(differs.any(axis=1) | (histories != self.histories))
        packed = np.empty((len(changed), NEIGHBOURS), _NEIGHBOUR)
        packed["id"] = np.append(self.ids, NOBODY)[neighbours.rows[changed]]
        packed["similarity"] = neighbours.similarities[changed]
        ids = self.ids[changed].tolist()
        session.exec(delete(Neighbourhood).where(among(session, col(Neighbourhood.report_id), ids)))
        lists = zip(ids, packed, histories[changed].tolist(), strict=True)
        rows = ({"report_id": id_, "neighbours": one.tobytes(), "history": history} for id_, one, history in lists)
        insert_all(session, Neighbourhood, rows)


def edition(session: Session) -> tuple[int, ...]:
    """Differs whenever the history does, since no profile's id is used twice."""
    figures = func.count(col(Profile.report_id)), func.max(Profile.id), func.count(col(Neighbourhood.report_id))
    return tuple(session.exec(select(figure)).one() or 0 for figure in figures)


def _read_neighbours(session: Session, ids: Integers) -> tuple[Neighbours, Integers]:
    neighbours, histories = Neighbours.none(len(ids)), np.zeros(len(ids), np.int64)
    query = select(Neighbourhood.report_id, Neighbourhood.neighbours, Neighbourhood.history)
    if stored := session.exec(query.where(col(Neighbourhood.report_id).in_(select(Profile.report_id)))).all():
        owners, packed, compared = zip(*stored, strict=True)
        lists = np.frombuffer(b"".join(packed), _NEIGHBOUR).reshape(-1, NEIGHBOURS)
        whole = np.isin(lists["id"], np.append(ids, NOBODY)).all(axis=1)
        rows, lists = np.searchsorted(ids, owners)[whole], lists[whole]
        neighbours.rows[rows] = np.where(lists["id"] == NOBODY, NOBODY, np.searchsorted(ids, lists["id"]))
        neighbours.similarities[rows], histories[rows] = lists["similarity"], np.array(compared)[whole]
    return neighbours, histories
