"""Dividing reports into batches, storing them, and looking up batches and reports by name."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import batched, count

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.reports.changes import LONGEST_NAME
from curation.reports.fingerprints import text_digest
from curation.reports.incoming import FIELDS, Incoming, Reading
from curation.text.languages import ENGLISH
from curation.text.masking import Mask
from curation.text.search import index
from models.bulk import insert_all, select_in
from models.reports import ReportVersion
from models.search import Searched
from models.tables import Batch, Report

# A batch whose reports were all revised stays for their earlier versions, and has nothing to analyse.
HAS_REPORTS = select(Report.id).where(Report.batch_id == Batch.id).exists()
_MOST_BATCHES = 1000
_UNDATED = "undated"


def plan_batches(
    session: Session, reports: dict[str, Incoming], name: str | None, reading: Reading
) -> dict[str, dict[str, Incoming]]:
    """Return the reports of each batch to be made, under a name that no batch has yet."""
    if name is not None and not name.strip():
        raise InputError("The batch's name is empty.")
    if name is not None and len(name) > LONGEST_NAME:
        raise InputError(f"The batch's name is longer than {LONGEST_NAME} characters.")
    if name is not None and reports and not reading.options.split and _named(session, name):
        raise InputError(f"There is a batch called {name!r} already, with other reports. Choose another name.")
    batches: dict[str, dict[str, Incoming]] = {}
    for ending, some in split(reports, reading.options.split).items():
        wanted = Mask.read(session).text(name or reading.name[:LONGEST_NAME]) + ending
        names = (f"{wanted}-{n}" if n > 1 else wanted for n in count(1))
        batches[next(free for free in names if free not in batches and not _named(session, free))] = some
    return batches


def add_batch(session: Session, reports: dict[str, Incoming], name: str) -> Batch:
    """Store the reports, given by fingerprint, as a new batch."""
    session.add(batch := Batch(name=name))
    session.flush()
    rows = (
        {
            "batch_id": batch.id,
            "name": report.name,
            "fingerprint": fingerprint,
            "has_id": report.has_id,
            "text_digest": text_digest(report),
            "source": report.source,
            "text": report.text,
            "columns": report.columns,
            "date_order": report.date_order,
            "date_is_of_event": report.date_is_of_event,
            "language": report.language or ENGLISH,
            "language_is_assumed": False,
            **{field: report.fields.get(field) for field in FIELDS},
        }
        for fingerprint, report in reports.items()
    )
    insert_all(session, Report, rows)
    stored = session.exec(select(Report).where(Report.batch_id == batch.id))
    index(session, Searched.REPORTS, ((one.id, one.searched, one.language) for one in stored))
    return batch


def batch_id(session: Session, name: str | None) -> int | None:
    """Return the id of the batch with this name, or None for no name. An unknown name raises `InputError`."""
    if name is None:
        return None
    if batch := _named(session, name):
        return batch.id
    latest = session.exec(select(Batch.name).order_by(col(Batch.id).desc()).limit(10)).all()
    raise InputError(f"No batch is called {name!r}. The latest are: {', '.join(latest) or 'none'}.")


def stored_ids(session: Session, names: Iterable[str]) -> dict[str, int]:
    """Map the ids that users know reports by to their row ids, leaving out unknown ones."""
    return dict(select_in(session, select(Report.name, Report.id), col(Report.name), set(names)))


def report_ids(session: Session, names: Sequence[str], consequence: str = "") -> dict[str, int]:
    """Map report ids to row ids in the order given, and raise `InputError` if one is unknown."""
    ids = stored_ids(session, [*names, *map(str.strip, names)])
    # A pasted id may have spaces around it.
    ids = {name: ids[name.strip()] for name in names if name.strip() in ids} | ids
    if unknown := [name for name in names if name not in ids]:
        raise InputError(f"No report has the id {unknown[0]!r}. {consequence}".strip())
    return {name: ids[name] for name in names}


def stored_fingerprints(session: Session, fingerprints: Iterable[str]) -> set[str]:
    """Return those of the fingerprints that a stored report or an earlier version has."""
    wanted, columns = set(fingerprints), (col(Report.fingerprint), col(ReportVersion.fingerprint))
    return {one for column in columns for (one,) in select_in(session, select(column), column, wanted)}


def report_names(session: Session, ids: Iterable[int]) -> dict[int, str]:
    """Map row ids to the ids that users know the reports by."""
    return dict(select_in(session, select(Report.id, Report.name), col(Report.id), ids))


def newest_batch_id(session: Session) -> int | None:
    """Return the id of the newest finished batch that has a report."""
    return session.scalar(select(Batch.id).where(Batch.has_topics, HAS_REPORTS).order_by(col(Batch.id).desc()).limit(1))


def unfinished_batches(session: Session) -> Sequence[Batch]:
    """Return the batches that wait for analysis or scoring, oldest first, except those set aside."""
    query = select(Batch).where(~col(Batch.has_topics), col(Batch.fault).is_(None), HAS_REPORTS)
    return session.exec(query.order_by(col(Batch.id))).all()


def _named(session: Session, name: str) -> Batch | None:
    return session.exec(select(Batch).where(Batch.name == name)).first()


def split(reports: dict[str, Incoming], by: str | None) -> dict[str, dict[str, Incoming]]:
    """Divide reports by period or by count, and return the parts by the suffix of their batch's name, oldest first."""
    if not by or not reports:
        return {"": reports} if reports else {}
    parts: dict[str, dict[str, Incoming]] = defaultdict(dict)
    if by.isdigit():
        parts.update((f"-{number}", dict(some)) for number, some in enumerate(batched(reports.items(), int(by)), 1))
    else:
        for fingerprint, report in reports.items():
            parts[f"-{_period(report.fields.get('date'), by)}"][fingerprint] = report
        if list(parts) == [f"-{_UNDATED}"]:
            raise InputError(f"No report has a date to split by {by}. Name its column with --date-column.")
        # The undated come first, so that the newest batch is the latest period.
        parts = dict(sorted(parts.items(), key=lambda part: part[0].replace(_UNDATED, "")))
    if len(parts) > _MOST_BATCHES:
        raise InputError(f"--split {by} would make {len(parts):,} batches. The limit is {_MOST_BATCHES:,}.")
    return dict(parts)


def _period(date: str | None, by: str) -> str:
    if not date:
        return _UNDATED
    if by == "year" or len(date) == len("YYYY"):
        return date[:4]
    return date[:7] if by == "month" else f"{date[:4]}-Q{(int(date[5:7]) + 2) // 3}"
