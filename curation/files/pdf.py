"""The text of a PDF. Only `pdf_process` calls it."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2 as pdfium
from pypdfium2 import raw

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File, bytes_of
from curation.files.typesetting import Line, running_text

# PDFium has one of these two in place of a hyphen and the line break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_SPELLED = str.maketrans({"\x02": "-", "\ufffe": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})


def pdf_text(file: File) -> tuple[str, list[int]]:
    """Also gives the numbers of the pages that are only a picture."""
    content, pages, scanned, length = bytes_of(file), [], [], 0
    try:
        with closing(pdfium.PdfDocument(content)) as document:
            if len(document) > limits.PDF_PAGES:
                raise InputError(f"{file}: it has more than {limits.PDF_PAGES:,} pages, the limit. Split it.")
            for number in range(len(document)):
                with closing(document[number]) as page, closing(page.get_textpage()) as characters:
                    limits.check_length(file, length := length + characters.count_chars())
                    pages.append(list(_lines(page, characters)))
                    if not pages[-1] and any(page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])):
                        scanned.append(number + 1)
    except pdfium.PdfiumError as error:
        if error.err_code in {raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY}:
            raise InputError(f"{file}: it is locked with a password. Save it without one.") from error
        raise InputError(f"{file}: this is not a PDF, or it is damaged.") from error
    if scanned and not any(pages):
        raise InputError(f"{file}: it is a scan, with no text. Run text recognition (OCR) on it first.")
    return running_text(pages), scanned


def _lines(page: pdfium.PdfPage, characters: pdfium.PdfTextPage) -> Iterator[Line]:
    """In PDFium's reading order. It puts a table's cells on one line, so they are parted again at wide gaps."""
    _, foot, _, head = page.get_bbox()
    height, count = (head - foot) or 1, characters.count_chars()
    # Character by character, since positions in the page's whole text are not those of its characters.
    codes = (raw.FPDFText_GetUnicode(characters.raw, at) for at in range(count))
    text, line, end = "".join(chr(code) if 0 < code < 0x110000 else " " for code in codes), None, 0
    for word in _WORD.finditer(text):
        left, bottom, _, top = (side / height for side in characters.get_charbox(word.start(), loose=True))
        right = characters.get_charbox(word.end() - 1, loose=True)[2] / height
        written = word[0].translate(_SPELLED).encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        is_next = line and word.start() > end and "\n" not in text[end : word.start()]
        if line and is_next and left - line.right < 1.2 * line.size:
            line.text, line.right = f"{line.text} {written}", right
        else:
            yield from [line] if line else []
            line = Line(written, left, right, bottom - foot / height, top - bottom)
        end = word.end()
    yield from [line] if line else []
