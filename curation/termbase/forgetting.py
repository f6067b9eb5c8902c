"""Taking a removed report's words out of the termbase, and out of its history."""

from collections.abc import Container, Iterable

from sqlmodel import Session, col, select

from curation.termbase.entries import Entry, pack, report_source, unpack
from models.termbase import Revision


def forget_quotations(session: Session, report_names: Iterable[str]) -> None:
    """A definition or a context that was taken from a report has that report as its source."""
    sources = set(map(report_source, report_names))
    quoting = col(Revision.entry).contains(f'"source":"{report_source("")}', autoescape=True)
    for revision in session.exec(select(Revision).where(quoting)).all():
        drop_quotations(entry := unpack(revision.entry or ""), sources)
        revision.entry = pack(entry)


def drop_quotations(entry: Entry, sources: Container[str | None]) -> None:
    """Take the definitions and contexts that have one of these sources out of the entry."""
    entry.definitions = [one for one in entry.definitions if one.source not in sources]
    for term in entry.terms:
        term.contexts = [one for one in term.contexts if one.source not in sources]
