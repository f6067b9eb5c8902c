"""What a user can say about how files are to be read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import check_encoding
from curation.files.grids import Quoting
from curation.reports.language import checked_language
from models.vocabulary import SPLIT, DateOrder

NO_COLUMN = "none"
JOIN_BY = "join_by"
ROLES = ("id", "date", "site", "title", "asset", "language")


class ReadAs(StrEnum):
    """What a text file holds."""

    TABLE = "table"
    REPORT = "report"


HELP = {
    "batch": "The batch's name. Default: that of the first file or folder.",
    "text_column": "The column that holds each report's text. Give it several times to join columns.",
    "id_column": "The column with each report's own id, or none.",
    "date_column": "The column with its date, or none.",
    "site_column": "The column with its site, or none.",
    "title_column": "The column with its title, or none.",
    "asset_column": "The column with its asset, such as an equipment tag or a tail number, or none.",
    "language_column": "The column with its language, such as fr or French, or none.",
    "language": "The language of the reports, such as fr, where no column gives it. Default: as found in each.",
    "join_by": "The column with a report's key, or none. Rows with the same key become one report, with that id.",
    "date_order": "How to read a date such as 01/02/2024.",
    "header_row": "The number of a table's header row, or 0 if it has none.",
    "quoting": "Whether quotation marks enclose cells, as in CSV, or are ordinary characters.",
    "read_as": "Whether a text file, such as a .txt file, is a table or one report.",
    "sheet": "The one sheet of a workbook to read.",
    "encoding": "The encoding of a text file that is neither Unicode nor Windows-1252, such as cp1250 or mac-roman.",
    "split": "Make a batch of each month, quarter or year, or of every N reports.",
    "revise": "Take as a revision a similar document with a known path, or a known id that looks like another report.",
    "bring_back": "The id of a removed report, or of an earlier version or earlier values, to take in again. "
    "It can be given many times.",
    "skip_other_languages": "Leave out the reports that are not in English.",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class ReadingOptions:
    """How to read files. A column that is not given is as in the last table with this header, or else detected."""

    text_column: Sequence[str] = ()
    id_column: str | None = None
    date_column: str | None = None
    site_column: str | None = None
    title_column: str | None = None
    asset_column: str | None = None
    language_column: str | None = None
    language: str | None = None
    join_by: str | None = None
    date_order: DateOrder | None = None
    header_row: int | None = None
    quoting: Quoting | None = None
    read_as: ReadAs | None = None
    sheet: str | None = None
    encoding: str | None = None
    split: str | None = None
    revise: bool = False
    bring_back: Sequence[str] = ()
    skip_other_languages: bool = False

    def __post_init__(self) -> None:
        for option in ("text_column", "bring_back"):
            names = [given] if isinstance(given := getattr(self, option), str) else given
            object.__setattr__(self, option, tuple(name for name in names if name.strip()))
        for option, kind in {"date_order": DateOrder, "quoting": Quoting, "read_as": ReadAs}.items():
            if (value := getattr(self, option)) and value not in kind:
                raise InputError(f"--{option.replace('_', '-')} takes {' or '.join(kind)}, not {value!r}.")
            object.__setattr__(self, option, kind(value) if value else None)
        if not 0 <= (self.header_row or 0) <= limits.ROWS:
            raise InputError(f"--header-row takes a row's number, or 0 for no header, not {self.header_row}.")
        object.__setattr__(self, "split", str(self.split).strip().lower() if self.split else None)
        if self.split and not re.match(SPLIT, self.split):
            raise InputError(f"--split takes month, quarter, year or a number of reports, not {self.split!r}.")
        object.__setattr__(self, "language", checked_language(self.language) if self.language else None)
        check_encoding(self.encoding)

    def column(self, role: str) -> str | None:
        """Return the column that the user gave for a role, or None."""
        name: str | None = self.join_by if role == JOIN_BY else getattr(self, f"{role}_column")
        return name if name and name.strip() else None


AS_FOUND = ReadingOptions()
