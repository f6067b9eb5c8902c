"""The values that the termbase's use cases return."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from curation.results import Context, Page
from curation.termbase.entries import Entry
from curation.text.languages import ENGLISH
from models.termbase import Action
from models.vocabulary import Status, TermStatus


@dataclass(frozen=True, slots=True)
class Named:
    """The id and name of a concept or a topic."""

    id: str
    name: str


@dataclass(frozen=True, slots=True)
class ConceptSummary:
    """A concept in a list. `term` is its best term, and `synonyms` and `deprecated` the others in that language."""

    id: str
    term: str
    synonyms: list[str]
    deprecated: list[str]
    definition: str | None
    subject_field: str | None
    languages: list[str]


@dataclass(frozen=True, slots=True)
class Usage:
    """A term of a concept as a candidate: the `verdict` of the review, if any, and where the reports have it."""

    term: str
    term_id: str
    verdict: Status | None
    count: int
    reports: int
    contexts: list[Context]
    language: str = ENGLISH


@dataclass(frozen=True, slots=True)
class WholeConcept:
    """A concept's entry, with its usage and its relations.

    `topics` are those whose reports use it far more than others do. `homographs` share a term with it.
    """

    entry: Entry
    version: int
    usage: list[Usage]
    broader: list[Named]
    narrower: list[Named]
    homographs: list[Named]
    topics: list[Named]


@dataclass(frozen=True, slots=True)
class PastChange:
    """A change in the termbase's history. `differences` is filled only in one concept's history."""

    id: int
    action: Action
    author: str
    made_at: datetime
    summary: str
    concepts: int
    undone_by: int | None
    differences: list[str]


@dataclass(frozen=True, slots=True)
class Changed:
    """The outcome of an edit: the resulting concept, and the `change` to undo, which is None if nothing changed."""

    concept: str
    change: int | None


@dataclass(frozen=True, slots=True)
class Conflict:
    """Where the file and the termbase disagree, and what the import does about it."""

    place: str
    concept: str
    field: str
    termbase: str
    file: str
    outcome: str


@dataclass(frozen=True, slots=True)
class VerdictConflict:
    """A term on which the review and the termbase differ, with what keeping each side would do.

    `id` is the term candidate's. `concepts` has those that have the term.
    """

    id: str
    term: str
    concepts: list[str]
    problem: str
    keep_verdict: str
    keep_termbase: str

    @property
    def sentence(self) -> str:
        return f"{self.term!r} {self.problem}."


@dataclass(frozen=True, slots=True)
class TableColumn:
    """What a column of an imported table was taken for, and in which language, with its first few cells."""

    name: str
    samples: list[str]
    role: str
    language: str | None
    is_chosen: bool = False
    is_unclear: bool = False

    @property
    def meaning(self) -> str:
        return f"{self.role} ({self.language})" if self.language else self.role


@dataclass(frozen=True, slots=True)
class Imported:
    """The outcome of an import, in counts of concepts. A preview, or an import with nothing new, has no `change`.

    `columns` are a table's. `skipped` names each faulty entry that was left out, with its fault.
    """

    added: int
    updated: int
    unchanged: int
    conflicts: list[Conflict]
    change: int | None
    doubt: str = ""
    columns: list[TableColumn] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)

    @property
    def summary(self) -> str:
        counts = f"{self.added:,} new, {self.updated:,} updated and {self.unchanged:,} unchanged"
        skipped = f" Faulty entries left out: {len(self.skipped):,}." if self.skipped else ""
        return f"Concepts: {counts}. Conflicts: {len(self.conflicts):,}.{skipped} {self.doubt}".rstrip()


class Suggested(StrEnum):
    """A kind of suggestion."""

    EQUIVALENT = "equivalent"
    SYNONYM = "synonym"
    BROADER = "broader"
    DEFINITION = "definition"
    CONTEXT = "context"


@dataclass(frozen=True, slots=True)
class Suggestion:
    """An equivalent in another language, synonym, broader concept, definition or context that the reports suggest.

    `concept` is the one that has that term already. `report_id` is the report with the evidence. `score` is how likely
    it is to be taken. An equivalent's `contexts` show the concept's own term in use, and then the equivalent.
    """

    kind: Suggested
    text: str
    reason: str
    concept: str | None = None
    report_id: str | None = None
    id: str = ""
    score: float = 0.0
    refused: bool = False
    language: str = ENGLISH
    contexts: tuple[Context, ...] = ()


@dataclass(frozen=True, slots=True)
class Enrichment:
    """The concept at one `offset` in the queue for enriching, and what to ask about it.

    Without an `entry`, there is nothing to ask before that offset, and at the `total` the queue ends.
    """

    entry: Entry | None
    version: int | None
    suggestions: list[Suggestion]
    offset: int
    total: int


@dataclass(frozen=True, slots=True)
class Gap:
    """A concept that lacks something, and how many reports use it.

    `duplicate` suggests a concept to merge into it, and `lacks` has the languages in which it has no term.
    """

    id: str
    term: str
    reports: int
    duplicate: Suggestion | None = None
    lacks: list[str] = field(default_factory=list)

    @property
    def other_id(self) -> str | None:
        return self.duplicate.concept if self.duplicate else None

    @property
    def other_term(self) -> str | None:
        return self.duplicate.text if self.duplicate else None

    @property
    def suggestion_id(self) -> str | None:
        return self.duplicate.id if self.duplicate else None


@dataclass(frozen=True, slots=True)
class Frequency:
    """How often one batch uses a term. `per_hundred` is how many of a hundred of its reports have the term."""

    batch: str
    count: int
    reports: int
    per_hundred: float


@dataclass(frozen=True, slots=True)
class Concordance:
    """A term's uses in one `language`. `languages` counts its uses in each one that has any.

    `frequencies` has every batch, oldest first. `lines` come from the newest report first.
    """

    frequencies: list[Frequency]
    lines: Page[Context]
    language: str
    languages: dict[str, int]


@dataclass(frozen=True, slots=True)
class DeprecatedUse(Context):
    """A use of a deprecated term. It is `ambiguous` if another concept has the same term in good standing."""

    deprecated: str
    status: TermStatus
    concept: str
    use_instead: str | None
    ambiguous: bool
    language: str
