"""Where a batch uses deprecated and superseded terms."""

from itertools import groupby

from sqlmodel import Session, col, select

from curation.browsing.results import Page
from curation.reports.batches import batch_id, newest_batch_id
from curation.termbase import store
from curation.termbase.entries import Entry
from curation.termbase.occurrences import Occurrence, in_context, occurrences
from curation.termbase.results import DeprecatedUse
from models.tables import Report
from models.termbase import Concept, Designation
from models.vocabulary import DISCOURAGED


def deprecated_uses(session: Session, batch: str | None, offset: int, limit: int | None) -> Page[DeprecatedUse]:
    number = newest_batch_id(session) if batch is None else batch_id(session, batch)
    query = select(Designation, Concept.name).join(Concept).where(col(Designation.status).in_(DISCOURAGED))
    bad = {term.key: (term, name) for term, name in session.exec(query.order_by(col(Concept.id).desc()))}
    if not bad:
        return Page([], offset, 0)
    words = {word for key in bad for word in key.lower().split()}
    keys = session.exec(select(Designation.key, Designation.status))
    good = {key for key, status in keys if status not in DISCOURAGED and not words.isdisjoint(key.lower().split())}
    reports = session.exec(select(Report.id).where(Report.batch_id == number).order_by(col(Report.id))).all()
    by_report = groupby(occurrences(session, reports, good | bad.keys()), lambda one: one.report_id)
    found = [one for _, some in by_report for one in _outermost(list(some)) if one.key in bad]
    shown = found[offset:][:limit]
    entries, uses = store.entries(session, {bad[one.key][1] for one in shown}), []
    for one, context in zip(shown, in_context(session, shown), strict=True):
        term, name = bad[one.key]
        assert term.status is not None
        about = term.text, term.status, name, _instead(entries[name]), one.key in good
        uses.append(DeprecatedUse(context.report_id, context.before, context.term, context.after, *about))
    return Page(uses, offset, len(found))


def _outermost(found: list[Occurrence]) -> list[Occurrence]:
    """A deprecated word is no fault inside a longer term of the termbase."""
    kept: list[Occurrence] = []
    for one in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end:
            kept.append(one)
    return kept


def _instead(entry: Entry) -> str | None:
    return entry.label if any(term.is_english and not term.discouraged for term in entry.terms) else None
