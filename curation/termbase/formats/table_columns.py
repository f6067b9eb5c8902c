"""What the headings of a termbase table mean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from curation.errors import InputError
from curation.files.tables import column_name
from curation.termbase.entries import Extra
from curation.termbase.formats.language_names import coded_language, language_of, named_language
from curation.termbase.formats.picklists import CATEGORIES, PART_OF_SPEECH, STATUS, TYPE, squeezed
from models.vocabulary import TermStatus

# The heading that an export has, and the others that are read as it.
_HEADINGS = {
    "concept id": "id, concept, entry id",
    "language": "lang, locale, language tag, language code, term locale, term language, Sprache, langue",
    "term": "terms, full form, long form, Benennung, Begriff, terme",
    "preferred term": "preferred, is preferred, prefLabel",
    "synonyms": "synonym, admitted, admitted term, admitted terms, non-preferred term, non-preferred terms, altLabel",
    "abbreviation": "abbreviations",
    "acronym": "acronyms",
    "deprecated": "deprecated term, deprecated terms, forbidden, forbidden term, forbidden terms, do not use, "
    "is deprecated, is forbidden, avoid, terms to avoid, rejected term, rejected terms, obsolete term, obsolete terms, "
    "banned term, banned terms, hiddenLabel",
    "status": "term usage status",
    "flags": "",
    "type": "",
    "part of speech": "",
    "definition": "def, definitions, description, meaning, définition",
    "definition source": "",
    "concept definition": "",
    "concept definition source": "",
    "subject field": "subject, domain",
    "broader": "broader concept, broader concepts, broader term, broader terms",
    "topics": "",
    "note": "notes, comment, comments",
    "context": "example",
    "context source": "",
    "term note": "term notes",
    "term id": "",
    "other fields": "",
}
ORDER = list(_HEADINGS)
# Every export has these.
ALWAYS = ["concept id", "language", "term", "status", "type", "part of speech", "definition", "subject field"]
PICKED = {"status": STATUS, "type": TYPE, "part of speech": PART_OF_SPEECH}
_ROLES = {squeezed(name): role for role, others in _HEADINGS.items() for name in [role, *others.split(", ")] if name}
_ROLES |= {name: role for role, category in PICKED.items() for name in CATEGORIES if CATEGORIES[name] == category}
OTHER, IGNORE = "other", "ignore"
# A column of yes and no that gives its term this status.
FLAGS = {"preferred flag": TermStatus.PREFERRED, "deprecated flag": TermStatus.DEPRECATED}
# All that a column can be taken for.
ROLES = [*ORDER, *FLAGS, OTHER, IGNORE]
# In place of a language: the two sides of a bilingual glossary, and every language of the row.
SOURCE, TARGET, ALL = "source", "target", "all"
_LONGEST_HEADING = 100
# A running number, and not Norwegian.
_NO_LANGUAGES = {"no", "nr", "id"}


class Column(NamedTuple):
    """What a column holds, and in which language.

    `role` is None if Termtide has no use for it. `number` pairs a quotation with its source.
    """

    role: str | None
    language: str | None = None
    number: int = 1


@dataclass(slots=True)
class Unshown:
    """The TBX data of a row that has no column of its own, kept as JSON in the cell "other fields".

    `quotes` are by column, and so are the `languages` of definitions in a language that has no row.
    """

    term: list[Extra] | None = None
    attributes: dict[str, str] | None = None
    concept: list[Extra] | None = None
    quotes: dict[str, tuple[dict[str, str] | None, list[Extra] | None]] = field(default_factory=dict)
    languages: dict[str, str] = field(default_factory=dict)


@cache
def unshown_adapter() -> Any:
    """Return the pydantic adapter that reads and writes `Unshown` as JSON."""
    from pydantic import TypeAdapter

    return TypeAdapter(Unshown)


@lru_cache(maxsize=4096)
def column(heading: str) -> Column:
    """Parse a heading such as "definition", "context 2", "de", "German", "definition (de)" or "target term"."""
    name, number = found.groups() if (found := re.fullmatch(r"(.+?) ?([0-9]{1,4})", heading)) else (heading, 1)
    if role := _ROLES.get(squeezed(name)):
        return Column(role, None, int(number))
    if squeezed(name) in {"translation", "equivalent"}:
        return Column("term", TARGET, int(number))
    if language := _language(heading):
        return Column("term", language)
    if heading[len(name) :].startswith(" ") and (language := _language(name)):
        return Column("term", language, int(number))
    for cut in re.finditer(r"[ _:@(\[-]+", name[:_LONGEST_HEADING]):
        left, right = name[: cut.start()], name[cut.end() :].rstrip(")]")
        for words, tag in ((left, right), (right, left)):
            # "source term" is a term, and "term source" is where it was found.
            is_side = tag in {SOURCE, TARGET} and (tag == left or "(" in cut[0])
            role = "term" if words == "translation" else _ROLES.get(squeezed(words))
            if role and (language := tag if is_side else _language(tag)):
                return Column(role, language, int(number))
    return Column(None)


def meaning(text: str) -> Column:
    """Parse what a user or a tool's layout says that a column holds: a role, a language, or "role (language)"."""
    role, _, language = (part.strip() for part in column_name(text).removesuffix(")").partition("("))
    if role not in ROLES:
        if (found := column(column_name(text))).role:
            return found
        known = ", ".join(ROLES)
        raise InputError(f"A column cannot hold {text!r}. Give a language, or one of these: {known}.")
    tag = language if language in {"", SOURCE, TARGET, ALL} else language_of(language)
    return Column(None if role == OTHER else role, tag or None)


def chosen_columns(choices: Iterable[str]) -> dict[str, str]:
    """Parse choices such as "Wort=term (de)" into each column's meaning."""
    chosen = {}
    for choice in filter(None, choices):
        name, _, meant = choice.rpartition("=")
        if not name:
            raise InputError(f"--column takes a heading or a number, = and a meaning, and not {choice!r}.")
        chosen[name] = meant
    return chosen


def _language(words: str) -> str | None:
    # Too many short words are also three-letter codes, such as cat and per.
    if words in _NO_LANGUAGES or len(words) == len("cat"):
        return None
    return coded_language(words) or named_language(words)
