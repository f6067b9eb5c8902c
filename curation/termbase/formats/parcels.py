"""What a format's reader gives, and what its writer is given."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from curation.termbase.entries import Entry

# A person or a source that TBX entries cite: its "section", its "id", and its "items" as pairs of type and text.
type Cited = dict[str, Any]


class Placed(NamedTuple):
    """`place` is the file and its line or row. The entry's id is empty if the file gives none."""

    place: str
    entry: Entry


@dataclass(frozen=True, slots=True)
class Incoming:
    """`back_matter` is complete once the entries have been read."""

    entries: Iterator[Placed]
    back_matter: list[Cited] = field(default_factory=list)
    doubt: str = ""


@dataclass(frozen=True, slots=True)
class Outgoing:
    """`labels` are by concept id. `spellings` gives how the reports write each English term, by its text."""

    entries: Callable[[], Iterator[Entry]]
    labels: Mapping[str, str]
    back_matter: list[Cited]
    spellings: Callable[[], Mapping[str, list[str]]]
    base: str
