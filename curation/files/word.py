"""The text of a Word document, as Word shows it with all tracked changes accepted."""

import io
import re
from typing import Any
from xml.parsers.expat import ExpatError
from zipfile import ZipFile

import mammoth
from lxml import etree

from curation.errors import InputError
from curation.files import limits
from curation.files.archives import checked_package
from curation.files.markup import html_text
from curation.files.sources import File

_WORD = "a Word document"
_WITH_TEXT = re.compile(r"word/(?:document\d*|footnotes|endnotes)\.xml")
_STYLES = "word/styles.xml"
# Left to itself, mammoth drops these and the text of a simple field, and joins the words on either side.
_BREAKS = "br[type='page'] => br\nbr[type='column'] => br"
_KNOWN_AS = {"fldSimple": "smartTag", "dir": "smartTag", "bdo": "smartTag", "cr": "br", "ptab": "tab"}


def word_text(file: File) -> str:
    """Return a Word document's text, with tables, notes and text boxes, but no headers, footers or hidden text."""
    package = checked_package(file, _WORD, limits.WORD_MARKUP_BYTES)
    try:
        converted = mammoth.convert_to_html(
            _for_mammoth(package), style_map=_BREAKS, convert_image=lambda _: [], include_embedded_style_map=False
        )
    except (LookupError, ValueError, TypeError, AttributeError, OSError, ExpatError, etree.XMLSyntaxError) as error:
        raise InputError(f"{file}: this is not {_WORD}, or it is damaged ({error}).") from error
    # mammoth ends each note with a link back to the text.
    return html_text(converted.value.replace(">↑</a>", "></a>"))


def _for_mammoth(package: io.BytesIO) -> io.BytesIO:
    """Return a copy of the document's XML parts, rewritten so that mammoth reads what Word shows."""
    with ZipFile(package) as original, ZipFile(copied := io.BytesIO(), "w") as copy:
        names = {name for name in original.namelist() if name.endswith((".xml", ".rels"))}
        hiding = _hiding_styles(_parsed(original.read(_STYLES))) if _STYLES in names else set()
        for name in names:
            markup = original.read(name)
            copy.writestr(name, _as_shown(_parsed(markup), hiding) if _WITH_TEXT.fullmatch(name) else markup)
    return copied


def _parsed(markup: bytes) -> Any:
    return etree.fromstring(markup, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _as_shown(part: Any, hiding: set[str | None]) -> bytes:
    w = _namespace(part)
    for element in list(part.iter(*(w + name for name in _KNOWN_AS))):
        element.tag = w + _KNOWN_AS[element.tag.removeprefix(w)]
    for run in [run for run in part.iter(f"{w}r") if _is_hidden(run, hiding, w)]:
        # A field may begin in a hidden run and end in another, and mammoth needs both ends.
        run[:] = run.findall(f"{w}fldChar")
    return bytes(etree.tostring(part, encoding="utf-8"))


def _is_hidden(run: Any, hiding: set[str | None], w: str) -> bool:
    """Return whether a run is hidden.

    Its own setting wins. Otherwise its paragraph style and its run style each toggle it (ECMA-376, 17.7.3).
    """
    if (own := _vanishes(run, w)) is not None or not hiding:
        return bool(own)
    of_paragraph = _value(next(run.iterancestors(f"{w}p"), run).find(f"{w}pPr/{w}pStyle"), w)
    return (of_paragraph in hiding) != (_value(run.find(f"{w}rPr/{w}rStyle"), w) in hiding)


def _hiding_styles(part: Any) -> set[str | None]:
    """Return the ids of the styles that hide text, themselves or by inheritance."""
    w, heirs, hiding = _namespace(part), dict[str | None, list[str]](), []
    for style in part.iterfind(f"{w}style[@{w}styleId]"):
        if (own := _vanishes(style, w)) is None:
            heirs.setdefault(_value(style.find(f"{w}basedOn"), w), []).append(style.get(f"{w}styleId"))
        elif own:
            hiding.append(style.get(f"{w}styleId"))
    for name in hiding:
        hiding += heirs.pop(name, [])
    return set(hiding)


def _vanishes(element: Any, w: str) -> bool | None:
    vanish = element.find(f"{w}rPr/{w}vanish")
    return None if vanish is None else _value(vanish, w) not in {"0", "false", "off"}


def _value(element: Any, w: str) -> str | None:
    return None if element is None else element.get(f"{w}val")


def _namespace(part: Any) -> str:
    """Return the part's namespace as a prefix for tags. Strict documents have a different one from the usual."""
    return f"{{{etree.QName(part).namespace}}}"
