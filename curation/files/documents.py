"""Files that are one text each."""

from collections.abc import Callable
from xml.parsers.expat import ExpatError

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.decoding import decode, tidied
from curation.files.markup import html_text, markdown_text
from curation.files.sources import File

_MARKUP: dict[str, Callable[[str], str]] = {
    ".md": markdown_text,
    ".markdown": markdown_text,
    ".html": html_text,
    ".htm": html_text,
}
SUFFIXES = (".txt", ".text", *_MARKUP, ".docx", ".pdf")
_WORD = "a Word document"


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
        from curation.files.pdf import pdf_text

        text, scanned = pdf_text(file)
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
        converted = mammoth.convert_to_html(package, convert_image=lambda _: [], include_embedded_style_map=False)
    except (LookupError, ValueError, TypeError, AttributeError, OSError, ExpatError) as error:
        raise InputError(f"{file}: this is not {_WORD}, or it is damaged ({error}).") from error
    # mammoth ends each note with a link back to the text.
    return html_text(converted.value.replace(">↑</a>", "></a>"))
