"""Reading analysed text back from the database."""

from collections.abc import Iterable
from typing import Any

from sqlalchemy.orm import defer
from sqlmodel import Session, col, select

from curation.text.corpus import Corpus
from models.bulk import select_in
from models.tables import Passage, Report


def read_passages(session: Session, passage_ids: Iterable[int], *, word_vectors: bool = True) -> Corpus:
    return _corpus(session, Passage.id, passage_ids, word_vectors)


def read_reports(session: Session, report_ids: Iterable[int], *, word_vectors: bool = True) -> Corpus:
    return _corpus(session, Passage.report_id, report_ids, word_vectors)


def reports_of(session: Session, corpus: Corpus) -> dict[int, Report]:
    ids = {passage.report_id for passage in corpus.passages}
    return {report.id: report for (report,) in select_in(session, select(Report), col(Report.id), ids)}


def _corpus(session: Session, column: Any, ids: Iterable[int], word_vectors: bool) -> Corpus:
    unread: Any = Passage.word_vectors
    query = select(Passage) if word_vectors else select(Passage).options(defer(unread))
    return Corpus([passage for (passage,) in select_in(session, query, column, ids)])
