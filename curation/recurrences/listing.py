"""Queries that list recurrences, their members, and the sentences that bear marks."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, or_, select

from curation.recurrences.results import Flag, RecurrenceGroup
from curation.reports.assets import asset_columns, read_assets
from curation.reports.exclusions import COUNTED, counted
from curation.reports.query import ReportQuery
from curation.reports.sites import Sites
from models.bulk import among
from models.recurrence_choices import Mark, RecurrenceKind, Standing
from models.recurrences import Cue, Occurrence, Profile, Recurrence
from models.tables import Report

IS_MEMBER = ~col(Occurrence.left_out) & counted(Occurrence.report_id)
_ID = re.compile(r"rec-([0-9]{1,9})")
_TERMS_IN_A_NAME = 3


def recurrence_id(number: int) -> str:
    """Return the id that users see for a group, such as "rec-7"."""
    return f"rec-{number}"


def resolved(session: Session, id_: str) -> Recurrence | None:
    """Return the group with an id such as "rec-7", or None. A merged group's id leads to the one that absorbed it."""
    number = _ID.fullmatch(id_.strip().lower())
    found = session.get(Recurrence, int(number[1])) if number else None
    while found and found.merged_into:
        found = session.get(Recurrence, found.merged_into)
    return found


def chosen(
    session: Session,
    kind: RecurrenceKind | None = None,
    status: Standing | None = None,
    mark: Mark | None = None,
    batch_id: int | None = None,
    site: str | None = None,
    report: str | None = None,
    asset: str | None = None,
) -> list[int]:
    """Return the ids of the groups that pass the filters: those on one asset first, and then the strongest.

    Without a status, these are the pending and the confirmed. A group with only one report that counts is skipped.
    """
    groups = select(Occurrence.recurrence_id).where(IS_MEMBER)
    several = groups.group_by(col(Occurrence.recurrence_id)).having(func.count() > 1)
    statuses = [status] if status else [Standing.PENDING, Standing.CONFIRMED]
    query = select(Recurrence.id).where(col(Recurrence.status).in_(statuses), col(Recurrence.id).in_(several))
    if kind:
        query = query.where(Recurrence.kind == kind)
    if batch_id is not None:
        query = query.where(col(Recurrence.id).in_(groups.where(Occurrence.batch_id == batch_id)))
    if report:
        query = query.where(col(Recurrence.id).in_(groups.join(Report).where(Report.name == report)))
    if site or asset:
        theirs = among(session, col(Occurrence.report_id), ReportQuery(site=site, asset=asset).ids(session))
        query = query.where(col(Recurrence.id).in_(groups.where(theirs)))
    ids = list(session.exec(query.order_by(col(Recurrence.score).desc(), col(Recurrence.id))))
    if asset_columns(session):
        assets = _shared_assets(session, members_of(session, ids))
        ids.sort(key=lambda id_: not assets[id_])
    if mark:
        marks = marks_of(session, ids)
        return [id_ for id_ in ids if mark in marks[id_]]
    return ids


def described(session: Session, ids: Sequence[int]) -> list[RecurrenceGroup]:
    """Return the groups with those ids as users see them, in the same order."""
    rows = {row.id: row for row in session.exec(select(Recurrence).where(among(session, col(Recurrence.id), ids)))}
    members, marks = members_of(session, ids), marks_of(session, ids)
    sites, assets = Sites.read(session) if ids else Sites({}), _shared_assets(session, members)
    return [_described(rows[id_], members[id_], marks[id_], sites, assets.get(id_, [])) for id_ in ids]


def _shared_assets(session: Session, members: dict[int, list[Any]]) -> dict[int, list[str]]:
    """Return the assets that all the reports of each group are about."""
    assets = read_assets(session, among(session, col(Report.id), {one.id for its in members.values() for one in its}))
    return {
        id_: [asset for asset in assets.get(its[0].id, []) if all(asset in assets.get(one.id, []) for one in its)]
        for id_, its in members.items()
    }


def members_of(session: Session, ids: Iterable[int]) -> dict[int, list[Any]]:
    """Return each group's reports in order of date, with the undated last."""
    when = func.coalesce(Profile.event_date, Report.date).label("date")
    columns = Occurrence.recurrence_id, Occurrence.confirmed, Occurrence.batch_id, Report.id, Report.name
    came_in: Any = col(Report.batch_id).label("came_in")
    query = select_columns(*map(col, (*columns, Report.title, Report.site)), when, came_in).select_from(Occurrence)
    query = query.join(Report).outerjoin(Profile).where(among(session, col(Occurrence.recurrence_id), ids), IS_MEMBER)
    members = defaultdict(list)
    for row in sorted(session.execute(query), key=lambda row: (row.date is None, row.date or "", row.id)):
        members[row.recurrence_id].append(row)
    return members


def marks_of(session: Session, ids: Iterable[int]) -> dict[int, list[Mark]]:
    """Return the marks that each group's reports bear.

    A waiver or an acceptance counts only if its sentence says that it is repeated, or if several reports of a recurring
    problem have one.
    """
    recurring = (col(Recurrence.kind) == RecurrenceKind.RECURRING) & (func.count() > 1)
    query = (
        select(Recurrence.id, Cue.mark)
        .join(Occurrence, col(Occurrence.recurrence_id) == Recurrence.id)
        .join(Cue, col(Cue.report_id) == Occurrence.report_id)
        .where(among(session, col(Recurrence.id), ids), IS_MEMBER)
        .group_by(col(Recurrence.id), col(Recurrence.kind), col(Cue.mark))
        .having(or_(func.count().filter(col(Cue.suffices)) > 0, recurring))
    )
    marks = defaultdict(list)
    for id_, mark in sorted(session.execute(query), key=lambda row: list(Mark).index(row[1])):
        marks[id_].append(mark)
    return marks


def cues(*conditions: Any) -> Any:
    """Build a query for the marked sentences that meet the conditions, with their reports, newest report first."""
    order = col(Cue.report_id).desc(), col(Cue.start), col(Cue.mark)
    return select(Cue, Report).join(Report).where(COUNTED, *conditions).order_by(*order)


def flags(session: Session, query: Any) -> list[Flag]:
    """Run a query from `cues`, and return each mark with the text of its sentence."""
    rows = session.exec(query)
    return [Flag(report.name, cue.mark, " ".join(report.content[cue.start : cue.end].split())) for cue, report in rows]


def _described(
    row: Recurrence, members: list[Any], marks: list[Mark], sites: Sites, assets: list[str]
) -> RecurrenceGroup:
    named = Counter(site for member in members for site in sites.of(member.site))
    dates = [member.date for member in members if member.date]
    return RecurrenceGroup(
        id=recurrence_id(row.id),
        kind=row.kind,
        status=row.status,
        name=", ".join(row.terms[:_TERMS_IN_A_NAME]) or recurrence_id(row.id),
        score=row.score,
        terms=row.terms,
        marks=marks,
        sites=[site for site, _ in named.most_common()],
        first_date=min(dates, default=None),
        last_date=max(dates, default=None),
        report_ids=[member.name for member in members],
        unconfirmed=[one.name for one in members if row.status is Standing.CONFIRMED and not one.confirmed],
        assets=assets,
    )
