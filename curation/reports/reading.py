"""Reading reports from files and folders."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePath, PurePosixPath
from typing import Any

from curation import tables
from curation.errors import InputError
from curation.reports.dates import iso_dates
from curation.tables import File, Row, column_name, read_table, read_text

TEXT_SUFFIXES = (".txt", ".text", ".md")
SUFFIXES = TEXT_SUFFIXES + tables.SUFFIXES
_FIELDS = ("title", "date", "site")
_UNDECODED = re.compile(r"[\udc80-\udcff]")


@dataclass(frozen=True, slots=True)
class Incoming:
    """A report before it is stored. Where the user gave no id, `name` is made up from its file."""

    place: str
    name: str
    has_id: bool
    source: str
    text: str
    fields: dict[str, str | None] = field(default_factory=dict)
    columns: dict[str, Any] = field(default_factory=dict)
    file_name: str = ""


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is held in memory. `path` is what its owner calls it, and is never opened."""

    path: str
    content: bytes = field(repr=False)

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix

    def read_bytes(self) -> bytes:
        return self.content


def read_uploads(uploads: Sequence[Upload], text_column: str) -> list[Incoming]:
    if not uploads:
        raise InputError("No file was given.")
    reports: list[Incoming] = []
    for upload in uploads:
        if not (found := _from_file(upload, PurePosixPath(upload.path), text_column)):
            raise InputError(f"{upload}: it holds no reports.")
        reports += found
    return reports


def read_reports(paths: Sequence[Path], text_column: str) -> tuple[list[Incoming], list[Path]]:
    """The reports, and the files in folders that are of no kind that can be read."""
    reports: list[Incoming] = []
    passed_over: list[Path] = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: there is no such file or folder.")
        found = []
        for file, name in files_in(path):
            if path.is_dir() and file.suffix.lower() not in SUFFIXES:
                passed_over.append(file)
            elif _UNDECODED.search(f"{path.resolve().name}/{name}"):
                raise InputError(f"{str(file)!a}: its name, or its folder's, is not UTF-8. Rename it.")
            else:
                found += _from_file(file, name, text_column)
        if not found:
            raise InputError(f"{path}: it holds no reports.")
        reports += found
    return reports, passed_over


def files_in(path: Path) -> Iterator[tuple[Path, Path]]:
    """Each file that is not hidden or temporary, with its name within the folder."""
    if not path.is_dir():
        yield path, Path(path.name)
    for file in sorted(path.rglob("*")):
        name = file.relative_to(path)
        if file.is_file() and not any(part.startswith((".", "~$")) for part in name.parts):
            yield file, name


def _from_file(file: File, name: PurePath, text_column: str) -> list[Incoming]:
    if file.suffix.lower() in TEXT_SUFFIXES:
        return [_from_text(file, name)]
    if file.suffix.lower() in tables.SUFFIXES:
        return _from_table(file, column_name(text_column))
    raise InputError(f"{file}: reports are read from {', '.join(SUFFIXES)} files.")


def _from_text(file: File, name: PurePath) -> Incoming:
    if not (text := read_text(file).replace("\x00", "").strip()):
        raise InputError(f"{file}: the file is empty.")
    return Incoming(str(file), name.with_suffix("").as_posix(), False, name.as_posix(), text, file_name=file.name)


def _from_table(file: File, text_column: str) -> list[Incoming]:
    rows = read_table(file, text_column, "Name the one with the reports as the text column (--text-column).")
    dates, _ = iso_dates({row.text("date"): row.place for row in rows if text_column != "date"})
    return [_from_row(file, row, text_column, dates) for row in rows]


def _from_row(file: File, row: Row, text_column: str, dates: dict[str, str | None]) -> Incoming:
    if not (text := row.text(text_column)):
        raise InputError(f"{row.place}: {text_column!r} is empty.")
    fields = {name: row.text(name) or None for name in _FIELDS if name != text_column}
    fields["date"] = dates.get(row.text("date"))
    others = {name: value for name, value in row.cells.items() if name not in {"id", text_column, *_FIELDS}}
    name = row.text("id")
    columns = {name: value for name, value in others.items() if value not in ("", None)}
    return Incoming(row.place, name or f"{file.stem}-{row.number}", bool(name), file.name, text, fields, columns)
