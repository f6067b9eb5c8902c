"""Blacking out wording in every table. The caller holds the ingest lock and the ranking lock.

Each column of text is masked unless it is exempted here, so a new table is covered by default.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import JSON, Column, Row, String, Table
from sqlmodel import Session, col, delete, select, update

from curation.learning.versions import make_outdated
from curation.maintenance.forgetting import retract
from curation.maintenance.terms import drop_terms, forget_terms
from curation.maintenance.topics import trim_keywords
from curation.recurrences.snapshots import drop_snapshots
from curation.reports.choosing import forget_headings
from curation.termbase.store import mask_revisions
from curation.terms.contrast import read_reference, set_reference
from curation.text.corpus import Corpus
from curation.text.masking import BLOCK, Mask
from curation.text.passages import Words, without_word_vectors
from curation.text.search import index, unindex
from curation.text.stored import read_reports
from curation.words.vectors import forget_words
from models.bulk import among
from models.copying import tables_of
from models.insight import Study
from models.recurrences import Occurrence, Recurrence
from models.reports import next_generation
from models.search import Searched
from models.summaries import EntityMention, EntityScan, ReportSummary, TopicLine
from models.tables import Passage, Report, Sighting, Term, content_of
from models.vocabulary import Kind

# These have identifiers, digests, dates, and the names of users, which say who may do what and who did it.
_TABLES_LEFT = {
    *("account", "token", "login", "alias", "erasure", "removedreport", "restatement", "submittedrow"),
    *("submittedfile", "reviewproject", "watchedfile", "fact"),
}
_COLUMNS_LEFT = {
    *("id", "uid", "fingerprint", "digest", "text_digest", "basis", "model", "date", "date_order", "event_date"),
    *("reviewer", "alias", "author", "withdrawn_by", "via", "times", "language"),
    *("decision.source", "topicchange.source", "jobrecord.study", "jobfile.job_id", "reviewtask.edition"),
    # It is packed, and `mask_revisions` sees to it.
    "revision.entry",
}
# These have the other columns of a user's table, under its headings.
_CELLS = {"report.columns", "reportversion.columns", "columnupdate.before", "columnupdate.after"}
# A row of these is of no use once its text is masked.
_ROWS_DROPPED = {"meaning", "citation", "entitymention", "seedvectors"}
_MADE_ON_REQUEST: list[Any] = [ReportSummary, TopicLine, EntityMention, EntityScan]


def count_rows_with(session: Session, mask: Mask, *names: str) -> Counter[str]:
    """Count the rows of those tables that have the wording."""
    tables = (table for table in tables_of(session.connection()) if table.name in names)
    return Counter(table.name for table in tables for _ in _masked_rows(session, table, mask))


def redact(session: Session, mask: Mask) -> Counter[str]:
    """Mask the wording wherever it is stored, and count the rows that had it, by table."""
    tables = {table.name: table for table in tables_of(session.connection()) if table.name not in _TABLES_LEFT}
    mask_revisions(session, mask)
    reports = [row.id for row, _ in _masked_rows(session, tables["report"], mask)]
    _redact_analyses(session, reports, mask)
    terms = _drop_terms_with(session, mask)
    session.flush()
    changed = Counter({name: _redact_table(session, table, mask) for name, table in tables.items()})
    session.expire_all()
    masked = select(Term.id, Term.text, Term.language).where(among(session, col(Term.id), terms))
    index(session, Searched.TERMS, session.exec(masked))
    index(
        session,
        Searched.REPORTS,
        ((report.id, report.searched, report.language) for report in _reports(session, reports)),
    )
    retract(session, Kind.TOPIC, trim_keywords(session, set(reports)))
    _drop_derived(session, reports, mask)
    return changed


def _reports(session: Session, ids: list[int]) -> list[Report]:
    return list(session.exec(select(Report).where(among(session, col(Report.id), ids))))


def _redact_analyses(session: Session, report_ids: list[int], mask: Mask) -> None:
    """Take the wording out of the reports' passages and terms, and the reports out of the search index."""
    by_batch: dict[int, list[Report]] = defaultdict(list)
    for report in _reports(session, report_ids):
        by_batch[report.batch_id].append(report)
    for batch_id, reports in by_batch.items():
        unindex(session, Searched.REPORTS, ((report.id, report.searched, report.language) for report in reports))
        contents = {report.id: report.content for report in reports}
        masked = {one.id: content_of(mask.json(one.title), mask.text(one.text)) for one in reports}
        if (corpus := read_reports(session, contents)).passages:
            words = _mask_passages(session, corpus, masked)
            retract(session, Kind.TERM, forget_terms(session, batch_id, corpus, contents, words))


