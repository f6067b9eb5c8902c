"""The text of Jira's two kinds of rich text: wiki markup, and the Atlassian Document Format (ADF) of its newer API."""

import re
from typing import Any

_VERBATIM = re.compile(r"\{(?:code|noformat)(?::[^{}\n]{0,200})?\}")
_ESCAPED = re.compile(r"(?<!\\)\\([-*_+^~?{}\[\]|!#])")
# An escaped mark waits among Unicode's private characters, where no rule sees it.
_PRIVATE = 0xF0000
_UNESCAPED = {_PRIVATE + code: code for code in range(128)}
_EFFECT = re.compile(r"(?<![^\W_])(\?\?|[*_+^~-])(?![\s*+^~?-])((?:(?!\W\1\w).){0,300}?\S)\1(?![^\W_])")
# After Jira's "Text Formatting Notation Help". Lengths are bounded, so that marks left open take little time.
_RULES = [
    (re.compile(pattern, re.MULTILINE), replacement)
    for pattern, replacement in (
        (r"\{panel:(?:[^{}\n]{0,200}\|)?title=([^|{}\n]{0,200})[^{}\n]{0,200}\}", r"\n\n\1\n\n"),
        (r"\{(?:panel|quote|info|note|tip|warning|expand)(?::[^{}\n]{0,200})?\}", r"\n\n"),
        (r"\{(?:color|anchor)(?::[^{}\n]{0,200})?\}|\{(?:[*_+^~-]|\?\?)?\}", ""),
        (r"\{\{([^{}\n]{1,500})\}\}", r"\1"),
        (r"!(?=\S)(?:https?://[^\s!|]{1,999}|[^!|\n]{1,200}\.[A-Za-z]\w{1,3})(?:\|[^!\n]{0,300})?!", ""),
        (r"\[(?:[~^#]|https?://|mailto:|file:)[^\[\]\n]{1,2000}\]", ""),
        (r"\[([^\[\]|\n]{0,500})\|[^\[\]\n]{1,2000}\]", r"\1"),
        (r"^[ \t]*(?:h[1-6]|bq)\.[ \t]*(.*)", r"\n\1\n"),
        (r"^[ \t]*(?:[*#-]{1,9}[ \t]+|-{4,}$)", r"\n"),
        (r"(?<!\S)\\\\|\\\\(?!\S)", r"\n"),
        (r"(?<!\S)(?:\((?:[ynix/!+?-]|on|off|\*[rgby]?|flag(?:off)?)\)|:[()PD]|;\))(?!\S)", ""),
    )
]
_TABLE_ROW = re.compile(r"^[ \t]*\|.*", re.MULTILINE)
_GAP = re.compile(r"\s+")


def wiki_text(markup: str) -> str:
    """Return the text of wiki markup, without pictures, addresses and mentions. Each block is a paragraph."""
    parts = _VERBATIM.split(markup)
    parts[::2] = map(_unmarked, parts[::2])
    return _GAP.sub(lambda gap: "\n" * min(gap[0].count("\n"), 2) or " ", "\n\n".join(parts)).strip()


def _unmarked(text: str) -> str:
    text = _ESCAPED.sub(lambda escaped: chr(_PRIVATE + ord(escaped[1])), text)
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    text = _TABLE_ROW.sub(lambda row: row[0].replace("|", "\n\n"), text)
    # Bold, italic and underlined may be nested.
    for _ in range(3):
        text = _EFFECT.sub(r"\2", text)
    return text.translate(_UNESCAPED)


def is_document(value: Any) -> bool:
    """Return whether a JSON value is a document in ADF."""
    return isinstance(value, dict) and value.get("type") == "doc" and isinstance(value.get("content"), list)


def document_text(document: dict[str, Any]) -> str:
    """Return the text of a document in ADF, without pictures, addresses and mentions. Each block is a paragraph."""
    return re.sub(r"\n{3,}", "\n\n", _node_text(document)).strip()


def _node_text(node: Any) -> str:
    match node:
        case {"type": "text", "text": str(text)} | {"type": "status", "attrs": {"text": str(text)}}:
            return text
        case {"type": "hardBreak"}:
            return "\n"
        case {"attrs": {"title": str(title)}, "content": list(content)}:
            return f"\n\n{title}\n\n{''.join(map(_node_text, content))}\n\n"
        case {"content": list(content)}:
            return f"\n\n{''.join(map(_node_text, content))}\n\n"
    return ""
