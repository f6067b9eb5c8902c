"""What an ingest makes of each incoming report, given what the workspace has and what was removed from it."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from typing import Any, Literal, NamedTuple

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.messages import a_few
from curation.reports.identities import identify
from curation.reports.incoming import FIELDS, Incoming, Reading, Remark
from curation.reports.removed import Removals
from curation.reports.replaced_values import Exports, value_digest
from curation.reports.revisions import NO_IDS, find_revised
from curation.text.masking import Mask
from models.bulk import select_in
from models.reports import RemovedReport, ReportVersion
from models.tables import Report

# In characters. PostgreSQL indexes no value of more than about 2,700 bytes.
LONGEST_NAME = 500

Fate = Literal["new", "revised", "updated", "known", "outdated", "removed"]

_BY_ID = "To have it back, give its id to --bring-back."
_REMOVED = f"it was removed. {_BY_ID}"
_REMOVED_WITH_BATCH = "it was removed with its batch. To have it back, ingest or upload the file yourself."
_OUTDATED = f"it is an earlier version of a report that was revised. {_BY_ID}"
_KEPT = f"it has an earlier value of {{}} in an older export, so the later one stays. {_BY_ID}"
_OTHER_LANGUAGE = "it is stored with another language, which stays. `termtide reports language` changes that."
_NAMESAKE = (
    "another report has its name, so it is a report of its own. A new version of that one takes --revise and a "
    "similar text."
)


@dataclass(slots=True)
class Changes:
    """What an ingest is to store.

    `reports` are the new and the revised as they will be stored, by fingerprint. `replaced` has the row of each revised
    one, and `updated` the other columns of each row in which only those change. `lifted` are the removals that end.
    `replaced_values` has the digests of the values that give way, by fingerprint, and `exports` those of the tables.
    `fates` has each incoming report's fingerprint and fate, in the order of the reading.
    """

    reports: dict[str, Incoming] = field(default_factory=dict)
    replaced: dict[str, int] = field(default_factory=dict)
    updated: dict[int, dict[str, Any]] = field(default_factory=dict)
    replaced_values: dict[str, set[str]] = field(default_factory=dict)
    exports: set[str] = field(default_factory=set)
    lifted: list[RemovedReport] = field(default_factory=list)
    fates: list[tuple[str, Fate]] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)

    def count(self, fate: Fate) -> int:
        return sum(its == fate for _, its in self.fates)


class _Update(NamedTuple):
    """A report's other columns as they will be, and the digests of the values that are `replaced` on the way."""

    columns: dict[str, Any]
    replaced: set[str]
    remarks: list[Remark]


def find_changes(session: Session, reading: Reading) -> Changes:
    """Compare the reading with the workspace. Raise `InputError` if an id seems to stand for two reports."""
    _check_reading(reading)
    removals, changes = Removals(session, with_batches=reading.is_watched), Changes()
    keys = identify(session, reading.reports, removals)
    # After the fingerprints, which are those of the reports as they come, so that a masked one is still known.
    if mask := Mask.read(session):
        reading = replace(reading, reports=[_masked(report, mask) for report in reading.reports])
    stored = {row.fingerprint: row for row in _versions(session, Report, keys)}
    left_out = _leave_out(session, reading, keys, stored, removals, changes)
    rows = _by_fingerprint((keys[at], report) for at, report in enumerate(reading.reports) if at not in left_out)
    exports = Exports(session, reading, keys, rows.keys() - stored.keys())
    changes.exports, asked = exports.digests, set(reading.options.bring_back)
    fates: dict[str, Fate] = {}
    is_language_given = reading.options.language or reading.options.column("language")
    for key in rows:
        report = reduce(_joined, rows[key])
        if key not in stored or not _has_same_fields(stored[key], report):
            update = _update(rows[key][0].columns, rows[key][1:], None)
            changes.reports[key], fates[key] = replace(report, columns=update.columns), "new"
        else:
            is_outdated = None if report.name in asked else partial(exports.is_outdated, key)
            update = _update(stored[key].columns, rows[key], is_outdated)
            if update.columns != stored[key].columns:
                changes.updated[stored[key].id], fates[key] = update.columns, "updated"
            elif update.remarks:
                fates[key] = "outdated"
            if is_language_given and report.language != stored[key].language:
                changes.remarks.append(Remark(report.place, _OTHER_LANGUAGE))
        changes.remarks += update.remarks
        if update.replaced:
            changes.replaced_values[key] = update.replaced
    for key, old in find_revised(session, changes.reports, stored.keys(), reading.options).items():
        changes.reports[key] = replace(_over(old, changes.reports[key]), name=old.name)
        changes.replaced[key], fates[key] = old.id, "revised"
        values = _replaced_in(old.columns, changes.reports[key].columns)
        changes.replaced_values.setdefault(key, set()).update(values.values())
    if reading.options.revise:
        fates |= _leave_out_corrections(removals, asked, changes)
    _make_names_unique(session, changes)
    # A report that comes again within the reading is known by then.
    changes.fates = [(key, left_out.get(at) or fates.pop(key, "known")) for at, key in enumerate(keys)]
    return changes


