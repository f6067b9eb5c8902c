"""Choosing a table's columns: as the user says, or as last time, or by a tool's layout, or by names and values."""

import json
from collections.abc import Iterable, Mapping, Sequence
from hashlib import sha256
from typing import Any

from sqlmodel import Session

from curation.errors import InputError
from curation.files.tables import Row, Table, column_name, listed
from curation.reports import columns
from curation.reports.conditions import cell_values
from curation.reports.exports import export_with
from curation.reports.incoming import Remark
from curation.reports.options import JOIN_BY, NO_COLUMN, ROLES, ReadingOptions
from curation.text.masking import Mask
from models.tables import Fact

# By header, oldest first: the text's headings, a column or NO_COLUMN for some roles and for joining
# rows, the order of dates, and the quoting if the user gave it.
type Memory = Mapping[str, Mapping[str, Any]]

# What a choice of columns is remembered for.
REPORTS, TERMBASES = "columns by header", "termbase columns by header"
_HEADERS_REMEMBERED = 200
_ROWS_SAMPLED = 1000
_MOST_WORDS_IN_A_NAME = 5


def recall(session: Session, kind: str = REPORTS) -> Memory:
    """Return the remembered choice of columns for each header."""
    fact = session.get(Fact, kind)
    return dict(fact.value) if fact else {}


def remember(session: Session, choices: Memory, kind: str = REPORTS) -> None:
    """Store these choices of columns, keeping only those of the most recently used headers."""
    if choices:
        earlier = [(header, choice) for header, choice in recall(session, kind).items() if header not in choices]
        session.merge(Fact(name=kind, value=[*earlier, *choices.items()][-_HEADERS_REMEMBERED:]))
        forget_headings(session, Mask.read(session))


def forget_headings(session: Session, mask: Mask) -> None:
    """Forget each choice that names a column with erased wording in its heading."""
    for kind in (REPORTS, TERMBASES):
        if mask and (fact := session.get(Fact, kind)):
            fact.value = [(header, choice) for header, choice in fact.value if not mask.finds(choice)]


def header_key(headings: Iterable[str]) -> str:
    """Return the key under which a header's choice is remembered. The columns' order does not matter."""
    return sha256(json.dumps(sorted(headings)).encode()).hexdigest()[:16]


def choose(
    table: Table, rows: Sequence[Row], options: ReadingOptions, memory: Memory
) -> tuple[dict[str, Any], list[Remark]]:
    """Return a table's column for each role, in the form that is remembered, and remarks on any that is ambiguous."""
    place, headings, written, remarks = table.place, table.headings, table.written, []
    given = {role: _existing(place, name, role, headings) for role in ROLES if (name := options.column(role))}
    choice = dict(memory.get(header_key(headings)) or export_with(headings).choice(headings))
    if key := options.column(JOIN_BY):
        choice[JOIN_BY] = _existing(place, key, JOIN_BY, headings)
        if choice[JOIN_BY] == NO_COLUMN:
            choice.pop("id", None)
    elif JOIN_BY in choice and given.get("id", choice[JOIN_BY]) != choice[JOIN_BY]:
        choice[JOIN_BY] = NO_COLUMN
    if (key := choice.get(JOIN_BY, NO_COLUMN)) != NO_COLUMN:
        given = {"id": key} | given
    some = rows[:_ROWS_SAMPLED]
    names = [name for name in headings if name not in given.values()]
    if options.text_column:
        choice["text"] = list(dict.fromkeys(_existing(place, name, "text", headings) for name in options.text_column))
    elif "text" not in choice:
        sample = _sample(some, names)
        # Beside a description, a list holds comments or the like.
        if not any(values and columns.is_text(written.get(name, name)) for name, values in sample.items()):
            sample = _sample(some, names, with_lists=True)
        choice["text"] = _text(table, sample, memory)
    text = text_columns(choice, headings)
    choice = {role: name for role, name in choice.items() if role == JOIN_BY or name not in [*text, *given.values()]}
    choice |= given
    # A row without a text, such as a total, says nothing about the reports. Nor does a row's copy.
    some = [*{repr(row.cells): row for row in some if any(row.cells.get(name) for name in text)}.values()]
    sample = _sample(some, [name for name in names if name not in text])
    for role in (role for role in ROLES if role not in choice):
        free = {name: values for name, values in sample.items() if name not in choice.values()}
        is_id = role == "id"
        found = columns.id_columns(free, len(some), written) if is_id else columns.named_columns(role, free, written)
        if len(found) > 1:
            remarks.append(Remark(place, f"the {role} may be any of {listed(found)}. Choose with --{role}-column."))
        elif found:
            choice[role] = found[0]
        elif is_id and JOIN_BY not in choice and (keys := columns.repeated_keys(free, written)):
            remedy = "If such rows are parts of one report, name the column with --join-by."
            remarks.append(Remark(place, f"some rows have the same {keys[0]!r}. {remedy}"))
    return choice, remarks


def text_columns(choice: Mapping[str, Any], headings: Mapping[str, str]) -> list[str]:
    """Return the names of the chosen text columns. A repeated heading stands for all of its columns."""
    found = (name for wanted in choice["text"] for name, heading in headings.items() if wanted in {name, heading})
    return list(dict.fromkeys(found))


def _text(table: Table, sample: columns.Sample, memory: Memory) -> list[str]:
    """Return the text column that the values suggest, or else the latest remembered choice that fits."""
    try:
        return [columns.text_heading(table.place, sample, table.headings, table.written)]
    except InputError:
        # An export that gained or lost a column is still the same export.
        for choice in reversed(list(memory.values())):
            if all(name in sample and not name.startswith("column ") for name in choice["text"]):
                return list(choice["text"])
        raise


def _existing(place: str, given: str, role: str, headings: Mapping[str, str]) -> str:
    if (name := column_name(given)) in headings or (name == NO_COLUMN and role != "text"):
        return name
    option = "--join-by" if role == JOIN_BY else f"--{role}-column"
    raise InputError(f"{place}: there is no column {name!r} for {option}. The columns are: {listed(headings)}.")


def _sample(rows: Sequence[Row], names: list[str], *, with_lists: bool = False) -> columns.Sample:
    sample: dict[str, list[str]] = {name: [] for name in names}
    for row in rows:
        for name, value in row.cells.items():
            cell = _prose_in(name, value) if with_lists and isinstance(value, list) else value
            if name in sample and not isinstance(cell, list | dict | None) and (text := str(cell).strip()):
                sample[name].append(text)
    return sample


def _prose_in(name: str, items: list[Any]) -> str:
    """Return the texts in a list, leaving out what are likelier names or labels."""
    is_named = columns.is_usual(name.rpartition(".")[2])
    return " ".join(text for text in cell_values(items) if is_named or len(text.split()) > _MOST_WORDS_IN_A_NAME)