def _mask_passages(session: Session, corpus: Corpus, masked: Mapping[int, str]) -> NDArray[np.bool_]:
    """Turn each masked word into a punctuation mark, and flag its position. The other words keep their places."""
    flags = np.zeros(len(corpus), np.bool_)
    for at, passage in enumerate(corpus.passages):
        own, text = slice(corpus.firsts[at], corpus.firsts[at + 1] - 1), masked[passage.report_id][passage.start :]
        starts, ends = corpus.starts[own].tolist(), corpus.ends[own].tolist()
        flags[own] = hits = [BLOCK in text[start:end] for start, end in zip(starts, ends, strict=True)]
        if any(hits):
            forms = [BLOCK if hit else corpus.forms[form] for hit, form in zip(hits, corpus.form_at[own], strict=True)]
            tags = ["PUNCT" if hit else corpus.tags[tag] for hit, tag in zip(hits, corpus.tag_at[own], strict=True)]
            words, vectors = Words(forms, tags, starts, ends).pack(), without_word_vectors(passage.word_vectors, hits)
            values = {"words": words, "word_vectors": vectors, "second_vectors": None}
            session.exec(update(Passage).where(col(Passage.id) == passage.id).values(values))
    return flags


def _drop_terms_with(session: Session, mask: Mask) -> list[int]:
    """Drop the terms that have the wording, and return those that stay for their decisions, now out of the index."""
    stored = session.exec(select(Term.id, Term.text, Term.variants))
    texts = {id_: text for id_, text, variants in stored if mask.finds([text, *json.loads(variants or "{}")])}
    session.exec(delete(Sighting).where(among(session, col(Sighting.term_id), texts)))
    drop_terms(session, texts)
    decided = dict(session.exec(select(Term.id, Term.language).where(among(session, col(Term.id), texts))).all())
    unindex(session, Searched.TERMS, ((id_, texts[id_], language) for id_, language in decided.items()))
    return list(decided)


def _drop_derived(session: Session, report_ids: list[int], mask: Mask) -> None:
    """Delete what may have a part of the wording, such as a surname alone, and can be made again."""
    for table in _MADE_ON_REQUEST:
        session.exec(delete(table).where(among(session, table.report_id, report_ids)))
    holding = select(Occurrence.recurrence_id).where(among(session, col(Occurrence.report_id), report_ids))
    session.exec(update(Recurrence).where(col(Recurrence.id).in_(holding)).values(terms=[]))
    session.exec(delete(Study))
    drop_snapshots(session)
    forget_words(session)
    forget_headings(session, mask)
    if reference := read_reference(session):
        set_reference(session, Counter({word: times for word, times in reference.items() if not mask.finds(word)}))
    for kind in Kind:
        make_outdated(session, kind)
    next_generation(session)


def _redact_table(session: Session, table: Table, mask: Mask) -> int:
    """Mask the wording in one table, or delete rows that would be useless, and count the rows that had it."""
    rows = list(_masked_rows(session, table, mask))
    for row, values in rows:
        is_row = [column == row._mapping[column] for column in table.primary_key]
        if table.name in _ROWS_DROPPED:
            session.execute(table.delete().where(*is_row))
            continue
        if "name" in values and table.name in {"report", "batch", "concept"}:
            values["name"] = _free(session, table.c.name, values["name"])
        session.execute(table.update().where(*is_row).values(values))
    return len(rows)


def _masked_rows(session: Session, table: Table, mask: Mask) -> Iterator[tuple[Row[Any], dict[str, Any]]]:
    """Yield each row that has the wording, with the masked values of the columns that do."""
    if not (columns := [column for column in table.columns if _has_wording(column)]):
        return
    query = table.select().with_only_columns(*dict.fromkeys([*table.primary_key, *columns]))
    for row in session.execute(query, execution_options={"yield_per": 1000}):
        stored = ((column, row._mapping[column]) for column in columns)
        if values := {column.name: new for column, old in stored if (new := _masked(column, old, mask)) != old}:
            yield row, values


def _masked(column: Column[Any], value: Any, mask: Mask) -> Any:
    return mask.columns(value) if f"{column.table.name}.{column.name}" in _CELLS else mask.json(value, column.name)


def _has_wording(column: Column[Any]) -> bool:
    """Tell whether a column has free text. A column of fixed choices is one that has a length."""
    is_text = isinstance(column.type, JSON) or (isinstance(column.type, String) and not column.type.length)
    return is_text and _COLUMNS_LEFT.isdisjoint([column.name, f"{column.table.name}.{column.name}"])


def _free(session: Session, column: Column[Any], name: str) -> str:
    """Return the name, with a number if masking has made it that of another row."""
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(one for one in names if session.execute(select(column).where(column == one)).first() is None)
