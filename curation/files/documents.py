"""Files that are one text each."""

import io
import re
from collections.abc import Callable
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.decoding import decode, tidied
from curation.files.markup import html_text, markdown_text
from curation.files.pdf_process import read_pdf
from curation.files.sources import File

_MARKUP: dict[str, Callable[[str], str]] = {
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": html_text,
    ".htm": html_text,
}
SUFFIXES = (".txt", ".text", *_MARKUP, ".docx", ".pdf")
_WORD = "a Word document"
# Left to itself, mammoth drops these and the text of a simple field, and joins the words on either side.
_BREAKS = "br[type='page'] => br\nbr[type='column'] => br"
_KNOWN_AS = {b"fldSimple": b"smartTag", b"dir": b"smartTag", b"bdo": b"smartTag", b"cr": b"br", b"ptab": b"tab"}
_UNKNOWN = re.compile(rb"(</?w:)(%b)\b" % b"|".join(_KNOWN_AS))


def read_document(file: File, encoding: str | None = None) -> tuple[str, str]:
    """Its text, and a doubt about it, if there is one."""
    try:
        text, doubt = _read(file, file.suffix.lower(), encoding)
    except RecursionError as error:
        raise InputError(f"{file}: its markup is nested more deeply than the limit.") from error
    limits.check_length(file, len(text))
    return tidied(text), doubt


def _read(file: File, suffix: str, encoding: str | None) -> tuple[str, str]:
    if suffix == ".pdf":
        text, scanned = read_pdf(file)
        return text, f"these pages are scans, and were not read: {', '.join(map(str, scanned))}." * bool(scanned)
    if suffix == ".docx":
        return _word_text(file), ""
    text, doubt = decode(file, encoding)
    if _MARKUP.get(suffix) is markdown_text:
        # Its parser is slow, and there is little more markup than text.
        limits.check_length(file, len(text))
    return _MARKUP.get(suffix, str)(text), doubt


def _word_text(file: File) -> str:
    """With its tables, notes and text boxes, as if all tracked changes were accepted. Without headers and footers."""
    import mammoth

    package = checked_package(file, _WORD, limits.WORD_MARKUP_BYTES)
    try:
        converted = mammoth.convert_to_html(
            _as_mammoth_knows(package), style_map=_BREAKS, convert_image=lambda _: [], include_embedded_style_map=False
        )
    except (LookupError, ValueError, TypeError, AttributeError, OSError, ExpatError) as error:
        raise InputError(f"{file}: this is not {_WORD}, or it is damaged ({error}).") from error
    # mammoth ends each note with a link back to the text.
    return html_text(converted.value.replace(">↑</a>", "></a>"))


def _as_mammoth_knows(package: io.BytesIO) -> io.BytesIO:
    with ZipFile(package) as original, ZipFile(copied := io.BytesIO(), "w") as copy:
        for name in {name for name in original.namelist() if name.endswith((".xml", ".rels"))}:
            copy.writestr(name, _UNKNOWN.sub(lambda tag: tag[1] + _KNOWN_AS[tag[2]], original.read(name)))
    return copied
