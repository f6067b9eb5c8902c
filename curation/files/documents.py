"""Reading files that hold one text each: plain text, Markdown, HTML, Word and PDF."""

from collections.abc import Callable

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import decode, tidied
from curation.files.isolation import read_isolated
from curation.files.markup import html_text, markdown_text
from curation.files.sources import File, bytes_of

_MARKUP: dict[str, Callable[[str], str]] = {
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": html_text,
    ".htm": html_text,
}
SUFFIXES = (".txt", ".text", *_MARKUP, ".docx", ".pdf")


def read_document(file: File, encoding: str | None = None) -> tuple[str, str]:
    """Return a document's text, and any warning about a guessed encoding or scanned pages."""
    try:
        text, doubt = _read(file, file.suffix.lower(), encoding)
    except RecursionError as error:
        raise InputError(f"{file}: its markup is nested more deeply than the limit.") from error
    limits.check_length(file, len(text))
    return tidied(text), doubt


def _read(file: File, suffix: str, encoding: str | None) -> tuple[str, str]:
    if suffix == ".pdf":
        text, scanned = read_isolated("curation.files.pdf:pdf_text", file, bytes_of(file), limits.READING_BYTES)
        return text, f"these pages are scans, and were not read: {', '.join(map(str, scanned))}." * bool(scanned)
    if suffix == ".docx":
        from curation.files.word import word_text

        return word_text(file), ""
    text, doubt = decode(file, encoding)
    if _MARKUP.get(suffix) is markdown_text:
        # Its parser is slow, and there is little more markup than text.
        limits.check_length(file, len(text))
    return _MARKUP.get(suffix, str)(text), doubt
