"""Reading files that hold one text each: plain text, Markdown, HTML, Word, PDF and e-mail."""

from collections.abc import Callable
from typing import NamedTuple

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
PLAIN = (".txt", ".text")
SUFFIXES = (*PLAIN, *_MARKUP, ".docx", ".pdf", ".eml")


class Document(NamedTuple):
    """A file's text, and an e-mail's title and ISO date. `doubt` warns of a guessed encoding, or of parts not read."""

    text: str
    doubt: str = ""
    title: str | None = None
    date: str | None = None


def read_document(file: File, encoding: str | None = None) -> Document:
    """Read a file that holds one text."""
    try:
        document = _read(file, file.suffix.lower(), encoding)
    except RecursionError as error:
        raise InputError(f"{file}: its markup is nested more deeply than the limit.") from error
    limits.check_length(file, len(document.text))
    return document._replace(text=tidied(document.text), title=tidied(document.title or "") or None)


def _read(file: File, suffix: str, encoding: str | None) -> Document:
    if suffix == ".eml":
        from curation.files.mail import read_mail

        mail = read_mail(file, encoding)
        return Document(mail.text, mail.doubt, mail.subject, mail.date)
    if suffix == ".pdf":
        text, scanned = read_isolated("curation.files.pdf:pdf_text", file, bytes_of(file), limits.READING_BYTES)
        doubt = f"these pages are scans, and were not read: {', '.join(map(str, scanned))}."
        return Document(text, doubt * bool(scanned))
    if suffix == ".docx":
        from curation.files.word import word_text

        return Document(word_text(file))
    text, doubt = decode(file, encoding)
    if _MARKUP.get(suffix) is markdown_text:
        # Its parser is slow, and there is little more markup than text.
        limits.check_length(file, len(text))
    return Document(_MARKUP.get(suffix, str)(text), doubt)