def _check_reading(reading: Reading) -> None:
    for report in reading.reports:
        if len(report.name) > LONGEST_NAME:
            raise InputError(f"{report.place}: the id is longer than {LONGEST_NAME} characters.")
    if absent := sorted(set(reading.options.bring_back) - {report.name for report in reading.reports}):
        raise InputError(f"No report in the files has the id {absent[0]!r} for --bring-back. A dry run lists the ids.")


def _masked(report: Incoming, mask: Mask) -> Incoming:
    """Return the report with erased wording blacked out, as it is in the stored ones."""
    fields = report.fields | {name: mask.json(report.fields[name]) for name in report.fields.keys() - {"date"}}
    texts = {name: mask.json(getattr(report, name)) for name in ("name", "source", "text")}
    return replace(report, fields=fields, columns=mask.columns(report.columns), unmasked=report, **texts)


def _versions(session: Session, table: type[Report | ReportVersion], keys: list[str]) -> list[Any]:
    """Return the table's rows with those fingerprints, without their texts."""
    names = "id", "fingerprint", "columns", "date_is_of_event", "language", *FIELDS
    return select_in(
        session, select_columns(*(getattr(table, name) for name in names)), col(table.fingerprint), set(keys)
    )


def _leave_out(
    session: Session, reading: Reading, keys: list[str], stored: dict[str, Any], removals: Removals, changes: Changes
) -> dict[int, Fate]:
    """Return the positions of the reports that would undo a removal or a revision unasked, and remark on each."""
    asked, ids = set(reading.options.bring_back), {report.name for report in reading.reports}
    in_use = {name for (name,) in select_in(session, select(Report.name), col(Report.name), ids)}
    earlier, left_out = defaultdict(list), dict[int, Fate]()
    for version in _versions(session, ReportVersion, keys):
        earlier[version.fingerprint].append(version)
    for at, (key, report) in enumerate(zip(keys, reading.reports, strict=True)):
        if key in stored and _has_same_fields(stored[key], report):
            continue
        if key in stored:
            removed = removals.of_revision(key, _over(stored[key], report))
        else:
            removed = removals.of(key, report, is_id_in_use=report.name in in_use)
        if report.name in asked:
            changes.lifted += (one for one in removed if not one.batch_digest)
        elif any(_has_same_fields(version, report) for version in earlier.get(key, ())):
            left_out[at] = "outdated"
            changes.remarks.append(Remark(report.place, _OUTDATED, left_out=True))
        elif removed:
            left_out[at] = "removed"
            changes.remarks.append(_remark_on_removed(report, removed))
    return left_out


def _leave_out_corrections(removals: Removals, asked: set[str], changes: Changes) -> dict[str, Fate]:
    """Drop each document that was given as a revision, revises nothing stored, and has the path of a removed one."""
    fates: dict[str, Fate] = {}
    for key, report in list(changes.reports.items()):
        is_unpaired = report.file_name and key not in changes.replaced and report.name not in asked
        if is_unpaired and (removed := removals.with_path(report)):
            del changes.reports[key]
            fates[key] = "removed"
            changes.remarks.append(_remark_on_removed(report, removed))
    return fates


