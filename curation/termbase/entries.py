"""A concept's entry, as plain values."""

import re
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any

from models.termbase import DISCOURAGED, TermStatus

ENGLISH = "en"
LONGEST_TERM = 500
# What XML cannot hold, or no database can.
_UNWRITABLE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]")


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

    `element` is the kind of TBX element, or "column" for a table's. `group` is what was said about it.
    """

    element: str
    category: str | None
    text: str
    attributes: dict[str, str] | None = None
    group: "list[Extra] | None" = None
    language: str | None = None


@dataclass(slots=True)
class Quote:
    """A definition or a context. A definition without a language is the whole concept's."""

    text: str
    source: str | None = None
    language: str | None = None
    extras: list[Extra] | None = None


@dataclass(slots=True)
class EntryTerm:
    text: str
    language: str = ENGLISH
    status: TermStatus | None = None
    type: TermType | None = None
    part_of_speech: PartOfSpeech | None = None
    contexts: list[Quote] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    id: str | None = None
    extras: list[Extra] = field(default_factory=list)

    @property
    def discouraged(self) -> bool:
        return self.status in DISCOURAGED

    @property
    def is_english(self) -> bool:
        return is_english(self.language)


@dataclass(slots=True)
class Entry:
    """One concept. `broader` has concepts' ids, and `topics` has names."""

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
        return min(self.terms, key=_rank).text

    @property
    def definition(self) -> Quote | None:
        """The one that a reader of English is shown."""
        return next((one for one in self.definitions if is_english(one.language or ENGLISH)), None)

    def by_language(self) -> dict[str, list[EntryTerm]]:
        """English first, and the best term first, since many tools read no further."""
        grouped: dict[str, list[EntryTerm]] = {}
        for term in sorted(self.terms, key=_rank):
            grouped.setdefault(term.language, []).append(term)
        return grouped


def is_english(language: str) -> bool:
    return language.partition("-")[0] in {ENGLISH, "eng"}


def _rank(term: EntryTerm) -> tuple[bool, bool, bool]:
    return not is_english(term.language), term.status in DISCOURAGED, term.status is not TermStatus.PREFERRED


def prose(text: str) -> str:
    """Text that every format can hold."""
    return (text if text.isprintable() else _UNWRITABLE.sub(" ", text.replace("\r\n", "\n"))).strip()


def one_line(text: str) -> str:
    return " ".join(prose(text).split())


def report_source(report_id: str) -> str:
    """The source of a quotation from one of the workspace's reports."""
    return f"Report {report_id}"


def pack(entry: Entry) -> str:
    packed: str = _adapter().dump_json(entry, exclude_none=True).decode()
    return packed


def unpack(packed: str) -> Entry:
    entry: Entry = _adapter().validate_json(packed)
    return entry


@cache
def _adapter() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(Entry)
