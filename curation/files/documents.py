"""Files that are one text each."""

from xml.parsers.expat import ExpatError

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.decoding import decode, tidied
from curation.files.markup import html_text, markdown_text
from curation.files.sources import File

_MARKUP = {".md": markdown_text, ".markdown": markdown_text, ".html": html_text, ".htm": html_text}
SUFFIXES = (".txt", ".text", *_MARKUP, ".docx", ".pdf")
_WORD = "a Word document"
# Pictures and scripts can be most of a web page.
_MARKUP_PER_CHARACTER = 5


def read_document(file: File, encoding: str | None = None) -> tuple[str, str]:
    """Its text, and a doubt about it, if there is one."""
    suffix, doubt = file.suffix.lower(), ""
    if suffix == ".pdf":
        from curation.files.pdf import pdf_text

        text, scanned = pdf_text(file)
        doubt = f"these pages are scans, and were not read: {', '.join(map(str, scanned))}." if scanned else ""
    elif suffix == ".docx":
        text = _word_text(file)
    else:
        text, doubt = decode(file, encoding)
        limits.check_length(file, len(text) // (_MARKUP_PER_CHARACTER if _MARKUP.get(suffix) is html_text else 1))
        text = _MARKUP[suffix](text) if suffix in _MARKUP else text
    limits.check_length(file, len(text))
    return tidied(text), doubt


def _word_text(file: File) -> str:
    """With its tables, notes and text boxes, as if all tracked changes were accepted. Without headers and footers."""
    import mammoth

    package = checked_package(file, _WORD, limits.WORD_MARKUP_BYTES)
    try:
        converted = mammoth.convert_to_html(package, convert_image=lambda _: [], include_embedded_style_map=False)
    except RecursionError as error:
        raise InputError(f"{file}: it is nested too deeply to be read.") from error
    except (LookupError, ValueError, TypeError, AttributeError, OSError, ExpatError) as error:
        raise InputError(f"{file}: this is not {_WORD}, or it is damaged ({error}).") from error
    # mammoth ends each note with a link back to the text.
    return html_text(converted.value.replace(">↑</a>", "></a>"))
