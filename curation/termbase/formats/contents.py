"""The values that a format's reader takes and returns, and that its writer takes."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curation.files.grids import Quoting
from curation.termbase.entries import Entry
from curation.termbase.results import TableColumn
from curation.text.languages import ENGLISH

# A person or a source that TBX entries cite: its "section", its "id", and its "items" as pairs of type and text.
type Cited = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ImportOptions:
    """How a file is to be read. `Editor.import_file` says what each option does."""

    encoding: str | None = None
    languages: Sequence[str] = ()
    columns: Mapping[str, str] = field(default_factory=dict)
    header_row: int | None = None
    quoting: Quoting | None = None
    skip_faulty: bool = False
    # That of the terms whose language nothing tells.
    usual_language: str = ENGLISH


class Placed(NamedTuple):
    """An entry with its place: the file, and its line or row. The entry's id is empty if the file gives none."""

    place: str
    entry: Entry


class Fault(NamedTuple):
    """An entry that cannot be read, in a file whose other entries can."""

    place: str
    message: str


@dataclass(frozen=True, slots=True)
class Incoming:
    """What a reader finds in a file. `back_matter` is complete only once the entries have been read.

    `doubt` is a warning for the user, or empty. A table has `columns`, and `chosen` has what to remember of them.
    """

    entries: Iterator[Placed | Fault]
    back_matter: list[Cited] = field(default_factory=list)
    doubt: str = ""
    columns: list[TableColumn] = field(default_factory=list)
    chosen: dict[str, dict[str, str]] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class Outgoing:
    """The termbase as a writer takes it.

    `labels` are by concept id. `spellings` gives how the reports write each term of a language, by its text. `base`
    is the prefix of the concepts' IRIs in SKOS, and `languages` are those wanted in a glossary or in spaCy's patterns.
    """

    entries: Callable[[], Iterator[Entry]]
    labels: Mapping[str, str]
    back_matter: list[Cited]
    spellings: Callable[[str], Mapping[str, list[str]]]
    base: str
    languages: Sequence[str] = ()
