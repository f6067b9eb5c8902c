"""Reading analysed text back from the database."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy import inspect
from sqlmodel import Session, col, select

from curation.text.corpus import Corpus, Excerpts
from curation.text.folding import fold
from models.abbreviations import Meaning
from models.bulk import among, select_in
from models.tables import Passage, Report


def read_passages(session: Session, passage_ids: Iterable[int], *, word_vectors: bool = True) -> Corpus:
    return Corpus(_passages(session, Passage.id, passage_ids, word_vectors))


def read_excerpts(session: Session, excerpts: Excerpts, *, word_vectors: bool = True) -> Corpus:
    return Corpus(_passages(session, Passage.id, set(excerpts.passage_ids.tolist()), word_vectors), excerpts)


def read_reports(session: Session, report_ids: Iterable[int], *, word_vectors: bool = True) -> Corpus:
    passages = _passages(session, Passage.report_id, report_ids, word_vectors)
    return Corpus(passages, long_forms=read_long_forms(session))


def read_long_forms(session: Session) -> dict[str, str]:
    """Return the long form of each imported abbreviation that has only one, by the abbreviation's folded form."""
    meanings = defaultdict(list)
    for short, long in session.exec(select(Meaning.short, Meaning.long).where(col(Meaning.source).is_not(None))):
        meanings[fold(short)].append(long.lower() if long.isupper() else long)
    return {short: longs[0] for short, longs in meanings.items() if len(longs) == 1}


def reports_of(session: Session, corpus: Corpus) -> dict[int, Report]:
    """Return the reports that the corpus's passages come from, by id."""
    ids = {passage.report_id for passage in corpus.passages}
    return {report.id: report for (report,) in select_in(session, select(Report), col(Report.id), ids)}


def _passages(session: Session, column: Any, ids: Iterable[int], word_vectors: bool) -> Sequence[Any]:
    """Return the passages as plain rows, which are several times quicker to read than objects."""
    unread = () if word_vectors else ("word_vectors", "second_vectors")
    columns: Any = [one for one in inspect(Passage, raiseerr=True).columns if one.name not in unread]
    return session.execute(select(*columns).where(among(session, column, ids))).all()
