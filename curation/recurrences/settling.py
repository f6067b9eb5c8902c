"""Reading the profiles. Those that have settled keep their weights for a while, and so are kept in the process."""

from collections.abc import Hashable, Iterable
from itertools import accumulate
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.keeping.state import era
from curation.recurrences.occasions import Occasion
from curation.recurrences.similarity import Space
from curation.recurrences.weighing import Texts
from curation.text.passages import Floats, Integers
from models.database import Database
from models.recurrences import Profile
from models.tables import Report

# All reports are weighed anew when the history has grown by this share. Until then they are settled.
_GROWTH = 1 / 32


class Profiled(NamedTuple):
    """A row a report, in order of id."""

    ids: Integers
    names: list[str]
    occasions: list[Occasion]
    past: Floats
    space: Space


_kept = WeakKeyDictionary[Database, dict[Hashable, Profiled]]()


def read_profiled(database: Database, session: Session) -> Profiled | None:
    if not (batches := _batches(session)):
        return None
    settled = settled_batches([size for size, _ in batches])
    key = era(session), *batches[:settled]
    if (profiled := _kept.get(database, {}).get(key)) is None:
        release(database)
        profiled = _read_profiles(session, batches[settled - 1][1], None)
        _kept[database] = {key: profiled}
    return _read_profiles(session, batches[-1][1], profiled) if batches[settled:] else profiled


def settled_batches(sizes: Iterable[int]) -> int:
    """How many there were at the last weighing. It follows from their sizes alone, so every process agrees."""
    batches = weighed = 0
    for number, reports in enumerate(accumulate(sizes), 1):
        if reports >= weighed * (1 + _GROWTH):
            batches, weighed = number, reports
    return batches


def release(database: Database) -> None:
    """Frees the memory of what `read_profiled` keeps."""
    _kept.pop(database, None)


def _batches(session: Session) -> list[tuple[int, int]]:
    """How many profiles each has, and the id of its last profiled report."""
    query = select(func.count(), func.max(Report.id)).select_from(Report).join(Profile).group_by(col(Report.batch_id))
    return [(size, last) for size, last in session.exec(query.order_by(col(Report.batch_id)))]


def _read_profiles(session: Session, last: int, earlier: Profiled | None) -> Profiled:
    """Up to the report with that id. The earlier are not read again."""
    columns = Profile.report_id, Report.name, Profile.past, Profile.features, Profile.vector
    query = select_columns(*map(col, (*columns, Report.site, Report.date, Profile.event_date))).join(Report)
    query = query.where(col(Profile.report_id).between(int(earlier.ids[-1]) + 1 if earlier else 0, last))
    rows = session.connection().execute(query.order_by(col(Profile.report_id))).all()
    ids, names, past, features, vectors, *occasions = zip(*rows, strict=True)
    space = Space(Texts(features, vectors), earlier.space if earlier else None)
    own = Profiled(
        np.array(ids), list(names), list(map(Occasion, *occasions, strict=True)), np.array(past, np.float32), space
    )
    if earlier is None:
        return own
    joined = earlier.names + own.names, earlier.occasions + own.occasions
    return Profiled(np.r_[earlier.ids, own.ids], *joined, np.r_[earlier.past, own.past], space)
