"""Analysing a batch in shards, which any worker may take, in any order, and more than once."""

from collections.abc import Callable
from itertools import batched
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.messages import Progress
from curation.pipeline.set_aside import blaming_the_batch
from curation.reports.rules import ignored_in
from curation.reports.state import check_generation
from curation.settings import Settings
from curation.text.analysers import analyser_for, check_models
from models.bulk import update_all
from models.database import Database
from models.reports import generation
from models.tables import Batch, Passage, Report

ANALYSING = "Analysing reports"
# The size of a shard.
_REPORTS_AT_ONCE = 128
# One worker scores a batch, and the others go on with these meanwhile.
_BATCHES_AHEAD = 2


class Shard(NamedTuple):
    """A run of reports with ids from `first` to `last`, with their number and the generation that it was cut in."""

    first: int
    last: int
    reports: int
    generation: int


# Offers both lists of shards to all workers, and returns when none is at work on one of the first.
type Spread = Callable[[list[Shard], list[Shard]], None]


def analyse_batch(
    database: Database, settings: Settings, batch: Batch, progress: Progress, spread: Spread | None
) -> None:
    """Analyse a batch's remaining shards: on all workers if `spread` is given, and here for any that are left."""
    with database.read() as session:
        waiting = ~col(Batch.has_terms), col(Batch.fault).is_(None)
        later = select(Batch.id).where(Batch.id > batch.id, *waiting).order_by(col(Batch.id))
        ahead = session.exec(later.limit(_BATCHES_AHEAD)).all()
    if spread:
        spread(_waiting(database, batch.id), [shard for id_ in ahead for shard in _waiting(database, id_)])
    # What a worker could not analyse is tried here, where a failure reaches the user.
    shards = _waiting(database, batch.id)
    done, total = 0, sum(shard.reports for shard in shards)
    for shard in shards:
        progress(ANALYSING, done, total)
        with blaming_the_batch():
            analyse(database, settings, shard)
        done += shard.reports
    _put_in_order(database, [batch.id, *ahead])


def _waiting(database: Database, batch_id: int) -> list[Shard]:
    """Return a batch's shards that are not analysed yet.

    A batch is always cut the same way, since the vectors' last digits depend on which texts are analysed together.
    """
    with database.read() as session:
        ids = session.exec(select(Report.id).where(Report.batch_id == batch_id).order_by(col(Report.id))).all()
        shards = [Shard(some[0], some[-1], len(some), generation(session)) for some in batched(ids, _REPORTS_AT_ONCE)]
        return [shard for shard in shards if not _is_analysed(session, shard)]


def analyse(database: Database, settings: Settings, shard: Shard) -> None:
    """Analyse a shard's reports and store their passages, unless that is done or the shard's generation is over.

    A shard queued ahead can outlive a failed job. After a removal it would overlap two new shards, which would then
    seem done.
    """
    with database.read() as session:
        if generation(session) != shard.generation or _is_analysed(session, shard):
            return
        check_models(session, settings)
        within = col(Report.id).between(shard.first, shard.last)
        reports = session.exec(select(Report).where(within).order_by(col(Report.id))).all()
        ignored = ignored_in(session, reports)
    passages = analyser_for(settings).analyse(reports, ignored)
    with database.write() as session:
        check_generation(session, shard.generation)
        # A worker that was given up for dead may have finished after all.
        if not _is_analysed(session, shard):
            session.add_all(passages)


def _put_in_order(database: Database, batch_ids: list[int]) -> None:
    """Renumber the batches' passages in order of report, so that no result depends on which worker finished first."""
    query = select(Passage.id).join(Report).where(col(Report.batch_id).in_(batch_ids))
    with database.write() as session:
        ids = session.exec(query.order_by(col(Passage.report_id), col(Passage.id))).all()
        moves = [(old, new) for old, new in zip(ids, sorted(ids), strict=True) if old != new]
        # By way of negative ids, so that no two rows have the same one meanwhile.
        update_all(session, Passage, ((old, {"id": -new}) for old, new in moves))
        update_all(session, Passage, ((-new, {"id": new}) for _, new in moves))


def _is_analysed(session: Session, shard: Shard) -> bool:
    within = col(Passage.report_id).between(shard.first, shard.last)
    return session.exec(select(Passage.id).where(within).limit(1)).first() is not None
