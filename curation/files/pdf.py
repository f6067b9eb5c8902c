"""Extracting a PDF's text as paragraphs, without headers and footers. It runs in a process of its own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import pairwise

import pypdfium2 as pdfium
from pypdfium2 import raw

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File, bytes_of
from curation.text.stop_words import STOP_WORDS

# PDFium has one of these two in place of a hyphen and the line break after it.
_WORD = re.compile(r"[^\s\x02\ufffe]+[\x02\ufffe]?")
_SPELLED = str.maketrans({"\x02": "-", "\ufffe": "-", "ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# As shares of a page's height.
_MARGIN, _SAME_HEIGHT = 0.12, 0.01
_PAGE_NUMBER = re.compile(r"[\W_]*(?:(?:page|p\.) ?)?(?:#|[ivx]{1,5})(?: ?(?:of|/) ?#)?[\W_]*")
_ENDED = re.compile(r"[.!?:][\"'”’)\]]*$")
_ITEM = re.compile(r"(?:[•▪◦*–-]|\(?(?:\d{1,2}|[a-z])[.)])\s")
_WORDS_IN_PROSE = 5


def pdf_text(file: File) -> tuple[str, list[int]]:
    """Return a PDF's text, and the numbers of the pages that are only a picture."""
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
    """Yield a page's lines in PDFium's reading order, split at wide gaps, since it joins a table row's cells."""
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


@dataclass(slots=True)
class Line:
    """A run of words with no wide gap. Lengths are fractions of the page's height, and `bottom` is from its foot."""

    text: str
    left: float
    right: float
    bottom: float
    size: float


def running_text(pages: Sequence[Sequence[Line]]) -> str:
    """Join the pages' lines into paragraphs, without headers and footers."""
    flow = [
        (number, line, is_full)
        for number, page in enumerate(_without_furniture(pages))
        for line, is_full in zip(page, _fullness(page), strict=True)
    ]
    parts = [flow[0][1].text] if flow else []
    for (page, line, is_full), (next_page, following, _) in pairwise(flow):
        goes_on = _goes_on(line, following, is_full, page == next_page)
        # Whether a hyphen at a line's end belongs to the word is for the analysis to say.
        parts += ["\n\n" if not goes_on else "\n" if line.text.endswith(("-", "\xad")) else " ", following.text]
    return "".join(parts)


def _without_furniture(pages: Sequence[Sequence[Line]]) -> Iterator[list[Line]]:
    """Yield each page's lines without headers, footers and page numbers.

    A header or footer stands in a margin, at one height on several pages, and differs only in its numbers.
    """
    pages_with = defaultdict(set)
    for number, page in enumerate(pages):
        for wording, height in filter(None, map(_in_margin, page)):
            for near in (height - 1, height, height + 1):
                pages_with[wording, near].add(number)
    fewest = 2 if len(pages) < 6 else 3

    def is_furniture(line: Line) -> bool:
        key = _in_margin(line)
        return key is not None and (len(pages_with[key]) >= fewest or bool(_PAGE_NUMBER.fullmatch(key[0])))

    for page in pages:
        body = [line for line in page if not is_furniture(line)]
        # Pages that hold nothing else are short, not empty.
        yield body or [line for line in page if len(line.text.split()) >= 2 * _WORDS_IN_PROSE]


def _in_margin(line: Line) -> tuple[str, int] | None:
    """Return the wording and height by which a line in a margin is compared across pages, or None in the body."""
    if _MARGIN < line.bottom < 1 - _MARGIN + line.size:
        return None
    return re.sub(r"\d+", "#", line.text.lower()), round(line.bottom / _SAME_HEIGHT)


def _fullness(page: list[Line]) -> Iterator[bool]:
    """Yield, for each line, whether it is prose that reaches about as far right as any in its column."""
    edges: dict[int, float] = defaultdict(float)
    for line in page:
        edges[round(line.left * 20)] = max(edges[round(line.left * 20)], line.right)
    for line in page:
        edge = max(edges[round(line.left * 20) + step] for step in (-1, 0, 1))
        yield line.text.count(" ") + 1 >= _WORDS_IN_PROSE and line.right - line.left > 0.8 * (edge - line.left)


def _goes_on(line: Line, following: Line, is_full: bool, same_page: bool) -> bool:
    """Return whether the following line continues this line's paragraph."""
    if _ITEM.match(following.text) or abs(line.size - following.size) > 0.25 * line.size:
        return False
    drop = line.bottom - following.bottom
    is_below = same_page and line.size / 2 < drop and following.left < line.right and line.left < following.right
    is_next_column = not same_page or (drop < -line.size and following.left > line.right)
    if _ENDED.search(line.text):
        return is_below and is_full and drop < 1.4 * line.size and not line.text.endswith(":")
    is_cut = following.text[0].islower() or line.text[-1] in ",-\xad" or line.text.split()[-1] in STOP_WORDS
    if is_below:
        return drop < 2.6 * line.size if is_cut else is_full and drop < 2.1 * line.size
    return is_next_column and is_cut
