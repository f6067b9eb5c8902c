"""What each column of a termbase table holds, and which term it describes.

The user's choice comes first, then the layout of the tool that wrote the table, and then the heading.
"""

import re
from bisect import bisect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

from curation.errors import InputError
from curation.termbase.entries import is_english
from curation.termbase.formats.language_names import coded_language, named_language
from curation.termbase.formats.picklists import NO, YES, squeezed, warning_in
from curation.termbase.formats.table_columns import ALL, ALWAYS, OTHER, SOURCE, TARGET, Column, column, meaning
from curation.termbase.results import TableColumn

TERMS = {"term", "preferred term"}
LISTS = {"synonyms", "abbreviation", "acronym", "deprecated"}
# These are the concept's, wherever they stand.
_OF_CONCEPT = {"concept id", "concept definition", "concept definition source", "subject field", "broader", "topics"}
_OF_CONCEPT |= {"note", "language", "other fields", "ignore"}
# Language codes that also head other columns: departments, running numbers, units and small words.
_ALSO_WORDS = {"hr", "it", "no", "nr", "id", "is", "as", "be", "to", "or", "so", "am", "my", "ml", "ms", "mt", "km"}


class Tool(NamedTuple):
    """A tool's table: the headings that tell it from others, and what its own headings mean.

    Headings are squeezed, as `terminfo` is. A column of terms always stands just before one headed `after_term`.
    """

    marks: set[str]
    meanings: Mapping[str, str]
    after_term: str | None = None


TOOLS = {
    "memoQ": Tool(
        {"terminfo"},
        {"entrydomain": "subject field", "entrynote": "note", "terminfo": "flags", "termexample": "context"},
        "terminfo",
    ),
    "Phrase": Tool(
        {"cid", "tid"},
        {
            "cid": "concept id",
            "tid": "term id",
            "forbidden": "deprecated flag",
            "preferred": "preferred flag",
            "note": "term note",
            "usage": "context",
            "conceptdomain": "subject field",
            "conceptnote": "note",
            # New or Approved, which is about the workflow.
            "status": OTHER,
        },
        "tid",
    ),
    "IATE": Tool(
        {"eid", "lcode", "tterm"},
        {
            "eid": "concept id",
            "edomains": "subject field",
            "lcode": "language",
            "tterm": "term",
            "ttype": "type",
            "tevaluation": "status",
        },
    ),
    "Weblate": Tool(
        {"source", "target", "developercomments"},
        {
            "source": "term (source)",
            "target": "term (target)",
            "id": OTHER,
            "context": OTHER,
            "developercomments": "note",
            "translatorcomments": "term note (target)",
            "flags": "flags (target)",
        },
    ),
    "any bilingual glossary": Tool({"source", "target"}, {"source": "term (source)", "target": "term (target)"}),
}


class UnclearError(InputError):
    """A table that could be read in several ways. `columns` says what each column has been taken for so far.

    `question` is the message without the `remedy`, which is the option that chooses a column's meaning.
    """

    def __init__(self, question: str, remedy: str, columns: list[TableColumn]) -> None:
        super().__init__(f"{question} {remedy}".strip())
        self.question, self.columns = question, columns


@dataclass(slots=True)
class Field:
    """One column of a table, with its filled cells as `values`.

    `owner` is the column of the term that it describes, if it is not about the whole row. If `is_adrift`, its place
    does not tell which of these it is. If `is_unclear`, it may or may not hold terms.
    """

    name: str
    heading: str
    values: Sequence[str]
    role: str | None = None
    language: str | None = None
    number: int = 1
    is_chosen: bool = False
    owner: str | None = None
    owner_language: str | None = None
    is_adrift: bool = False
    is_unclear: bool = False

    def take(self, meant: Column) -> None:
        self.role, self.language = meant.role, meant.language

    @property
    def is_yes_or_no(self) -> bool:
        return all(value.lower() in YES or value.lower() in NO for value in self.values)

    @property
    def is_ticked(self) -> bool:
        """Whether it holds only yes and no, or one mark such as ●."""
        return self.is_yes_or_no or (len(marks := set(self.values)) == 1 and not squeezed(min(marks)))

    @property
    def is_repeated(self) -> bool:
        return bool(self.values) and len(set(self.values)) * 2 <= len(self.values)


