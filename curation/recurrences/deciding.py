"""Recording an analyst's ruling on a recurrence: confirming, dismissing or reopening it."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlmodel import Session, col, select

from curation.errors import InputError, StaleError, TermtideError
from curation.learning.aliases import Aliases
from curation.recurrences.listing import recurrence_id
from curation.reports.exclusions import excluded_ids
from models.bulk import among
from models.recurrence_choices import RecurrenceKind, Ruling, Standing
from models.recurrences import Occurrence, Recurrence, RecurrenceDecision
from models.tables import Report

_STANDING = {Ruling.CONFIRM: Standing.CONFIRMED, Ruling.DISMISS: Standing.DISMISSED, Ruling.REOPEN: Standing.PENDING}


@dataclass(frozen=True, slots=True)
class Verdict:
    """An analyst's ruling, with the state of the group that it was based on.

    `seen` is how many reports the analyst saw in the group, and `seen_ruling` the id of its latest ruling, or 0.
    """

    ruling: Ruling
    reviewer: str
    via: str
    kind: RecurrenceKind | None
    without: Collection[str]
    seen: int | None
    seen_ruling: int | None


def decide(session: Session, group: Recurrence, verdict: Verdict) -> None:
    """Apply a verdict to a group, and log it. A verdict that changes nothing is not logged."""
    query = select(Report.name, Occurrence).join(Occurrence).where(Occurrence.recurrence_id == group.id)
    occurrences, confirms = dict(session.exec(query).all()), verdict.ruling is Ruling.CONFIRM
    excluded = excluded_ids(session)
    _check(group, occurrences, verdict, excluded)
    before = _state(group, occurrences.values())
    group.status, group.kind = _STANDING[verdict.ruling], verdict.kind or group.kind
    for name, occurrence in occurrences.items():
        occurrence.left_out = confirms and (occurrence.left_out or name in verdict.without)
        # The analyst was not shown an excluded report.
        is_vouched_for = occurrence.confirmed or occurrence.report_id not in excluded
        occurrence.confirmed = confirms and is_vouched_for and not occurrence.left_out
    members = _members(occurrences, excluded)
    if confirms:
        _check_members(session, group, members)
    if _state(group, occurrences.values()) != before:
        _refuse_stale(session, group, verdict)
        decision = RecurrenceDecision(
            recurrence_id=group.id,
            ruling=verdict.ruling,
            kind=group.kind,
            reviewer=verdict.reviewer,
            via=verdict.via,
            reports=len(members),
        )
        session.add(decision)


def _members(occurrences: dict[str, Occurrence], excluded: set[int]) -> list[int]:
    return [one.report_id for one in occurrences.values() if not one.left_out and one.report_id not in excluded]


def _state(group: Recurrence, occurrences: Collection[Occurrence]) -> tuple[object, ...]:
    return group.status, group.kind, [(one.confirmed, one.left_out) for one in occurrences]


def _check(group: Recurrence, occurrences: dict[str, Occurrence], verdict: Verdict, excluded: set[int]) -> None:
    """Refuse a verdict that is malformed, or whose group has changed in size since the analyst saw it."""
    name, size = recurrence_id(group.id), len(_members(occurrences, excluded))
    if not verdict.reviewer.strip():
        raise InputError("The reviewer's name is empty.")
    if verdict.ruling is not Ruling.CONFIRM and (verdict.kind or verdict.without):
        raise InputError("Only a confirmation can give another kind, or leave reports out.")
    if strangers := sorted(set(verdict.without) - occurrences.keys()):
        raise InputError(f"{name} has no report {strangers[0]!r}.")
    if verdict.seen not in (None, size):
        raise TermtideError(f"{name} has {size} reports now, not {verdict.seen}. Look at it again before you decide.")


def _refuse_stale(session: Session, group: Recurrence, verdict: Verdict) -> None:
    """Refuse to replace a ruling that someone else gave after the analyst last looked."""
    query = select(RecurrenceDecision).filter_by(recurrence_id=group.id).order_by(col(RecurrenceDecision.id).desc())
    if verdict.seen_ruling is None or (latest := session.exec(query).first()) is None:
        return
    whose = Aliases(session).reviewer
    if latest.id > verdict.seen_ruling and whose(latest.reviewer) != whose(verdict.reviewer):
        raise StaleError(latest.reviewer, recurrence_id(group.id), latest.ruling)


def _check_members(session: Session, group: Recurrence, members: list[int]) -> None:
    """Refuse to confirm fewer than two reports, or one that is confirmed in another group of the same kind."""
    if len(members) < 2:
        raise InputError(f"{recurrence_id(group.id)} would have fewer than two reports. Dismiss it instead.")
    query = select(Report.name, Recurrence.id).select_from(Occurrence).join(Report).join(Recurrence)
    query = query.where(Occurrence.confirmed, Recurrence.kind == group.kind, Recurrence.id != group.id)
    if rival := session.exec(query.where(among(session, col(Report.id), members)).order_by(col(Report.id))).first():
        raise TermtideError(
            f"The report {rival[0]!r} is confirmed in {recurrence_id(rival[1])}, which is {group.kind} too. "
            "Leave it out here, or reopen that group."
        )
