"""The values that hold reports after their files are read and before they are stored."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from curation.errors import InputError
from curation.files.tables import listed
from curation.reports.options import ROLES, ReadingOptions
from models.vocabulary import DateOrder

FIELDS = ("title", "date", "site")
_PLACES_NAMED = 10


@dataclass(frozen=True, slots=True)
class Incoming:
    """A report before it is stored. Where the user gave no id, `name` is made up from its file.

    `file_name` is set if it is a whole file. `headings` are all the columns of its table, and `roles` those of its
    `fields` that the table has a column for: it says nothing of any other. `unmasked` is the report as it came, once
    erased wording is blacked out in this one.
    """

    place: str
    name: str
    has_id: bool
    source: str
    text: str
    fields: dict[str, str | None] = field(default_factory=dict)
    columns: dict[str, Any] = field(default_factory=dict)
    file_name: str = ""
    headings: frozenset[str] = frozenset()
    roles: frozenset[str] = frozenset()
    date_order: DateOrder | None = None
    date_is_of_event: bool = False
    language: str = ""
    unmasked: Incoming | None = None

    @property
    def original(self) -> Incoming:
        """The report as it came."""
        return self.unmasked or self


@dataclass(frozen=True, slots=True)
class Remark:
    """Something about a file or a row that its owner should know."""

    place: str
    cause: str
    left_out: bool = False

    @property
    def sentence(self) -> str:
        return f"{'Left out ' * self.left_out}{self.place}: {self.cause}"


@dataclass(frozen=True, slots=True)
class TableColumn:
    """A table's column: what it is taken for, such as "text" or "date", and the start of its first value."""

    name: str
    role: str | None
    example: str


class ColumnsError(InputError):
    """A table that cannot be read with the columns as they were chosen or found. It has them for the user to choose."""

    def __init__(self, cause: str, table: str, columns: list[TableColumn]) -> None:
        super().__init__(cause)
        self.table, self.columns = table, columns


@dataclass(frozen=True, slots=True)
class Layout:
    """How a table is read. `header_row` is 0 if it has no header, and None for JSON.

    `export` names the tool whose layout it has, if that is known.
    """

    table: str
    header_row: int | None
    text: list[str]
    id: str | None
    date: str | None
    site: str | None
    title: str | None
    date_order: DateOrder | None
    kept: list[str]
    remembered: bool
    asset: str | None = None
    join_by: str | None = None
    language: str | None = None
    export: str = ""
    columns: list[TableColumn] = field(default_factory=list)

    @property
    def description(self) -> str:
        parts = [f"the text is {' joined with '.join(map(repr, self.text))}"]
        for role in ROLES:
            order = f" ({self.date_order})" if role == "date" and self.date_order else ""
            parts += [f"the {role} {name!r}{order}"] if (name := getattr(self, role)) else []
        said = ", ".join(parts) + ", as last time" * self.remembered + "."
        said += f" The layout is that of {self.export}." * bool(self.export)
        said += f" Rows with the same {self.join_by!r} are one report." * bool(self.join_by)
        if missing := [role for role in ROLES[:3] if not getattr(self, role)]:
            said += f" No column gives the {' or '.join(missing)}."
        if self.header_row not in {None, 1}:
            said += f" The header is row {self.header_row}." if self.header_row else " It has no header."
        kept = listed(self.kept) if len(self.kept) <= 6 else f"{len(self.kept):,} other columns"
        return said + f" Kept for grouping: {kept}." * bool(self.kept)


@dataclass(slots=True)
class Reading:
    """What some files hold. `choices` are what to remember of each header, and `name` is the batch's by default.

    `is_watched` is set if the watched folder brought them, so that nobody has asked for them.
    """

    name: str
    options: ReadingOptions
    reports: list[Incoming] = field(default_factory=list)
    layouts: list[Layout] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    choices: dict[str, dict[str, Any]] = field(default_factory=dict)
    is_watched: bool = False

    @property
    def summary(self) -> list[str]:
        return summarised(self.layouts, self.remarks)


def summarised(layouts: Iterable[Layout], remarks: Iterable[Remark]) -> list[str]:
    """Return sentences for the user about layouts and remarks. What holds for many places is said once."""
    alike = defaultdict(list)
    for remark in (*(Remark(layout.table, layout.description) for layout in layouts), *remarks):
        alike[remark.cause, remark.left_out].append(remark.place)
    return [Remark(some_of(places), *said).sentence for said, places in alike.items()]


def some_of(places: list[str]) -> str:
    """Join the first few places for a message, naming a file only once for consecutive rows of it."""
    said, last = "", None
    for place in places[:_PLACES_NAMED]:
        file, is_row, number = place.rpartition(", row ")
        said += f", {number}" if is_row and file == last else f"; {place}"
        last = file
    return said[2:] + f" and {len(places) - _PLACES_NAMED:,} more" * (len(places) > _PLACES_NAMED)