def tool_of(headings: Mapping[str, str]) -> Tool | None:
    """Return the tool whose table has these headings. Our own export is none, whatever columns it carries along."""
    found = set() if is_ours(headings) else set(map(squeezed, headings))
    return next((tool for tool in TOOLS.values() if tool.marks <= found), None)


def is_ours(headings: Mapping[str, str]) -> bool:
    return headings.keys() >= {*ALWAYS}


def is_known(heading: str) -> bool:
    """Return whether a heading is one that termbases have."""
    return bool(column(heading).role) or any(squeezed(heading) in tool.marks for tool in TOOLS.values())


def names_terms(headings: Mapping[str, str]) -> bool:
    """Return whether a row is a header with a column of terms. A lone HR or IT is more likely a term itself."""
    found = [name for name in headings if column(name).role in TERMS]
    return bool(tool_of(headings) or found[1:] or set(found) - _ALSO_WORDS or _has_three_letter_codes(headings))


def are_codes(cells: Sequence[str]) -> bool:
    """Return whether there are cells, and each is a language's code."""
    return bool(cells) and all(coded_language(cell.lower()) for cell in cells)


def _has_three_letter_codes(headings: Mapping[str, str]) -> bool:
    return sum(len(name) == len("eng") and bool(coded_language(name)) for name in headings) > 1


def by_headings(fields: list[Field]) -> None:
    """Give each field the meaning that its heading has, as far as its values bear that out."""
    headings = {field.name: field.heading for field in fields}
    tool = tool_of(headings) or Tool(set(), {})
    for field in fields:
        found, own = column(field.name), tool.meanings.get(squeezed(field.heading))
        field.number = found.number
        field.take(meaning(own) if own else found if found.role else column(field.heading))
        # An export carries the columns that an earlier import had no use for, such as Sprache.
        if field.role == "language" and not field.language and field.name != "language" and is_ours(headings):
            field.take(Column(None))
    before = [field for field, following in pairwise(fields) if squeezed(following.heading) == tool.after_term]
    # Someone may have moved the columns, so that the terms are elsewhere.
    if any(field.role == "term" for field in before) or not any(field.role == "term" for field in fields):
        for field in before:
            field.take(Column("term", coded_language(field.heading) or field.language))
            field.is_unclear = not field.language
    if not tool.after_term and not is_ours(headings):
        _check_languages(fields)
        _check_flags(fields)


def _check_languages(fields: list[Field]) -> None:
    """Settle the columns whose heading may or may not be a language's code, or mark them as unclear."""
    sure = [field for field in fields if field.role in TERMS and field.heading not in _ALSO_WORDS]
    for field in fields if not sure else ():
        if len(field.heading) == len("eng") and not field.role and (language := coded_language(field.heading)):
            field.take(Column("term", language))
    for at, field in enumerate(fields):
        # "Spanish (old)" may be a variety that has no tag, or something else.
        if not field.role and (language := named_language(field.heading.partition("(")[0])):
            field.role, field.language, field.is_unclear = "term", language, True
        # After a language's column, id may be Indonesian.
        is_late = field.name == "id" and any(one.language for one in fields[:at] if one.role in TERMS)
        if is_late or field.name == "no" or (field.heading in _ALSO_WORDS and field.role == "term"):
            if field.is_ticked or all(re.search(r"\d", value) for value in field.values):
                field.take(Column(None) if field.role == "term" else Column(field.role))
            else:
                field.take(Column("term", field.heading))
                is_alone = bool(sure) and not any(coded_language(one.heading) for one in sure)
                field.is_unclear = field.is_repeated or is_alone or field.heading == "id"
        # Any two letters may be a department, such as CS or FI, in a table that is otherwise in one language.
        elif field.role == "term" and len(field.heading) == len("cs") and not all(one.language for one in sure):
            field.is_unclear = field.is_repeated and not field.is_ticked


