"""The text of HTML and Markdown. Each block becomes a paragraph, so that no term runs from one into the next."""

import html
import re
from collections.abc import Mapping
from contextlib import suppress
from typing import NamedTuple

from curation.files import limits

_BLOCKS = frozenset(
    """
    address article aside blockquote body caption center dd details div dl dt fieldset figcaption figure footer form
    h1 h2 h3 h4 h5 h6 header hr html li main ol option p pre section summary table tbody td tfoot th thead tr ul
    """.split()  # noqa: SIM905
)
_UNSHOWN = frozenset({"button", "head", "meta", "nav", "noscript", "script", "style", "svg", "template", "title"})
# In a cell or in Markdown, <del> and <select> are more likely keys to press.
_UNSHOWN_IN_PAGES = _UNSHOWN | {"del", "dialog", "iframe", "select"}
_SITE_ROLES = frozenset({"alertdialog", "banner", "contentinfo", "dialog", "menu", "menubar", "navigation", "search"})
_INLINE = frozenset("a b big br code em font i img mark o:p s small span strike strong sub sup tt u wbr".split())  # noqa: SIM905
_NAMES = "|".join(sorted(_BLOCKS | _INLINE))
# An opening tag alone proves little: "<a few" and "<b>" occur in plain prose.
_SURELY_HTML = re.compile(rf"(?i)</(?:{_NAMES})>|<(?:br|p|li|hr) ?/?>")
_NO_TAG = re.compile(rf"(?i)<(?!/?(?:{_NAMES}|{'|'.join(sorted(_UNSHOWN))})(?:\s*/?>|\s+[\w-]+=)|!)")
_ENTITY = re.compile(r"&(?:[a-zA-Z]{2,8}\d{0,2}|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_FRONT_MATTER = re.compile(r"\A---\n[\w-]+:.*\n(?:(?:[\w-]+:|[ -] ).*\n)*---\n")
_GAP = re.compile(r"\s+")


def html_text(markup: str, *, keep_lines: bool = False) -> str:
    """Return the visible text of HTML. Raises `RecursionError` if it is nested past the limit."""
    from lxml import etree

    # With a target, no tree is built. libxml2 would cut a deep one short without a word.
    parser = etree.HTMLParser(target=_Text(keep_lines), encoding="utf-8", huge_tree=True)
    parser.feed(markup.encode() or b" ")
    return _GAP.sub(_narrowed, str(parser.close())).strip()


def markdown_text(markup: str) -> str:
    """Return the text of Markdown, without its markup and front matter."""
    from markdown_it import MarkdownIt

    rendered = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(_FRONT_MATTER.sub("", markup))
    return html_text(_NO_TAG.sub("&lt;", rendered))


def cell_text(cell: str) -> str:
    """Return a cell's text without any HTML. A placeholder such as <name removed> stays."""
    if "<" in cell and _SURELY_HTML.search(cell):
        with suppress(RecursionError):
            return html_text(_NO_TAG.sub("&lt;", cell), keep_lines=True)
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell)


def _narrowed(gap: re.Match[str]) -> str:
    return "\n" * min(gap[0].count("\n"), 2) or " "


class _Within(NamedTuple):
    unshown: bool
    verbatim: bool
    main: bool


class _Text:
    """An lxml parser target that collects visible text. Of a page that marks its main part, it keeps only that."""

    def __init__(self, keep_lines: bool) -> None:
        self._all, self._main = list[str](), list[str]()
        self._open = [_Within(unshown=False, verbatim=keep_lines, main=False)]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        if len(self._open) > limits.HTML_DEPTH:
            raise RecursionError
        outer, role = self._open[-1], attributes.get("role", "")
        unshown = outer.unshown or tag in _UNSHOWN_IN_PAGES or role in _SITE_ROLES
        self._open.append(_Within(unshown, outer.verbatim or tag == "pre", outer.main or "main" in {tag, role}))
        self._add("\n\n" if tag in _BLOCKS else "\n" if tag == "br" else "")

    def end(self, tag: str) -> None:
        self._add("\n\n" if tag in _BLOCKS else "")
        self._open.pop()

    def data(self, text: str) -> None:
        if not self._open[-1].unshown:
            self._add(text if self._open[-1].verbatim else text.replace("\n", " "))

    def close(self) -> str:
        return "".join(self._main).strip() or "".join(self._all)

    def _add(self, text: str) -> None:
        self._all.append(text)
        if self._open[-1].main:
            self._main.append(text)
