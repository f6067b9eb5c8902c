"""Small files of the kinds that users bring."""

import io
import json
import struct
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

_ODF = "urn:oasis:names:tc:opendocument:xmlns"
_WORD = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"


def zipped(members, compression=ZIP_DEFLATED):
    with ZipFile(saved := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return saved.getvalue()


def xlsx(**sheets):
    """A cell is a value, or a value and its number format."""
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                cell = sheet.cell(number, column)
                cell.value, cell.number_format = value if isinstance(value, tuple) else (value, "General")
    book.save(saved := io.BytesIO())
    return saved.getvalue()


def ods(repeat=(1, 1), **sheets):
    """Cells are text. `repeat` says how many times each row and each cell stands."""
    cell = '<table:table-cell table:number-columns-repeated="{}" office:value-type="string"><text:p>{}</text:p>'
    tables = ""
    for name, rows in sheets.items():
        tables += f'<table:table table:name="{name}">'
        for row in rows:
            cells = "".join(cell.format(repeat[1], text) + "</table:table-cell>" for text in row)
            tables += f'<table:table-row table:number-rows-repeated="{repeat[0]}">{cells}</table:table-row>'
        tables += "</table:table>"
    spaces = " ".join(f'xmlns:{name}="{_ODF}:{name}:1.0"' for name in ("office", "table", "text"))
    body = f"<office:body><office:spreadsheet>{tables}</office:spreadsheet></office:body>"
    return zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": f'<manifest:manifest xmlns:manifest="{_ODF}:manifest:1.0"/>',
            "content.xml": f"<office:document-content {spaces}>{body}</office:document-content>",
        }
    )


def xls(rows, more=None):
    """One small sheet of text in Excel 97's format (MS-XLS, inside MS-CFB). `more` has cells by row and column."""

    def record(kind, data=b""):
        return struct.pack("<HH", kind, len(data)) + data

    def entry(name, kind, child, start, size):
        named = struct.pack("<64sHBB3i", name.encode("utf-16-le"), 2 * len(name) + 2, kind, 1, -1, -1, child)
        return named + struct.pack("<36xiQ", start, size)

    cells = {(down, across): text for down, row in enumerate(rows) for across, text in enumerate(row)} | (more or {})
    book, sheet = (record(0x809, struct.pack("<HH12x", 0x600, kind)) for kind in (0x05, 0x10))
    book += record(0x85, struct.pack("<I2xBx1s", len(book) + 17, 1, b"a")) + record(0x0A)
    for place, text in cells.items():
        sheet += record(0x204, struct.pack("<HHHHB", *place, 0, len(text), 1) + text.encode("utf-16-le"))
    stream = (book + sheet + record(0x0A)).ljust(4096, b"\0")
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack("<16x5H6x", 0x3E, 3, 0xFFFE, 9, 6)
    header += struct.pack("<10i", 0, 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    sectors = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    directory = entry("Root Entry", 5, 1, -2, 0) + entry("Workbook", 2, -1, 2, 4096)
    return header.ljust(512, b"\xff") + sectors.ljust(512, b"\xff") + directory.ljust(512, b"\0") + stream


def docx(body, styles=None):
    parts = {"word/document.xml": f'<w:document xmlns:w="{_WORD}"><w:body>{body}</w:body></w:document>'}
    return zipped(parts | ({"word/styles.xml": f'<w:styles xmlns:w="{_WORD}">{styles}</w:styles>'} if styles else {}))


def paragraph(text):
    return f"<w:p><w:r><w:t>{text}</w:t></w:r></w:p>"


def pdf(*pages, password=None):
    """A page is a list of (left, height, text) in points, or None for a scan."""
    canvas = Canvas(saved := io.BytesIO(), encrypt=password)
    for page in pages:
        if page is None:
            canvas.drawImage(ImageReader(Image.new("L", (4, 4))), 0, 0, 595, 842)
        for line in page or ():
            canvas.drawString(*line)
        canvas.showPage()
    canvas.save()
    return saved.getvalue()


def column(*lines, left=72, top=700):
    return [(left, top - 15 * number, line) for number, line in enumerate(lines)]


def rows_in(*files):
    return [json.loads(line) for file in files for line in file.read_text().splitlines()]


def texts_in(file):
    """By id, in lower case and with their titles."""
    return {row["id"]: f"{row['title']} {row['text']}".lower() for row in rows_in(file)}
