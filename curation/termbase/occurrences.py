"""Where given terms stand in analysed reports. Unlike a candidate, a term here may be any run of words."""

from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.results import Context
from curation.terms.contexts import context_at
from curation.text.corpus import Corpus
from curation.text.folding import fold_alone
from curation.text.search import matching, unpack_ids
from curation.text.stored import read_reports
from models.bulk import chunks, select_in
from models.search import Searched
from models.tables import Report, Sighting

_REPORTS_AT_ONCE = 500


class Occurrence(NamedTuple):
    """The offsets are into the report's content."""

    report_id: int
    start: int
    end: int
    key: str


def reports_that_may_have(session: Session, text: str, key: str) -> set[int]:
    """The search index knows words as they are written, and a sighting as they were read."""
    sighted = session.exec(select(Sighting.report_ids).where(Sighting.term_id == term_id(key)))
    return unpack_ids(sighted) | matching(session, Searched.REPORTS, text)


def occurrences(session: Session, report_ids: Iterable[int], keys: Collection[str]) -> Iterator[Occurrence]:
    """Takes folded terms. Each 500 reports come in reading order."""
    openings = {" ".join(words[:end]) for words in map(str.split, keys) for end in range(1, len(words) + 1)}
    for some in chunks(report_ids, _REPORTS_AT_ONCE):
        yield from sorted(_found_in(read_reports(session, some, word_vectors=False), keys, openings))


def _found_in(corpus: Corpus, keys: Collection[str], openings: set[str]) -> Iterator[Occurrence]:
    folded, alone = corpus.keys, [fold_alone(form) for form in corpus.forms]
    opens = corpus.by_position([key in openings or lone in keys for key, lone in zip(folded, alone, strict=True)])
    form_at, firsts = corpus.form_at.tolist(), np.flatnonzero(opens)
    for first, at in zip(firsts.tolist(), corpus.passage_at(firsts).tolist(), strict=True):
        passage, run, end = corpus.passages[at], folded[form_at[first]], corpus.firsts[at + 1] - 1
        found = [(first, alone[form_at[first]])]
        for last in range(first + 1, end):
            if run not in openings or corpus.forms[form_at[last]] == "\n":
                break
            # A hyphen that stands alone folds to nothing.
            if word := folded[form_at[last]]:
                found.append((last, run := f"{run} {word}"))
        for last, key in found:
            if key in keys:
                start, stop = int(corpus.starts[first]), int(corpus.ends[last])
                yield Occurrence(passage.report_id, passage.start + start, passage.start + stop, key)


def reports_with(session: Session, found: Iterable[Occurrence]) -> dict[int, Report]:
    ids = {one.report_id for one in found}
    return {report.id: report for (report,) in select_in(session, select(Report), col(Report.id), ids)}


def in_context(session: Session, found: list[Occurrence]) -> list[Context]:
    reports = reports_with(session, found)
    return [
        context_at(reports[one.report_id].name, reports[one.report_id].content, one.start, one.end) for one in found
    ]
