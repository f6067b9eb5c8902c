"""Removing reports for good: from the tables, from stored jobs, and from the database's free space."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.maintenance.confirmation import revisions_in, selection
from curation.maintenance.copies import copies_with, name_copies
from curation.messages import Progress, counted
from curation.pipeline.clearing import clear_up_after, is_clearing_due, removal_locks, schedule_cleanup
from curation.recurrences.snapshots import drop_snapshots
from curation.reports.batches import batch_id, report_ids, stored_fingerprints
from curation.reports.removed import record_removal
from curation.settings import Settings
from curation.termbase.forgetting import forget_quotations
from models.bulk import among
from models.database import Database
from models.tables import Fact, Report, Term

_LATEST, _LATEST_KEPT = "latest removals", 100
_REPEATED = "That was done by an earlier attempt."


@dataclass(frozen=True, slots=True)
class Removed:
    """The outcome of a removal.

    `kept_terms` have a decision, and so stay, though no report has them now. `kept_names` lists them.
    `reverted` reports are not among the `reports`: they lost a revision, and have their earlier version back.
    `versions` are the batch's versions of reports that were revised since, and stay.
    """

    reports: int
    kept_terms: int
    notes: list[str]
    reverted: int = 0
    versions: int = 0
    kept_names: Sequence[str] = ()

    @property
    def summary(self) -> list[str]:
        kept = f"These decided terms stay, though no report has them now: {', '.join(map(repr, self.kept_names))}."
        removed = f"Removed {counted(self.reports, 'report')}."
        reverted = f"Took back the revision of {counted(self.reverted, 'report')}."
        versions = f"Removed {counted(self.versions, 'earlier version')} of revised reports. Later versions stay."
        done = [(removed, self.reports), (reverted, self.reverted), (versions, self.versions)]
        said = [sentence for sentence, count in done if count] or [removed]
        return [*said, *[kept] * bool(self.kept_terms), *self.notes]


class TakenOut(NamedTuple):
    """What a removal deleted: the reports' `names`, and the fingerprints of the `versions`.

    `worded` are the topics whose name or seeds have a word that only those reports had.
    """

    names: Sequence[str]
    versions: set[str]
    worded: list[str]


def chosen(session: Session, batch: str | None, names: Sequence[str]) -> list[int]:
    """Return the row ids of the batch's reports, or else of the named reports, which must all exist."""
    if batch is not None:
        return list(session.exec(select(Report.id).where(Report.batch_id == batch_id(session, batch))))
    unfinished = " If an earlier removal deleted it, finish that with `termtide compact`."
    consequence = "Nothing was removed now." + unfinished * is_clearing_due(session)
    return list(report_ids(session, names, consequence).values())


def remove(
    database: Database,
    settings: Settings,
    batch: str | None,
    names: Sequence[str],
    progress: Progress,
    confirmed: str | None,
) -> Removed:
    """Remove the batch, or else the reports, and clear up. Repeated with what was `confirmed`, it only clears up."""
    with removal_locks(database):
        progress("Removing the reports", 0, 0)
        with database.write() as session:
            before, latest = _unsighted(session), fact.value if (fact := session.get(Fact, _LATEST)) else {}
            try:
                ids = chosen(session, batch, names)
            except InputError:
                if confirmed not in latest:
                    raise
                (reports, reverted, versions), taken, notes = latest[confirmed], TakenOut([], set(), []), [_REPEATED]
            else:
                selected = selection(session, ids, batch_id(session, batch), confirmed)
                taken = take_out(session, ids, batch_id(session, batch))
                reports, reverted, versions = selected.reports, selected.reverted, selected.versions
                notes = schedule_cleanup(session)
                latest = latest | ({selected.digest: [reports, reverted, versions]} if ids else {})
                session.merge(Fact(name=_LATEST, value=dict([*latest.items()][-_LATEST_KEPT:])))
            kept = _unsighted(session) - before
        notes += clear_up_after("The reports are removed.", database, settings, progress)
        if reverted:
            # The earlier versions, now analysed, have some of those terms again.
            with database.read() as session:
                kept = _unsighted(session) - before
    if taken.worded:
        topics = ", ".join(taken.worded)
        notes.append(f"These topics stay, but have a name or a seed that only the removed reports had: {topics}.")
    notes += name_copies(copies_with(database, taken.names, taken.versions)) if taken.versions else []
    return Removed(reports, len(kept), notes, reverted, versions, sorted(kept))


def take_out(session: Session, ids: Collection[int], batch: int | None) -> TakenOut:
    """Delete the reports, which are all of the batch's if one is given, and record that they were removed."""
    from curation.categories.forgetting import forget_labels
    from curation.maintenance.forgetting import forget_orphaned_terms, forget_reports
    from curation.maintenance.revising import forget_batch
    from curation.maintenance.topics import topics_quoting

    forget_orphaned_terms(session)
    gone = set(ids) - revisions_in(session, batch)
    names = session.exec(select(Report.name).where(among(session, col(Report.id), gone))).all()
    worded, versions = topics_quoting(session, gone), record_removal(session, ids, batch)
    # Not part of forgetting, since a definition or a category should outlive a mere revision of its report.
    forget_quotations(session, names)
    if batch is None:
        forget_reports(session, ids)
    else:
        forget_batch(session, batch)
        # Later snapshots may tell of it even if it had only earlier versions left.
        drop_snapshots(session, batch)
    forget_labels(session)
    return TakenOut(names, versions - stored_fingerprints(session, versions), worded)


def _unsighted(session: Session) -> set[str]:
    """Return the terms that no report has."""
    return set(session.exec(select(Term.text).where(col(Term.batch_id).is_(None))))
