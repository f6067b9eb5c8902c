"""What a sentence says of a term in it: a definition, another name, or a kind that it belongs to (Hearst, 1992)."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from curation.text.sentences import sentence_spans

_REACH = 400
_ARTICLE = r"(?:(?:an?|the) )?"
_ASIDE = r"[\"”’']?(?: ?\([^()]{1,40}\))?"
_NAMED = r"(?:(?:also|often|commonly|sometimes|formerly) )?(?:called|known as|referred to as|termed)"
_PHRASE = r"[\"“‘']?([\w-]+(?: [\w-]+){0,5})"


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


_OPENS = _cue(rf"(?:^|[,;:] |\b(?:that|where) )(?:the term |{_ARTICLE})[\"“‘']?$")
_ANYWHERE = _cue("")
# What must stand before the term and after it. The surest come first.
_DEFINING = [
    (_OPENS, _cue(rf"{_ASIDE},? (?:(?:is|are|can be|may be) (?:\w+ly )?defined as|refers? to|means|denotes?) ")),
    (_OPENS, _cue(rf"{_ASIDE} (?:is an?|are (?:\w+ )?\w+s (?:that|which|used)) ")),
    (_cue(rf"\b(?:is|are) {_NAMED} {_ARTICLE}[\"“‘']?$"), _cue(rf"{_ASIDE}(?:[.,;]|$)")),
    (
        _OPENS,
        _cue(rf"{_ASIDE} (?:is the \w+ (?:of|that|which|at|by|between)|consists? of|(?:is|are) (?:used|designed) to) "),
    ),
    (_ANYWHERE, _cue(rf"{_ASIDE}, (?:which is an?|i\.e\.,?|that is,) ")),
]
_NAME_AFTER = _cue(rf"{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}{_PHRASE}")
_NAME_BEFORE = _cue(rf"{_PHRASE}{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}[\"“‘']?$")
_KIND_AFTER = _cue(rf"{_ASIDE},? (?:(?:and|or) other|(?:is|are) an?(?: (?:kind|type|form) of)?) {_PHRASE}")
_KIND_BEFORE = _cue(rf"{_PHRASE},? \(?(?:such as|e\.g\.,?) {_ARTICLE}$")


class Sentence(NamedTuple):
    before: str
    term: str
    after: str

    def __str__(self) -> str:
        return "".join(self).strip()


def sentence_at(text: str, start: int, end: int) -> Sentence | None:
    """None where it runs on out of reach."""
    first, last = max(start - _REACH, 0), end + _REACH
    for opens, closes in sentence_spans(text[first:last]):
        opens, closes = first + opens, first + closes  # noqa: PLW2901
        if opens <= start and end <= closes and (opens > first + 1 or not first) and closes < last - 1:
            return Sentence(
                *(re.sub(r"\s+", " ", part) for part in (text[opens:start], text[start:end], text[end:closes]))
            )
    return None


def defining_rank(sentence: Sentence) -> int | None:
    """0 for the surest sign of a definition, and None for no sign."""
    fitting = (
        n for n, (left, right) in enumerate(_DEFINING) if right.match(sentence.after) and left.search(sentence.before)
    )
    return next(fitting, None)


def other_names(sentence: Sentence) -> list[list[str]]:
    return list(_phrases(sentence, _NAME_BEFORE, _NAME_AFTER))


def kinds(sentence: Sentence) -> list[list[str]]:
    return list(_phrases(sentence, _KIND_BEFORE, _KIND_AFTER))


def _phrases(sentence: Sentence, before: re.Pattern[str], after: re.Pattern[str]) -> Iterator[list[str]]:
    """For each cue, the phrases that it may point to, longest first. Where one ends is left to a list of terms."""
    if found := before.search(sentence.before):
        words = found[1].split()
        yield [" ".join(words[start:]) for start in range(len(words))]
    if found := after.match(sentence.after):
        words = found[1].split()
        # What "is a result of" something is no kind of result.
        yield [" ".join(words[:end]) for end in range(len(words), 0, -1) if words[end : end + 1] != ["of"]]
