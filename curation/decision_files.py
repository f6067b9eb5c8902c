"""Reading a table of decisions."""

from pathlib import Path

from curation.answers import Answer
from curation.errors import InputError
from curation.tables import Row, read_table
from models.vocabulary import Kind, Verdict

_CHOICES = {
    Kind.TERM: (Verdict.ACCEPT, Verdict.REJECT, Verdict.CORRECT, Verdict.WITHDRAW, Verdict.REOPEN),
    Kind.TOPIC: (Verdict.ACCEPT, Verdict.REJECT, Verdict.MERGE, Verdict.WITHDRAW, Verdict.REOPEN),
}
_DONE = {verdict: f"{verdict.removesuffix('e')}ed" for verdict in Verdict} | {Verdict.WITHDRAW: "withdrawn"}
_DETAIL = {Kind.TERM: ("corrected", Verdict.CORRECT), Kind.TOPIC: ("merge_into", Verdict.MERGE)}


def read_answers(file: Path, kind: Kind, reviewer: str, settles: bool) -> list[Answer]:
    """Rows whose decision is blank are left for later."""
    answers = []
    for row in read_table(file, "decision"):
        if not row.text("decision"):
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
                term=_unguarded(row.text("term")),
                text=_unguarded(row.text("corrected" if kind is Kind.TERM else "name")),
                keywords=_unguarded(row.text("keywords")).split(";") if row.text("keywords") else None,
                merge_into=row.text("merge_into"),
                settles=settles,
                place=row.place,
            )
        )
    return answers


def _verdict(row: Row, kind: Kind) -> Verdict:
    written, choices = row.text("decision"), _CHOICES[kind]
    verdict = next((one for one in choices if written.lower() in {one, _DONE[one]}), None)
    if verdict is None:
        raise InputError(f"{row.place}: the decision {written!r} is not one of {', '.join(choices)}.")
    column, needed = _DETAIL[kind]
    if row.text(column) and verdict in {Verdict.ACCEPT, Verdict.REJECT}:
        raise InputError(f"{row.place}: {column!r} is filled in, so the decision must be {needed}, not {verdict}.")
    return verdict


def _unguarded(cell: str) -> str:
    """Our CSV files put an apostrophe before text that a spreadsheet would run as a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell
