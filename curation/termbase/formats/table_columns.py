"""What the headings of a termbase table mean."""

import locale
import re
from dataclasses import dataclass, field
from functools import cache, lru_cache
from typing import Any, NamedTuple

from curation.termbase.entries import Extra, language_tag
from curation.termbase.formats.picklists import CATEGORIES, PART_OF_SPEECH, STATUS, TYPE, squeezed

# The heading that an export has, and the others that are read as it.
_HEADINGS = {
    "concept id": "id, concept, entry id",
    "language": "lang, locale, language tag, language code",
    "term": "terms, full form, long form",
    "preferred term": "preferred, prefLabel",
    "synonyms": "synonym, admitted, admitted term, admitted terms, altLabel",
    "abbreviation": "abbreviations",
    "acronym": "acronyms",
    "deprecated": "deprecated term, deprecated terms, forbidden, forbidden term, forbidden terms, do not use",
    "status": "",
    "type": "",
    "part of speech": "",
    "definition": "",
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
_TAG = r"[a-z]{2}(?:[-_](?:[a-z]{2}|[a-z]{4}|\d{3})){0,2}"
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
    """Parse a heading such as "definition", "context 2", "de", "German", "definition (de)" or "de_definition"."""
    name, number = found.groups() if (found := re.fullmatch(r"(.+?) ?([0-9]{1,4})", heading)) else (heading, 1)
    if role := _ROLES.get(squeezed(name)):
        return Column(role, None, int(number))
    if heading not in _NO_LANGUAGES and (language := _language(heading)):
        return Column("term", language)
    if name not in _NO_LANGUAGES and name != heading and heading[len(name)] == " " and (language := _language(name)):
        return Column("term", language, int(number))
    for cut in re.finditer(r"[ _:@(\[-]+", name):
        left, right = name[: cut.start()], name[cut.end() :].rstrip(")]")
        for words, tag in ((left, right), (right, left)):
            if (role := _ROLES.get(squeezed(words))) and tag not in _NO_LANGUAGES and (language := _language(tag)):
                return Column(role, language, int(number))
    return Column(None)


@lru_cache(maxsize=1024)
def language_in_cell(text: str) -> str:
    """Return the language tag for a cell that holds a tag or a language's English name."""
    return _named_languages().get(text.casefold()) or language_tag(text)


def _language(words: str) -> str | None:
    if re.fullmatch(_TAG, words) and words[:2] in _known_languages():
        return language_tag(words)
    return _named_languages().get(words)


@cache
def _known_languages() -> set[str]:
    return {name[:2] for name in locale.locale_alias.values() if name[2:3] == "_"}


@cache
def _named_languages() -> dict[str, str]:
    """Map the English names of the commoner languages to their tags, from Python's table of locales."""
    named = {name: tag[:2] for name, tag in locale.locale_alias.items() if name.isalpha() and tag[2:3] == "_"}
    return {name: tag for name, tag in named.items() if len(name) > len("eng") and name != "universal"}
