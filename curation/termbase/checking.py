"""Where a batch uses deprecated and superseded terms."""

from collections import Counter
from itertools import groupby
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.paging import Page
from curation.reports.batches import batch_id, newest_batch_id
from curation.termbase import store
from curation.termbase.entries import Entry, EntryTerm, one_line, unpack
from curation.termbase.occurrences import Occurrence, in_context, occurrences, reports_with
from curation.termbase.results import DeprecatedUse
from models.tables import Report
from models.termbase import Concept, Designation, Revision
from models.vocabulary import DISCOURAGED


class _Warning(NamedTuple):
    entry: Entry
    term: EntryTerm


def deprecated_uses(session: Session, batch: str | None, offset: int, limit: int | None) -> Page[DeprecatedUse]:
    number = newest_batch_id(session) if batch is None else batch_id(session, batch)
    if not (bad := _warnings(session)):
        return Page([], offset, 0)
    words = {word for key in bad for word in key.lower().split()}
    keys = session.exec(select(Designation.key, Designation.status))
    good = Counter(
        key for key, status in keys if status not in DISCOURAGED and not words.isdisjoint(key.lower().split())
    )
    reports = session.exec(select(Report.id).where(Report.batch_id == number).order_by(col(Report.id))).all()
    by_report = groupby(occurrences(session, reports, good.keys() | bad.keys()), lambda one: one.report_id)
    suspects = [one for _, some in by_report for one in _outermost(list(some)) if one.key in bad]
    texts = {id_: report.content for id_, report in reports_with(session, suspects).items()}
    found = [
        (one, warning)
        for one in suspects
        if (warning := _warning_for(texts[one.report_id][one.start : one.end], one.key, bad[one.key]))
    ]
    shown, uses = found[offset:][:limit], []
    for (one, (entry, term)), context in zip(shown, in_context(session, [one for one, _ in shown]), strict=True):
        assert term.status is not None
        is_ambiguous = good[one.key] > bool(_good_spellings(entry, one.key))
        about = term.text, term.status, entry.id, _instead(entry), is_ambiguous
        uses.append(DeprecatedUse(context.report_id, context.before, context.term, context.after, *about))
    return Page(uses, offset, len(found))


def _warnings(session: Session) -> dict[str, list[_Warning]]:
    """By folded term, oldest concept first. The index will not do: there a good spelling stands for the others."""
    found: dict[str, list[_Warning]] = {}
    query = store.present(Revision.entry).where(Concept.discourages).order_by(col(Concept.id))
    for entry in map(unpack, session.exec(query)):
        for term in entry.terms:
            for key in store.folded(entry, term) if term.discouraged else ():
                found.setdefault(key, []).append(_Warning(entry, term))
    return found


def _warning_for(written: str, key: str, warnings: list[_Warning]) -> _Warning | None:
    """Beside `check valve`, a deprecated `check-valve` is found only as it is spelled."""
    written = one_line(written)
    for entry, term in warnings:
        form = str if entry.is_told_by_case(term) else str.casefold
        if not (good := _good_spellings(entry, key)):
            return _Warning(entry, term)
        if form(written) in {form(term.text), form(f"{term.text}s")} - set(map(form, good)):
            return _Warning(entry, term)
    return None


def _good_spellings(entry: Entry, key: str) -> list[str]:
    return [term.text for term in entry.terms if not term.discouraged and key in store.folded(entry, term)]


def _outermost(found: list[Occurrence]) -> list[Occurrence]:
    """A deprecated word is no fault inside a longer term of the termbase."""
    kept: list[Occurrence] = []
    for one in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end:
            kept.append(one)
    return kept


def _instead(entry: Entry) -> str | None:
    return entry.label if any(term.is_english and not term.discouraged for term in entry.terms) else None
