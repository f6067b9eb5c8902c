"""Filtering terms by their language, length, form and frequency, and by the site and topic of their reports."""

from dataclasses import replace
from typing import Any

import numpy as np
from sqlmodel import Session, col, func, select

from curation.browsing.report_lists import matching_reports
from curation.errors import InputError
from curation.reports.query import ReportQuery
from curation.terms.lookup import term_language
from curation.terms.options import TermFilters, TermKind
from curation.terms.query import TermQuery
from models.bulk import ROWS_AT_ONCE, among
from models.tables import Report, Sighting, Term


def filtered(session: Session, query: TermQuery, filters: TermFilters) -> TermQuery:
    """Return the query with these filters too, or raise `InputError` if one is unusable."""
    spaces = func.length(Term.text) - func.length(func.replace(Term.text, " ", ""))
    conditions = [
        *_between("words", spaces + 1, filters.min_words, filters.max_words),
        *_between("occurrences", Term.count, filters.min_count, filters.max_count),
        *([_is_of(TermKind(filters.kind))] if filters.kind else []),
    ]
    if wanted := [filters.language] if isinstance(filters.language, str) else filters.language:
        conditions.append(col(Term.language).in_([*map(term_language, wanted)]))
    ids = query.ids
    if filters.site or filters.topic:
        found = _terms_in(session, matching_reports(session, ReportQuery(site=filters.site), None, filters.topic))
        ids = found if ids is None else found.intersection(ids)
    return replace(query, ids=ids, conditions=conditions)


def _between(noun: str, value: Any, least: int | None, most: int | None) -> list[Any]:
    if least is not None and most is not None and least > most:
        raise InputError(f"No term has at least {least:,} {noun} and at most {most:,}.")
    return ([] if least is None else [value >= least]) + ([] if most is None else [value <= most])


def _is_of(kind: TermKind) -> Any:
    """Return the condition for a kind: a code has a digit, and an abbreviation is a short word with two capitals."""
    text = col(Term.text)
    is_code, has_capital = text.regexp_match("[0-9]"), text.regexp_match("[A-Z]")
    is_abbreviation = text.regexp_match("^(?=[^ ]{2,7}$)[^A-Z]*[A-Z][^A-Z]?[A-Z]")
    if kind is TermKind.CODE:
        return is_code
    if kind is TermKind.ABBREVIATION:
        return ~is_code & is_abbreviation
    return ~is_code & (has_capital & ~is_abbreviation if kind is TermKind.CAPITALISED else ~has_capital)


def _terms_in(session: Session, report_ids: list[int]) -> set[int]:
    """Return the ids of the terms that occur in any of these reports."""
    batches = session.exec(select(Report.batch_id).where(among(session, col(Report.id), report_ids)).distinct()).all()
    sightings = select(Sighting.term_id, Sighting.report_ids).where(col(Sighting.batch_id).in_(batches))
    found = set[int]()
    for rows in session.execute(sightings, execution_options={"yield_per": ROWS_AT_ONCE}).partitions():
        terms, packed = zip(*rows, strict=True)
        reports = np.frombuffer(b"".join(packed), "<i8")
        owners = np.repeat(terms, [len(one) // reports.itemsize for one in packed])
        found.update(owners[np.isin(reports, report_ids)].tolist())
    return found