def _remark_on_removed(report: Incoming, removals: list[RemovedReport]) -> Remark:
    cause = _REMOVED_WITH_BATCH if all(one.batch_digest for one in removals) else _REMOVED
    return Remark(report.place, cause, left_out=True)


def _by_fingerprint(reports: Iterable[tuple[str, Incoming]]) -> dict[str, list[Incoming]]:
    """Gather the rows of each report, which has several if several exports are read at once."""
    rows: dict[str, list[Incoming]] = defaultdict(list)
    first_with: dict[str, tuple[str, str]] = {}
    for key, report in reports:
        first_key, place = first_with.setdefault(report.name, (key, report.place)) if report.has_id else (key, "")
        if first_key != key:
            raise InputError(
                f"{report.place}: the id {report.name!r} is used for another text at {place}. {NO_IDS}. "
                "If such rows are parts of one report, name their id's column with --join-by."
            )
        rows[key].append(report)
    return rows


def _joined(first: Incoming, later: Incoming) -> Incoming:
    """Return the report with a later row's title, date and site, as after a later ingest."""
    fields = first.fields | {name: later.fields[name] for name in later.roles}
    return replace(first, fields=fields, roles=first.roles | later.roles, headings=first.headings | later.headings)


def _update(
    columns: dict[str, Any], rows: list[Incoming], is_outdated: Callable[[Incoming, str], bool] | None
) -> _Update:
    """Give a report's other columns the values of each row in turn, except those that are outdated."""
    replaced, remarks = set[str](), []
    for row in rows:
        new = _columns_over(columns, row)
        changed = _replaced_in(columns, new)
        if kept := [name for name in changed if is_outdated and is_outdated(row, name)]:
            remarks.append(Remark(row.place, _KEPT.format(a_few([*map(repr, kept)]))))
        replaced |= {one for name, one in changed.items() if name not in kept}
        sources = {name: columns if name in kept else new for name in columns | new}
        columns = {name: source[name] for name, source in sources.items() if name in source}
    return _Update(columns, replaced, remarks)


def _replaced_in(old: dict[str, Any], new: dict[str, Any]) -> dict[str, str]:
    """Return the digest of the old value of each column that differs."""
    return {name: value_digest(name, old.get(name)) for name in old | new if old.get(name) != new.get(name)}


def _has_same_fields(version: Any, report: Incoming) -> bool:
    return all(getattr(version, name) == report.fields[name] for name in report.roles)


def _over(version: Any, report: Incoming) -> Incoming:
    """Return the report with the stored version's values wherever its own table has no such column."""
    fields = {name: report.fields[name] if name in report.roles else getattr(version, name) for name in FIELDS}
    is_of_event = (report if "date" in report.roles else version).date_is_of_event
    return replace(report, fields=fields, columns=_columns_over(version.columns, report), date_is_of_event=is_of_event)


def _columns_over(columns: dict[str, Any], report: Incoming) -> dict[str, Any]:
    """Return `columns` with the report's values, and without those that its table has and leaves empty."""
    merged = columns | report.columns
    return {name: value for name, value in merged.items() if name in report.columns or name not in report.headings}


def _make_names_unique(session: Session, changes: Changes) -> None:
    """Give an ending to each made-up id that another report has."""
    made_up = {key: one for key, one in changes.reports.items() if not one.has_id and key not in changes.replaced}
    names = Counter(report.name for report in changes.reports.values())
    query, wanted = select(Report.name), {report.name for report in made_up.values()}
    taken = {name for (name,) in select_in(session, query, col(Report.name), wanted)}
    for key, report in made_up.items():
        if report.name in taken or names[report.name] > 1:
            changes.reports[key] = replace(report, name=f"{report.name}~{key[:8]}")
        if report.name in taken and report.file_name:
            changes.remarks.append(Remark(report.place, _NAMESAKE))
