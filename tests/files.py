"""Small files of the kinds that users bring."""

import io
import json
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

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
