"""Finding where the reports use a term: its concordance, and the uses of deprecated terms.

Unlike a candidate, a term here may be any run of words.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from itertools import batched, groupby
from typing import NamedTuple

import numpy as np
from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.ids import term_id
from curation.reports.batches import batch_id, newest_batch_id
from curation.reports.language import report_languages
from curation.results import Context, Page
from curation.termbase import store
from curation.termbase.entries import Entry, EntryTerm, code_of, one_line, unpack
from curation.termbase.results import Concordance, DeprecatedUse, Frequency
from curation.terms.contexts import context_at
from curation.text.corpus import Corpus
from curation.text.folding import fold, fold_alone
from curation.text.languages import ENGLISH, language_code
from curation.text.search import matching_in, unpack_ids
from curation.text.stored import read_reports
from models.bulk import select_in
from models.search import Searched
from models.tables import Batch, Report, Sighting
from models.termbase import Concept, Designation, Revision
from models.vocabulary import DISCOURAGED

_REPORTS_AT_ONCE = 500


class Folded(NamedTuple):
    """A folded term of one language."""

    key: str
    language: str


def concordance(
    session: Session, term: str, language: str | None, batch: str | None, offset: int, limit: int | None
) -> Concordance:
    """Return a term's frequency in every batch, and a page of its uses in context, newest report first.

    They are those of one language: by default, the one that uses the term most.
    """
    if not any(map(str.isalnum, term)):
        raise InputError(f"{term!r} is not a term.")
    if language and not language_code(language):
        raise InputError(f"{language!r} is not a language, such as en or French.")
    number, uses = batch_id(session, batch), {one: _uses(session, term, one) for one in report_languages(session)}
    totals = Counter({one: len(some) for one, some in uses.items() if some})
    language = code_of(language) if language else max(uses, key=totals.__getitem__, default=ENGLISH)
    found = uses.get(language, [])
    counts = Counter(one.report_id for one in found)
    batch_of: dict[int, int] = dict(select_in(session, select(Report.id, Report.batch_id), col(Report.id), counts))
    lines = [one for one in found if number in {None, batch_of[one.report_id]}]
    lines.sort(key=lambda one: (-one.report_id, one.start))
    shown = in_context(session, lines[offset:][:limit])
    page = Page(shown, offset, len(lines))
    return Concordance(_frequencies(session, counts, batch_of), page, language, dict(totals.most_common()))


def _uses(session: Session, term: str, language: str) -> list[Occurrence]:
    """Return a term's occurrences. A word typed in capitals is an acronym only where the reports have it as one."""
    keys = dict.fromkeys(Folded(fold(form, language), language) for form in (term, term.lower(), term.upper()))
    found = (list(occurrences(session, reports_that_may_have(session, term, key), {key})) for key in keys)
    return next(filter(None, found), [])


def _frequencies(session: Session, counts: Counter[int], batch_of: dict[int, int]) -> list[Frequency]:
    reports, uses = Counter(batch_of.values()), Counter[int]()
    for report, count in counts.items():
        uses[batch_of[report]] += count
    sizes = select(Batch.id, Batch.name, func.count()).join(Report).group_by(col(Batch.id)).order_by(col(Batch.id))
    return [
        Frequency(name, uses[id_], reports[id_], 100 * reports[id_] / size) for id_, name, size in session.exec(sizes)
    ]


class _Warning(NamedTuple):
    """A deprecated or superseded term, with its concept's entry."""

    entry: Entry
    term: EntryTerm


