"""Bringing the recurrences up to date with the reports. Each step commits whole, and is safe to repeat."""

import numpy as np
from sqlmodel import Session, col, select

from curation.recurrences.citations import Register
from curation.recurrences.grouping import Cited, Evidence, Group, find_groups
from curation.recurrences.history import History
from curation.recurrences.linkage import Edge
from curation.recurrences.neighbours import Neighbours, outdated, updated
from curation.recurrences.profiles import add_profiles
from curation.recurrences.settling import release
from curation.recurrences.storing import store_groups
from curation.recurrences.weighing import Weighing
from models.database import Database
from models.recurrence_choices import Mark, Tie
from models.recurrences import Citation, Cue, Occurrence, Profile
from models.tables import Batch, Report

FINDING = "Finding recurrences"
# Up to this many reports, as many old ones are compared again as there are new ones.
_SMALL_HISTORY = 6000


def find_recurrences(database: Database, batch_id: int | None = None) -> Weighing | None:
    """Takes in the analysed reports up to that batch, which the changes are put down to. Hold the ingest lock.

    Gives what `add_shared_terms` needs, which is left to the caller since it must wait for the batch's terms.
    """
    add_profiles(database, batch_id)
    with database.read() as session:
        history = History.read(database, session)
    if history is None:
        return None
    new = np.flatnonzero(history.histories == 0)
    if 2 * len(new) > len(history.ids):
        # The later steps of so large a batch need the memory.
        release(database)
    # Some old reports are compared again, but fewer as the history grows and its words' rarities change less.
    compared = outdated(history.histories, len(new) + min(len(new), len(new) * _SMALL_HISTORY // len(history.ids)))
    neighbours = updated(history.neighbours, history.space, np.sort(compared))
    with database.read() as session:
        groups = find_groups(read_evidence(session, history, neighbours)) if _is_whole(session) else None
    with database.write() as session:
        history.store(session, neighbours, compared, batch_id)
        if groups is not None:
            store_groups(session, _by_id(groups, history.ids.tolist()), batch_id)
    return history.space.weighing


def read_evidence(session: Session, history: History, neighbours: Neighbours) -> Evidence:
    profiled = select(Profile.report_id)
    said = select(Cue.report_id).where(Cue.mark == Mark.REPEATED_FAILURE, col(Cue.report_id).in_(profiled))
    query = select(Citation.report_id, Citation.reference, Citation.repeats)
    references = sorted(session.exec(query.where(col(Citation.report_id).in_(profiled))), key=tuple)
    register = Register(history.names, [occasion.site for occasion in history.occasions])
    citing = history.rows(one[0] for one in references).tolist()
    found = [
        (row, cited, repeats)
        for row, (_, reference, repeats) in zip(citing, references, strict=True)
        if (cited := register.cited(row, reference)) is not None
    ]
    ends = (np.array([one[end] for one in found], np.int64) for end in (0, 1))
    similarities = history.space.between(*ends).astype(float).round(4).tolist()
    pairs = zip(similarities, found, strict=True)
    citations = [Cited(Edge(value, first, second, Tie.CITES), repeats) for value, (first, second, repeats) in pairs]
    return Evidence(neighbours, history.occasions, history.past, history.rows(session.exec(said)).tolist(), citations)


def _is_whole(session: Session) -> bool:
    """While a workspace is analysed anew, groups would fall apart for want of members, and lose their ids."""
    unprofiled = select(Occurrence.report_id).where(col(Occurrence.report_id).not_in(select(Profile.report_id)))
    # A batch that is set aside may never have its profiles.
    unprofiled = unprofiled.join(Report).join(Batch, col(Batch.id) == Report.batch_id).where(col(Batch.fault).is_(None))
    return session.exec(unprofiled.limit(1)).first() is None


def _by_id(groups: list[Group], ids: list[int]) -> list[Group]:
    return [Group(one.kind, [Edge(value, ids[a], ids[b], tie) for value, a, b, tie in one.edges]) for one in groups]
