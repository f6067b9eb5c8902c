"""Reading the sheets of Excel and OpenDocument workbooks as rows of text."""

import io
import re
from collections.abc import Iterator
from datetime import date, datetime, time
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.isolation import read_isolated
from curation.files.sources import File, bytes_of

SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_WORKBOOK = "an Excel workbook or an OpenDocument spreadsheet"
_ZIP, _COMPOUND_FILE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_ZEROS = re.compile("00+")
_STYLES, _XLSX_BOOK = "xl/styles.xml", "xl/workbook.xml"
_ODS_CELLS = "content.xml"
_ODS_PADDED = re.compile(rb'office:value-type="float" office:value="\d+"(?=[^<>]{0,300}><text:p>0\d+</)')

type Sheet = tuple[str, list[list[str]]]


def is_workbook(file: File) -> bool:
    """Return whether a file is to be read as a workbook. Many systems write separated values and call them .xls."""
    if file.suffix.lower() != ".xls":
        return file.suffix.lower() in SUFFIXES
    content = bytes_of(file)
    if content[:1000].replace(b"\x00", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").startswith((b"<", b"MIME-")):
        raise InputError(f"{file}: this is a web page or XML under a workbook's name. Open it, and save it as XLSX.")
    return content.startswith((_ZIP, _COMPOUND_FILE))


def sheets(file: File) -> list[Sheet]:
    """Return the name and rows of each visible sheet of a workbook."""
    content = bytes_of(file)
    if not content.startswith(_COMPOUND_FILE):
        checked_package(file, _WORKBOOK, limits.UNPACKED_BYTES)
    memory = limits.READING_BYTES + limits.WORKBOOK_GROWTH * len(content)
    try:
        found = read_isolated(f"{__name__}:_sheets", file, content, memory)
    except InputError:
        if not content.startswith(_ZIP) or _XLSX_BOOK not in ZipFile(io.BytesIO(content)).namelist():
            raise
        found = read_isolated(f"{__name__}:_sheets_by_row", file, content, memory)
    return [(name, rows) for name, rows in found]


def _sheets(file: File) -> list[Sheet]:
    from python_calamine import CalamineError, SheetTypeEnum, SheetVisibleEnum, load_workbook

    content, cells, found = file.read_bytes(), 0, dict[str, list[list[str]]]()
    try:
        book = load_workbook(io.BytesIO(_as_shown(content)))
        for about in book.sheets_metadata:
            if about.visible != SheetVisibleEnum.Visible or about.typ != SheetTypeEnum.WorkSheet:
                continue
            sheet = book.get_sheet_by_name(about.name, load_merged_cells=False)
            height, width = (last + 1 for last in sheet.end or (-1, -1))
            _check_span(file, cells := cells + height * width, height)
            found[about.name] = [*map(_texts, sheet.to_python(skip_empty_area=False, preserve_errors=True))]
        for name, row, column, digits in _zero_padded(content):
            if any(cell.isdigit() for cells in found.get(name, [])[row : row + 1] for cell in cells[column:][:1]):
                found[name][row][column] = found[name][row][column].zfill(digits)
    except (CalamineError, LookupError, ValueError, SyntaxError, OSError) as error:
        # calamine gives one message for whatever keeps it from opening a file.
        cause = f"it is locked or damaged, or past the limit of {limits.SHEET_CELLS:,} cells"
        raise InputError(f"{file}: this is not {_WORKBOOK}, or {cause} ({error}).") from error
    return list(found.items())


def _as_shown(content: bytes) -> bytes:
    """Rewrite an ODS file where calamine would drop a number's leading zeros."""
    if not content.startswith(_ZIP) or _ODS_CELLS not in (package := ZipFile(io.BytesIO(content))).namelist():
        return content
    cells, count = _ODS_PADDED.subn(b'office:value-type="string"', package.read(_ODS_CELLS))
    if not count:
        return content
    with ZipFile(saved := io.BytesIO(), "w") as copy:
        for name in {"mimetype", "META-INF/manifest.xml"}.intersection(package.namelist()):
            copy.writestr(name, package.read(name))
        copy.writestr(_ODS_CELLS, cells, ZIP_DEFLATED, 1)
    return saved.getvalue()


def _sheets_by_row(file: File) -> list[Sheet]:
    """Read an XLSX file slowly, but without filling in the area up to a far stray cell, as calamine does."""
    from openpyxl import load_workbook

    def shown(cell: Any) -> str:
        text = "" if cell.value is None else _shown(cell.value).replace("_x000D_\n", "\n").replace("_x000D_", "\n")
        is_padded = text.isdigit() and cell.data_type == "n" and _ZEROS.fullmatch(cell.number_format)
        return text.zfill(len(cell.number_format)) if is_padded else text

    cells, found = 0, dict[str, list[list[str]]]()
    try:
        book: Any = load_workbook(io.BytesIO(file.read_bytes()), read_only=True, data_only=True)
        for sheet in (sheet for sheet in book.worksheets if sheet.sheet_state == "visible"):
            # openpyxl would pad each row to the size that a sheet declares.
            sheet.reset_dimensions()
            rows = found[sheet.title] = []
            for row in sheet.iter_rows():
                _check_span(file, cells := cells + len(row), len(rows) + 1)
                rows.append(_texts([*map(shown, row)]))
    except (LookupError, ValueError, TypeError, SyntaxError, OSError) as error:
        raise InputError(f"{file}: this is not {_WORKBOOK}, or it is damaged ({error}).") from error
    return list(found.items())


def _check_span(file: File, cells: int, rows: int) -> None:
    if cells > limits.SHEET_CELLS or rows > limits.ROWS:
        most = f"{limits.SHEET_CELLS:,} cells or {limits.ROWS:,} rows"
        raise InputError(f"{file}: it spans more than {most}, the limit. Delete stray cells, or split it.")


def _texts(row: list[Any]) -> list[str]:
    while row and row[-1] == "":
        row.pop()
    return [*map(_shown, row)]


def _shown(value: Any) -> str:
    """Return a cell's value as text: a date in ISO form, a whole number without a point, and an error as #N/A."""
    if isinstance(value, str):
        return value.replace("\r\n", "\n").replace("\r", "\n")
    if isinstance(value, datetime) and value.time() == time():
        value = value.date()
    if isinstance(value, date):
        return value.isoformat()
    return str(int(value) if isinstance(value, float) and value.is_integer() else getattr(value, "value", value))


def _zero_padded(content: bytes) -> Iterator[tuple[str, int, int, int]]:
    """Yield the sheet, row, column and digits of each number in an XLSX file that has a format such as 00000.

    Ids and postcodes are kept so, and calamine does not tell a cell's format.
    """
    from xml.etree.ElementTree import fromstring, iterparse

    if not content.startswith(_ZIP) or _STYLES not in (package := ZipFile(io.BytesIO(content))).namelist():
        return
    styles = fromstring(package.read(_STYLES))
    codes = {one.get("numFmtId"): one.get("formatCode", "") for one in styles.iterfind("{*}numFmts/*")}
    formats = (codes.get(one.get("numFmtId"), "") for one in styles.iterfind("{*}cellXfs/*"))
    if not (digits := {str(at): len(code) for at, code in enumerate(formats) if _ZEROS.fullmatch(code)}):
        return
    parts = {one.get("Id"): one.attrib["Target"] for one in fromstring(package.read("xl/_rels/workbook.xml.rels"))}
    for sheet in fromstring(package.read(_XLSX_BOOK)).iterfind("{*}sheets/*"):
        part, row = next(parts[value] for key, value in sheet.items() if key.endswith("}id")), 0
        for _, element in iterparse(package.open(part[1:] if part.startswith("/") else f"xl/{part}")):
            if element.tag.endswith("}row"):
                row, column = int(element.get("r", row + 1)), 0
                for cell in element:
                    column = _column_number(cell.get("r", "")) or column + 1
                    if cell.get("s") in digits and cell.get("t", "n") == "n":
                        yield sheet.attrib["name"], row - 1, column - 1, digits[cell.attrib["s"]]
                element.clear()


def _column_number(reference: str) -> int:
    """Return the column of a reference such as AB12, counting from 1, or 0 if there is none."""
    letters = reference.rstrip("0123456789")
    return sum((ord(letter) - ord("@")) * 26**place for place, letter in enumerate(reversed(letters)))