def _check_flags(fields: list[Field]) -> None:
    """Take a column of yes and no for a flag, though its heading would have it hold terms."""
    if all(field.is_ticked for field in fields if field.role in TERMS):
        return
    for field in fields:
        if field.role in TERMS | LISTS and field.is_ticked:
            if field.role in {"preferred term", "deprecated"}:
                field.role = f"{field.role.removesuffix(' term')} flag"
            # N or % may well be an abbreviation.
            elif any(field.role == "term" or len(value) > 1 for value in field.values):
                field.take(Column(None))


def by_position(fields: list[Field], languages: Sequence[str]) -> None:
    """Give meanings to the fields of a table with no header, as DeepL and OmegaT have them.

    A term is followed by its translations, and then by the two languages or by a comment. A comment that
    forbids a term makes its column one of flags, about which the user is asked.
    """
    meant = [Column("term", one) for one in (languages if languages[2:] else (SOURCE, TARGET))]
    codes = fields[len(meant) :][:2]
    if codes[1:] and all(are_codes(one.values) for one in codes):
        meant += [Column("language", SOURCE), Column("language", TARGET)]
    else:
        forbids = any(warning_in("", value) for one in codes[:1] for value in one.values)
        meant.append(Column("flags" if forbids else "note"))
    for field, one in zip(fields, meant, strict=False):
        field.take(one)


def give_languages(fields: list[Field], languages: Sequence[str], usual: str) -> str:
    """Put the given languages in place of source and target, and return the language of whatever names none."""
    sides = {field.language for field in fields if field.role in TERMS}
    if languages[1:] or TARGET not in sides:
        given = dict(zip((SOURCE, TARGET), languages or [usual], strict=False))
    else:
        given = {} if SOURCE in sides or not languages else {TARGET: languages[0]}
    in_cells = {field.language for field in fields if field.role == "language"}
    for field in fields:
        if field.language in given.keys() - in_cells:
            field.language = given[field.language or ""]
    default = given.get(SOURCE, usual)
    of_terms = [field.language or default for field in fields if field.role in TERMS]
    return default if None in sides else min(of_terms, key=lambda one: not is_english(one), default=default)


def give_owners(fields: list[Field]) -> None:
    """Say which column of terms each field describes.

    One between two such columns describes the one before it, and so does one at the end that repeats it. One before
    them all is the whole row's. Where every such column has the same field just before it, the fields lead.
    """
    places = [at for at, field in enumerate(fields) if field.role in TERMS]
    kinds: dict[str, list[int]] = {}
    for at, field in enumerate(fields):
        if field.role not in TERMS | _OF_CONCEPT and field.language != ALL:
            kinds.setdefault(field.role or field.heading, []).append(at)
    is_multilingual = len({fields[at].language for at in places}) > 1
    for kind in kinds.values() if places else ():
        do_lead, seen = len(kind) == len(places) > 1 and kind[0] < places[0] and kind[-1] < places[-1], set()
        is_repeated = any(places[0] < at < places[-1] for at in kind)
        for at in kind:
            field, before = fields[at], bisect(places, at)
            if not (before or do_lead):
                continue
            term = fields[places[before if do_lead else before - 1]]
            is_placed = at < places[-1] or is_repeated
            if is_placed and field.language in {None, term.language}:
                field.owner, field.owner_language = term.name, term.language
            # The same heading again, with no term between: the column that it describes was not recognised.
            is_second = (term.name, field.heading) in seen
            field.is_adrift = not field.language and (is_second or (is_multilingual and not is_placed))
            seen.add((term.name, field.heading))


def described(fields: list[Field], default: str) -> list[TableColumn]:
    """Return what each column was taken for, as a user is shown it."""
    shown, has_languages = [], any(field.role == "language" for field in fields)
    for field in fields:
        language = field.language or field.owner_language
        if field.role in TERMS | LISTS | {"definition"} and not has_languages:
            language = language or default
        samples = [value[:80] for value in field.values[:3]]
        shown.append(TableColumn(field.name, samples, field.role or OTHER, language, field.is_chosen, field.is_unclear))
    return shown
