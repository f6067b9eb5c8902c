"""Tables of decisions: writing candidates as a workbook to fill in, and reading the answers back."""

import secrets
from collections.abc import Callable, Sequence
from hashlib import sha256
from unicodedata import normalize

from curation.errors import InputError
from curation.files.sources import Upload, bytes_of
from curation.files.spreadsheets import Column, as_xlsx, unguarding
from curation.files.tables import File, Row, read_table
from curation.learning.answers import Answer, TableFile
from curation.learning.verdicts import TOGETHER
from curation.results import TermCandidate, TopicCandidate
from curation.review.submissions import BY_NAME
from models.vocabulary import Kind, Verdict

CHOICES = {
    Kind.TERM: (Verdict.ACCEPT, Verdict.REJECT, Verdict.CORRECT, Verdict.WITHDRAW, Verdict.REOPEN),
    Kind.TOPIC: (Verdict.ACCEPT, Verdict.REJECT, Verdict.MERGE, Verdict.WITHDRAW, Verdict.REOPEN),
}
# The column of a review workbook that holds its id, which so outlasts renaming, sorting and saving as CSV.
WORKBOOK = "workbook"
_DONE = {verdict: f"{verdict.removesuffix('e')}ed" for verdict in Verdict} | {Verdict.WITHDRAW: "withdrawn"}
_DETAIL = {Kind.TERM: ("corrected", Verdict.CORRECT), Kind.TOPIC: ("merge_into", Verdict.MERGE)}
CONTEXTS = 2
_FACTS = [
    "language",
    "long_forms",
    "abbreviations",
    "variants",
    "status",
    "usage",
    "recommended",
    "score",
    "count",
    "reports",
]
_LOOKS = {
    "id": Column(22),
    "term": Column(32),
    "decision": Column(12, CHOICES[Kind.TERM]),
    "corrected": Column(20),
    TOGETHER: Column(24),
    "citation_form": Column(32),
    **{f"context {number}": Column(70) for number in range(1, CONTEXTS + 1)},
}
EXAMPLES = 5
_TOPIC_FACTS = ["status", "merged_into", "recommended", "score", "reports", "report_ids"]
_TOPIC_LOOKS = {
    "id": Column(12),
    "name": Column(32),
    "decision": Column(12, CHOICES[Kind.TOPIC]),
    "resembles": Column(22),
    "merge_into": Column(22),
    "keywords": Column(40),
    "excluding": Column(18),
    "leave_out": Column(18),
    **{f"example {number}": Column(70) for number in range(1, EXAMPLES + 1)},
}


def read_answers(
    file: File, kind: Kind, reviewer: str, settles: bool, encoding: str | None = None
) -> tuple[list[Answer], str]:
    """Return a table's answers, and any warning about its encoding. Rows that decide nothing are skipped."""
    answers = []
    as_meant = unguarding(file.suffix)
    # Read once, since it may be a pipe.
    content = bytes_of(file)
    rows, doubt = read_table(Upload(str(file), content), "decision", encoding=encoding)
    origin = min(filter(None, (row.text(WORKBOOK) for row in rows)), default=f"{BY_NAME}{file.name}")
    table_file = TableFile(file.name, sha256(content).hexdigest(), not origin.startswith(BY_NAME))
    for row in rows:
        if not (row.text("decision") or row.text(_DETAIL[kind][0])):
            continue
        if not (row.text("id") or (kind is Kind.TERM and row.text("term"))):
            raise InputError(f"{row.place}: it has no {'id or term' if kind is Kind.TERM else 'id'}.")
        answers.append(
            Answer(
                kind=kind,
                verdict=_verdict(row, kind),
                reviewer=reviewer,
                via="file",
                candidate=row.text("id"),
                # In a list that Termtide wrote, what looks like HTML is part of the term.
                term=as_meant(row.text("term") if "variants" in row.cells else row.words("term")),
                language=row.text("language") or None,
                text=as_meant(row.text("corrected" if kind is Kind.TERM else "name")),
                together_with=_together_with(row, as_meant),
                keywords=_several(row, "keywords", as_meant),
                excluding=_several(row, "excluding", as_meant),
                leave_out=_several(row, "leave_out", as_meant),
                merge_into=as_meant(row.text("merge_into")),
                settles=settles,
                origin=row.text(WORKBOOK) or origin,
                file=table_file,
                place=row.place,
            )
        )
    return answers, doubt


def _together_with(row: Row, as_meant: Callable[[str], str]) -> list[str] | None:
    """Return the forms that a row's decision covers, or None if its table does not say."""
    if (cell := row.cells.get(TOGETHER, ...)) is ...:
        return None
    return [*map(str, cell)] if isinstance(cell, list) else [*filter(None, as_meant(row.text(TOGETHER)).split(";"))]


def _several(row: Row, column: str, as_meant: Callable[[str], str]) -> list[str] | None:
    """Return the values in a cell, which is a list or a text with semicolons, or None if it is empty."""
    cell = row.cells.get(column)
    parts = map(str, cell) if isinstance(cell, list) else as_meant(row.text(column)).split(";")
    return [part.strip() for part in parts if part.strip()] or None


def _verdict(row: Row, kind: Kind) -> Verdict:
    """Return a row's verdict. A filled `corrected` or `merge_into` implies one, which a written one must match."""
    written, choices = row.text("decision"), CHOICES[kind]
    column, needed = _DETAIL[kind]
    word = normalize("NFKC", written or needed).lower().rstrip(".")
    verdict = next((one for one in choices if word in {one, _DONE[one]}), None)
    if verdict is None:
        raise InputError(f"{row.place}: the decision {written!r} is not one of {', '.join(choices)}.")
    if row.text(column) and verdict is not needed:
        raise InputError(f"{row.place}: {column!r} is filled in, so the decision must be {needed}, not {verdict}.")
    return verdict


def review_sheet(terms: Sequence[TermCandidate]) -> bytes:
    """Return a workbook of the terms, with an id of its own.

    No decision is filled in, or a row that nobody read would come back as the reviewer's own opinion.
    """
    workbook_id = _workbook_id()
    rows = (
        [term.id, term.term, None, None, term.together_with, term.citation_form]
        + [*term.contexts, *[None] * CONTEXTS][:CONTEXTS]
        + [getattr(term, fact) for fact in _FACTS]
        + [workbook_id]
        for term in terms
    )
    return as_xlsx([*_LOOKS, *_FACTS, WORKBOOK], rows, _LOOKS, cut=True)


def topic_sheet(topics: Sequence[TopicCandidate]) -> bytes:
    """Return a workbook of the topics, with example reports from the most typical to the least."""
    workbook_id, rows = _workbook_id(), []
    for topic in topics:
        quotes = [f"{one.report_id}: {one.title or ''}\n{one.excerpt}" for one in topic.examples]
        row = [topic.id, topic.name, None, topic.resembles, None, topic.keywords, topic.excluding, None]
        facts = (getattr(topic, fact) for fact in _TOPIC_FACTS)
        rows.append([*row, *[*quotes, *[None] * EXAMPLES][:EXAMPLES], *facts, workbook_id])
    return as_xlsx([*_TOPIC_LOOKS, *_TOPIC_FACTS, WORKBOOK], rows, _TOPIC_LOOKS, cut=True)


def _workbook_id() -> str:
    return f"w{secrets.token_hex(6)}"