def deprecated_uses(session: Session, batch: str | None, offset: int, limit: int | None) -> Page[DeprecatedUse]:
    """Return a page of the uses of deprecated and superseded terms in a batch, by default the newest."""
    number = newest_batch_id(session) if batch is None else batch_id(session, batch)
    if not (bad := _warnings(session)):
        return Page([], offset, 0)
    words = {word for key, _ in bad for word in key.lower().split()}
    good = Counter(
        Folded(key, language)
        for key, language, status in session.exec(select(Designation.key, Designation.language, Designation.status))
        if status not in DISCOURAGED and not words.isdisjoint(key.lower().split())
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
        instead = next((other.text for other in entry.good_terms(term.code)), None)
        about = term.text, term.status, entry.id, instead, is_ambiguous, term.code
        uses.append(DeprecatedUse(context.report_id, context.before, context.term, context.after, *about))
    return Page(uses, offset, len(found))


def _warnings(session: Session) -> dict[Folded, list[_Warning]]:
    """Return the discouraged terms by folded form, oldest concept first.

    They are read from the entries, since the index keeps only the approved one of two spellings that fold alike.
    """
    found: dict[Folded, list[_Warning]] = {}
    query = store.present(Revision.entry).where(Concept.discourages).order_by(col(Concept.id))
    for entry in map(unpack, session.exec(query)):
        for term in entry.terms:
            for key in store.folded(entry, term) if term.discouraged else ():
                found.setdefault(Folded(key, term.code), []).append(_Warning(entry, term))
    return found


def _warning_for(written: str, key: Folded, warnings: list[_Warning]) -> _Warning | None:
    """Return the first warning that applies to the text as it is written, if any.

    Beside an approved `check valve`, a deprecated `check-valve` matches only in its own spelling.
    """
    written = one_line(written)
    for entry, term in warnings:
        form = str if entry.is_told_by_case(term) else str.casefold
        if not (good := _good_spellings(entry, key)):
            return _Warning(entry, term)
        if form(written) in {form(term.text), form(f"{term.text}s")} - set(map(form, good)):
            return _Warning(entry, term)
    return None


def _good_spellings(entry: Entry, key: Folded) -> list[str]:
    """Return the entry's terms that fold to `key` and are not discouraged."""
    return [term.text for term in entry.good_terms(key.language) if key.key in store.folded(entry, term)]


def _outermost(found: list[Occurrence]) -> list[Occurrence]:
    """Drop the occurrences that lie within a longer one. A deprecated word is no fault inside a longer term."""
    kept: list[Occurrence] = []
    for one in sorted(found, key=lambda one: (one.start, -one.end)):
        if not kept or one.end > kept[-1].end:
            kept.append(one)
    return kept


class Occurrence(NamedTuple):
    """One use of a folded term, with its offsets into the report's content."""

    report_id: int
    start: int
    end: int
    key: Folded


def reports_that_may_have(session: Session, text: str, key: Folded) -> set[int]:
    """Return the ids of the reports that may contain a term.

    Both sources are needed: the search index has words as they were written, and sightings as they were normalised.
    """
    sighted = session.exec(select(Sighting.report_ids).where(Sighting.term_id == term_id(*key)))
    return unpack_ids(sighted) | matching_in(session, Searched.REPORTS, text, key.language)


def occurrences(session: Session, report_ids: Iterable[int], keys: Collection[Folded]) -> Iterator[Occurrence]:
    """Yield the occurrences of these folded terms in the reports, in reading order within each chunk of reports."""
    split = ((key.split(), language) for key, language in keys)
    openings = {Folded(" ".join(words[: end + 1]), language) for words, language in split for end in range(len(words))}
    for some in batched(report_ids, _REPORTS_AT_ONCE):
        yield from sorted(_found_in(read_reports(session, some, word_vectors=False), keys, openings))


def _found_in(corpus: Corpus, keys: Collection[Folded], openings: set[Folded]) -> Iterator[Occurrence]:
    """Yield the occurrences of `keys` in a corpus. `openings` holds every prefix of a key, in whole words."""
    folded, alone = corpus.keys, corpus.by_form(fold_alone)
    forms = zip(folded, alone, corpus.languages, strict=True)
    opens = corpus.by_position([(key, one) in openings or (lone, one) in keys for key, lone, one in forms])
    form_at, firsts = corpus.form_at.tolist(), np.flatnonzero(opens)
    for first, at in zip(firsts.tolist(), corpus.passage_at(firsts).tolist(), strict=True):
        passage, run, end = corpus.passages[at], folded[form_at[first]], corpus.firsts[at + 1] - 1
        found, language = [(first, alone[form_at[first]])], corpus.languages[form_at[first]]
        for last in range(first + 1, end):
            if (run, language) not in openings or corpus.forms[form_at[last]] == "\n":
                break
            # A hyphen that stands alone folds to nothing.
            if word := folded[form_at[last]]:
                found.append((last, run := f"{run} {word}"))
        for last, key in found:
            if (key, language) in keys:
                start, stop = int(corpus.starts[first]), int(corpus.ends[last])
                yield Occurrence(passage.report_id, passage.start + start, passage.start + stop, Folded(key, language))


def reports_with(session: Session, found: Iterable[Occurrence]) -> dict[int, Report]:
    """Return the reports that the occurrences are in, by id."""
    ids = {one.report_id for one in found}
    return {report.id: report for (report,) in select_in(session, select(Report), col(Report.id), ids)}


def in_context(session: Session, found: list[Occurrence]) -> list[Context]:
    """Return each occurrence with the text around it."""
    reports = reports_with(session, found)
    return [
        context_at(reports[one.report_id].name, reports[one.report_id].content, one.start, one.end) for one in found
    ]
