"""Storing reports as a batch."""

import json
from collections import Counter
from hashlib import sha256
from itertools import count

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.reports.reading import Incoming
from curation.text.search import index
from models.bulk import insert_all, select_in
from models.search import Searched
from models.tables import Batch, Report

# In characters. PostgreSQL indexes no value of more than about 2,700 bytes.
_LONGEST_NAME = 500


def new_reports(session: Session, reports: list[Incoming]) -> dict[str, Incoming]:
    """Those that are not stored yet, by fingerprint."""
    unique = _by_fingerprint(reports)
    stored = select_in(session, select(Report.fingerprint), col(Report.fingerprint), unique)
    for (fingerprint,) in stored:
        del unique[fingerprint]
    by_id = {report.name: report for report in unique.values() if report.has_id}
    for (name,) in select_in(session, select(Report.name), col(Report.name), by_id):
        raise InputError(f"{by_id[name].place}: the id {name!r} is taken by a stored report with another text.")
    return unique


def check_name(session: Session, name: str | None) -> None:
    if name is not None and not name.strip():
        raise InputError("The batch's name is empty.")
    if name is not None and len(name) > _LONGEST_NAME:
        raise InputError(f"The batch's name is longer than {_LONGEST_NAME} characters.")
    if name is not None and _named(session, name):
        raise InputError(f"There is a batch called {name!r} already, with other reports. Choose another name.")


def add_batch(session: Session, reports: dict[str, Incoming], name: str | None, default_name: str) -> Batch:
    check_name(session, name)
    names = (f"{default_name}-{n}" if n > 1 else default_name for n in count(1))
    session.add(batch := Batch(name=name or next(name for name in names if not _named(session, name))))
    session.flush()
    wanted = Counter(report.name for report in reports.values())
    taken = {name for (name,) in select_in(session, select(Report.name), col(Report.name), wanted)}
    taken.update(name for name, times in wanted.items() if times > 1)
    rows = (
        {
            "batch_id": batch.id,
            "name": report.name if report.has_id or report.name not in taken else f"{report.name}~{fingerprint[:8]}",
            "fingerprint": fingerprint,
            "source": report.source,
            "text": report.text,
            "columns": report.columns,
            **{field: report.fields.get(field) for field in ("title", "date", "site")},
        }
        for fingerprint, report in reports.items()
    )
    insert_all(session, Report, rows)
    stored = session.exec(select(Report).where(Report.batch_id == batch.id))
    index(session, Searched.REPORTS, ((one.id, f"{one.name} {one.site or ''} {one.content}") for one in stored))
    return batch


def batch_id(session: Session, name: str | None) -> int | None:
    if name is None:
        return None
    if batch := _named(session, name):
        return batch.id
    latest = session.exec(select(Batch.name).order_by(col(Batch.id).desc()).limit(10)).all()
    raise InputError(f"No batch is called {name!r}. The latest are: {', '.join(latest) or 'none'}.")


def newest_batch_id(session: Session) -> int | None:
    return session.exec(select(func.max(Batch.id)).where(Batch.has_topics)).one()


def _named(session: Session, name: str) -> Batch | None:
    return session.exec(select(Batch).where(Batch.name == name)).first()


def _by_fingerprint(reports: list[Incoming]) -> dict[str, Incoming]:
    """A report with an id is that id and its text. One without is its content, and which repeat of that it is."""
    unique: dict[str, Incoming] = {}
    first_with: dict[str, Incoming] = {}
    repeats: Counter[tuple[str, str]] = Counter()
    for report in reports:
        if len(report.name) > _LONGEST_NAME:
            raise InputError(f"{report.place}: the id is longer than {_LONGEST_NAME} characters.")
        words = report.text.split()
        if report.has_id:
            first = first_with.setdefault(report.name, report)
            if first.text.split() != words:
                raise InputError(f"{report.place}: the id {report.name!r} is used for another text at {first.place}.")
            identity = json.dumps([report.name, words])
        else:
            content = json.dumps([report.file_name, report.fields, words])
            repeats[report.source, content] += 1
            identity = f"{content}{repeats[report.source, content]}"
        unique.setdefault(sha256(identity.encode()).hexdigest()[:32], report)
    return unique
