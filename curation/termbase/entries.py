"""A concept's entry as plain values, and the cleaning of its text."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache, lru_cache
from typing import Any
from unicodedata import normalize

from curation.errors import InputError
from curation.text.languages import ENGLISH, language_code
from models.vocabulary import DISCOURAGED, TermStatus

LONGEST_TERM = 500
_TAG = re.compile(r"(?:[a-z]{2,3}|[xi](?=-))(?:-[a-z0-9]{1,8}){0,6}")
# What XML cannot hold, or no database can.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
_WRAPPING = re.compile(r"(?<![ \t])[ \t]*\n[ \t]\s*")


class TermType(StrEnum):
    FULL_FORM = "full form"
    ACRONYM = "acronym"
    ABBREVIATION = "abbreviation"
    SHORT_FORM = "short form"
    VARIANT = "variant"
    PHRASE = "phrase"


SHORTENED = (TermType.ACRONYM, TermType.ABBREVIATION, TermType.SHORT_FORM)


class PartOfSpeech(StrEnum):
    NOUN = "noun"
    VERB = "verb"
    ADJECTIVE = "adjective"
    ADVERB = "adverb"
    OTHER = "other"


@dataclass(slots=True)
class Extra:
    """An imported field that Termtide has no use for, kept for the next export.

    `element` is the kind of TBX element, or "column" for a table's. `group` holds the fields that were grouped with it.
    """

    element: str
    category: str | None = None
    text: str = ""
    attributes: dict[str, str] | None = None
    group: list[Extra] | None = None
    language: str | None = None


@dataclass(slots=True)
class Quote:
    """A definition or a context. A definition without a language is the whole concept's."""

    text: str
    source: str | None = None
    language: str | None = None
    attributes: dict[str, str] | None = None
    extras: list[Extra] | None = None


@dataclass(slots=True)
class EntryTerm:
    """One term of a concept, in one language."""

    text: str
    language: str = ENGLISH
    status: TermStatus | None = None
    type: TermType | None = None
    part_of_speech: PartOfSpeech | None = None
    contexts: list[Quote] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    id: str | None = None
    attributes: dict[str, str] | None = None
    extras: list[Extra] = field(default_factory=list)

    @property
    def discouraged(self) -> bool:
        return self.status in DISCOURAGED

    @property
    def code(self) -> str:
        """Its language as reports have it, without a region: fr for fr-CA."""
        return code_of(self.language)


@dataclass(slots=True)
class Entry:
    """All that the termbase says of one concept. `broader` holds concept ids, and `topics` holds topic names."""

    id: str
    terms: list[EntryTerm] = field(default_factory=list)
    definitions: list[Quote] = field(default_factory=list)
    subject_field: str | None = None
    notes: list[str] = field(default_factory=list)
    broader: list[str] = field(default_factory=list)
    topics: list[str] = field(default_factory=list)
    extras: list[Extra] = field(default_factory=list)

    @property
    def label(self) -> str:
        """The term that names the concept: an English one if possible, and the preferred one among those."""
        return min(self.terms, key=_rank).text

    @property
    def language(self) -> str:
        """The code of the label's language."""
        return min(self.terms, key=_rank).code

    @property
    def definition(self) -> Quote | None:
        """The first definition in the label's language or in none, or else the first in English."""
        return self.definition_in(self.language) or self.definition_in(ENGLISH)

    def definition_in(self, language: str) -> Quote | None:
        """Return the first definition with this tag or code. One without a tag is in the label's language."""
        tagged = ((one, one.language or self.language) for one in self.definitions)
        return next((one for one, tag in tagged if language in {tag, code_of(tag)}), None)

    def good_terms(self, code: str) -> list[EntryTerm]:
        """Return its terms in one language that are not discouraged, the preferred first."""
        return sorted((term for term in self.terms if term.code == code and not term.discouraged), key=_rank)

    def is_told_by_case(self, term: EntryTerm) -> bool:
        """Return whether only letter case separates the term from one of opposite standing, as with WiFi and Wifi."""
        others = (one for one in self.terms if one.language == term.language and one.discouraged != term.discouraged)
        return any(one.text.casefold() == term.text.casefold() for one in others)

    def by_language(self) -> dict[str, list[EntryTerm]]:
        """Group the terms by language, English first and the best term first, since many tools read no further."""
        grouped: dict[str, list[EntryTerm]] = {}
        for term in sorted(self.terms, key=_rank):
            grouped.setdefault(term.language, []).append(term)
        return grouped


def is_english(tag: str) -> bool:
    return code_of(tag) == ENGLISH


@lru_cache(maxsize=1024)
def code_of(tag: str) -> str:
    """Return the code of a tag's language, or the tag itself if it names none."""
    return language_code(tag) or tag


def _rank(term: EntryTerm) -> tuple[bool, bool, bool]:
    return not is_english(term.language), term.status in DISCOURAGED, term.status is not TermStatus.PREFERRED


def prose(text: str) -> str:
    """Return the text in a form that every export format can hold.

    A line break is kept, unless indentation shows that it only wrapped the line.
    """
    if not text.isprintable():
        text = _WRAPPING.sub(" ", _UNWRITABLE.sub(" ", text.replace("\r\n", "\n")))
    return normalize("NFC", text.strip())


def one_line(text: str) -> str:
    """Clean the text as `prose` does, and collapse its whitespace to single spaces."""
    return " ".join(prose(text).split())


def term_text(text: str) -> str:
    """Return a term's text on one line, or raise `InputError` if it is empty or too long."""
    if not (text := one_line(text)):
        raise InputError("The term is empty.")
    if len(text) > LONGEST_TERM:
        raise InputError(f"The term {text[:20]!r}... is longer than {LONGEST_TERM} characters.")
    return text


def is_tag(text: str) -> bool:
    """Return whether the text has the form of a language tag."""
    return bool(_TAG.fullmatch(text.lower()))


@lru_cache(maxsize=1024)
def language_tag(text: str) -> str:
    """Validate a language tag and return it in BCP 47's letter case, so that EN_us and en-US are one language."""
    if not is_tag(tag := text.strip().replace("_", "-").lower()):
        raise InputError(f"{text!r} is not a language tag, such as en or de-CH.")
    first, *others = tag.split("-")
    return "-".join([first, *({2: str.upper, 4: str.title}.get(len(part), str)(part) for part in others)])


def report_source(report_id: str) -> str:
    """Return the source that is cited for a quotation from one of the workspace's reports."""
    return f"Report {report_id}"


def pack(entry: Entry) -> str:
    """Serialise an entry as JSON. It is ASCII, since one curly quote would double the string's size in memory."""
    packed: str = _adapter().dump_json(entry, exclude_none=True, ensure_ascii=True).decode()
    return packed


def unpack(packed: str) -> Entry:
    """Parse an entry that `pack` serialised."""
    entry: Entry = _adapter().validate_json(packed)
    return entry


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Entry)
