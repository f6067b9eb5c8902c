"""The values that a format's reader returns and that its writer takes."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curation.termbase.entries import Entry

# A person or a source that TBX entries cite: its "section", its "id", and its "items" as pairs of type and text.
type Cited = dict[str, Any]


class Placed(NamedTuple):
    """An entry with its place: the file, and its line or row. The entry's id is empty if the file gives none."""

    place: str
    entry: Entry


@dataclass(frozen=True, slots=True)
class Incoming:
    """What a reader finds in a file. `back_matter` is complete only once the entries have been read.

    `doubt` is a warning for the user, or empty.
    """

    entries: Iterator[Placed]
    back_matter: list[Cited] = field(default_factory=list)
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class Outgoing:
    """The termbase as a writer takes it.

    `labels` are by concept id. `spellings` gives how the reports write each English term, by its text. `base` is the
    prefix of the concepts' IRIs in SKOS.
    """

    entries: Callable[[], Iterator[Entry]]
    labels: Mapping[str, str]
    back_matter: list[Cited]
    spellings: Callable[[], Mapping[str, list[str]]]
    base: str
