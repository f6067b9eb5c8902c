"""The text of HTML and Markdown. Each block becomes a paragraph, so that no term runs from one into the next."""

import html
import re
from contextlib import suppress

from curation.files import limits

_BLOCKS = frozenset(
    """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hr html li main ol option p pre section summary table tbody td tfoot th thead tr ul
    """.split()  # noqa: SIM905
)
_UNSHOWN = frozenset({"button", "head", "meta", "nav", "noscript", "script", "style", "svg", "template", "title"})
_INLINE = frozenset("a b big br code em font i img mark o:p s small span strike strong sub sup tt u wbr".split())  # noqa: SIM905
_NAMES = "|".join(sorted(_BLOCKS | _INLINE))
# An opening tag alone proves little: "<a few" and "<b>" occur in plain prose.
_SURELY_HTML = re.compile(rf"(?i)</(?:{_NAMES})>|<(?:br|p|li|hr) ?/?>")
_NO_TAG = re.compile(rf"(?i)<(?!/?(?:{_NAMES}|{'|'.join(sorted(_UNSHOWN))})(?:\s*/?>|\s+[\w-]+=)|!)")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:(?:[\w-]+:|[ -] ).*\n)*---\n")
_GAP = re.compile(r"\s+")


def html_text(markup: str, *, keep_lines: bool = False) -> str:
    """Raises `RecursionError` past the limit of depth."""
    from lxml import etree

    # With a target, no tree is built. libxml2 would cut a deep one short without a word.
    parser = etree.HTMLParser(target=_Text(keep_lines), encoding="utf-8", huge_tree=True)
    parser.feed(markup.encode() or b" ")
    return _GAP.sub(_narrowed, str(parser.close())).strip()


def markdown_text(markup: str) -> str:
    from markdown_it import MarkdownIt

    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(_FRONT_MATTER.sub("", markup))
    return html_text(_NO_TAG.sub("&lt;", rendered))


def cell_text(cell: str) -> str:
    """Without its HTML, if it has any. A placeholder such as <name removed> stays."""
    if "<" in cell and _SURELY_HTML.search(cell):
        with suppress(RecursionError):
            return html_text(_NO_TAG.sub("&lt;", cell), keep_lines=True)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)


def _narrowed(gap: re.Match[str]) -> str:
    return "\n" * min(gap[0].count("\n"), 2) or " "


class _Text:
    """What lxml calls as it parses."""

    def __init__(self, keep_lines: bool) -> None:
        self._parts: list[str] = []
        self._depth, self._unshown, self._verbatim = 0, 0, int(keep_lines)

    def start(self, tag: str, _attributes: object) -> None:
        self._passed(tag, 1)

    def end(self, tag: str) -> None:
        self._passed(tag, -1)

    def data(self, text: str) -> None:
        if not self._unshown:
            self._parts.append(text if self._verbatim else text.replace("\n", " "))

    def close(self) -> str:
        return "".join(self._parts)

    def _passed(self, tag: str, step: int) -> None:
        self._depth += step
        if self._depth > limits.HTML_DEPTH:
            raise RecursionError
        self._unshown += step * (tag in _UNSHOWN)
        self._verbatim += step * (tag == "pre")
        self._parts.append("\n\n" if tag in _BLOCKS else "\n" if tag == "br" and step > 0 else "")
