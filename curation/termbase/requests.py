"""The edits and export formats that callers ask for. It is light enough for the command line to load at its start."""

from dataclasses import dataclass, field
from enum import StrEnum

from curation.termbase.entries import PartOfSpeech, TermType
from models.vocabulary import TermStatus


@dataclass(frozen=True, slots=True)
class TermEdit:
    """A change to one term, which is added if the concept lacks it.

    A field that is None stays as it is. A `context` is added to the others. Without a `language`, it is the one in
    which the concept has this text, or else the concept's own, or for a new concept the one whose reports use the
    term, or that of most reports.
    """

    text: str
    language: str | None = None
    new_text: str | None = None
    status: TermStatus | None = None
    type: TermType | None = None
    part_of_speech: PartOfSpeech | None = None
    notes: list[str] | None = None
    context: str | None = None
    context_source: str | None = None
    remove: bool = False


@dataclass(frozen=True, slots=True)
class Edit:
    """A change to one concept. A field that is None stays as it is, and an empty one is cleared.

    `language` is the definition's, by default the concept's own. `broader` takes concepts' ids or terms. With a
    `version`, the edit is refused if the concept has changed since.
    """

    terms: list[TermEdit] = field(default_factory=list)
    definition: str | None = None
    definition_source: str | None = None
    language: str | None = None
    subject_field: str | None = None
    notes: list[str] | None = None
    broader: list[str] | None = None
    version: int | None = None


class Side(StrEnum):
    """Which of the two is kept where a verdict and the termbase differ."""

    VERDICT = "verdict"
    TERMBASE = "termbase"


class Reply(StrEnum):
    """An answer to a suggestion. `withdraw` takes back either of the others."""

    TAKE = "take"
    REFUSE = "refuse"
    WITHDRAW = "withdraw"


class GapKind(StrEnum):
    """What a termbase can lack."""

    NO_DEFINITION = "no-definition"
    NO_LONG_FORM = "no-long-form"
    NO_EQUIVALENT = "no-equivalent"
    DUPLICATES = "duplicates"


class Form(StrEnum):
    """A format that the termbase can be exported in."""

    TBX = "tbx"
    TBX_2008 = "tbx-2008"
    MULTITERM = "multiterm"
    SKOS = "skos"
    SKOS_XML = "skos-xml"
    CSV = "csv"
    EXCEL_CSV = "excel-csv"
    XLSX = "xlsx"
    GLOSSARY = "glossary"
    GLOSSARY_XLSX = "glossary-xlsx"
    DEEPL = "deepl"
    SPACY = "spacy"
