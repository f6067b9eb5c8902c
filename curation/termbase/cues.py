"""What a sentence says of a term: that it defines it, gives another name or a kind for it, or shows its use well.

The patterns are English, and are not tried on another language.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from curation.text.languages import ENGLISH
from curation.text.sentences import sentence_spans

_REACH = 400
# In words, of a sentence that is good to quote.
_SHORTEST, _LONGEST = 10, 28
_ARTICLE = r"(?:(?:an?|the) )?"
_ASIDE = r"[\"”’']?(?: ?[(\[][^()\[\]]{1,60}[)\]]|[)\]])?"
_NAMED = r"(?:(?:also|often|commonly|sometimes|formerly) )?(?:called|known as|referred to as|termed)"
_PHRASE = r"[\"“‘']?([\w-]+(?: [\w-]+){0,5})"
_SUBJECT = rf"{_ASIDE}(?: system)?"
_MEANS = r"(?:(?:is|are|can be|may be) (?:\w+ly )?defined as|refers? to|means|denotes?)"
_SERVES = r"(?:consists? of|(?:is|are) (?:used|designed|composed|made up) (?:to|for|of))"
_DOES = "provides|supplies|serves|includes|contains|comprises|maintains|controls|monitors|measures|protects|removes"


def _cue(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.IGNORECASE)


# A term in brackets stands in for the long form before it.
_TERM_OPENS = r"(?:the term |(?:an?|the|this|these|each) )?[\"“‘']?(?:[\w -]{1,60} [(\[])?$"
_OPENS = _cue(rf"(?:^|[,;:] |\b(?:that|where|as|because|since) )[\"“]?{_TERM_OPENS}")
_ANYWHERE = _cue("")
# Each pattern's name, and what must stand before the term and after it. The surest come first.
_DEFINING = [
    (
        "means",
        _OPENS,
        _cue(rf"{_ASIDE},? {_MEANS} "),
    ),
    ("is a", _OPENS, _cue(rf"{_SUBJECT} (?:is an?|are (?:\w+ )?\w+s (?:that|which|used)) ")),
    ("is a", _OPENS, _cue(rf"{_SUBJECT} is the (?:\w+ )?\w+ (?:of|that|which|at|by|between|where|used|for) ")),
    ("is a", _cue(rf"\b(?:is|are) {_NAMED} {_ARTICLE}[\"“‘']?$"), _cue(rf"{_ASIDE}(?:[.,;]|$)")),
    ("purpose", _cue(rf"\b(?:purpose|function|role) of {_TERM_OPENS}"), _cue(rf"{_SUBJECT} is to ")),
    (
        "purpose",
        _OPENS,
        _cue(rf"{_SUBJECT} {_SERVES} "),
    ),
    ("aside", _ANYWHERE, _cue(rf"{_SUBJECT}, (?:which is an?|which is used|which (?:{_DOES})|i\.e\.,?|that is,) ")),
    ("does", _OPENS, _cue(rf"{_SUBJECT} (?:{_DOES}) ")),
]
_WHOLE = re.compile(r"(?:[\"“„¿¡]|« ?)?[A-ZÀ-Þ].*[.!?](?:[\"”“]| ?»)?")
_PAST = _cue(r"\b(?:was|were|had|did|will|ha(?:s|ve) been)\b")
_NAME_AFTER = _cue(rf"{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}{_PHRASE}")
_NAME_BEFORE = _cue(rf"{_PHRASE}{_ASIDE}(?:, | \()(?:{_NAMED}|a\.?k\.?a\.?) {_ARTICLE}[\"“‘']?$")
_KIND_AFTER = _cue(rf"{_ASIDE},? (?:(?:and|or) other|(?:is|are) an?(?: (?:kind|type|form) of)?) {_PHRASE}")
_KIND_BEFORE = _cue(rf"{_PHRASE},? \(?(?:such as|e\.g\.,?) {_ARTICLE}$")


class Sentence(NamedTuple):
    """A sentence, split around one use of a term."""

    before: str
    term: str
    after: str

    def __str__(self) -> str:
        text = "".join(self).strip()
        # A quotation of several sentences leaves one of its marks behind.
        if text.count('"') % 2:
            return text[1:] if text.startswith('"') else text.removesuffix('"')
        return text


def sentence_at(text: str, start: int, end: int, language: str) -> Sentence | None:
    """Return the sentence around a span of the text, or None if it runs on for more than `_REACH` characters."""
    first, last = max(start - _REACH, 0), end + _REACH
    for opens, closes in sentence_spans(text[first:last], language):
        opens, closes = first + opens, first + closes  # noqa: PLW2901
        if opens <= start and end <= closes and (opens > first + 1 or not first) and closes < last - 1:
            return Sentence(
                *(re.sub(r"\s+", " ", part) for part in (text[opens:start], text[start:end], text[end:closes]))
            )
    return None


def defining_cue(sentence: Sentence, language: str) -> str | None:
    """Return the name of the first defining pattern that the sentence fits, or None."""
    fitting = (cue for cue, left, right in _DEFINING if right.match(sentence.after) and left.search(sentence.before))
    return next(fitting, None) if language == ENGLISH else None


@lru_cache(maxsize=2**13)
def flaws(sentence: Sentence, language: str) -> dict[str, float]:
    """Return what makes a sentence a poor one to quote, after GDEX (Kilgarriff and others, 2008), each from 0 to 1."""
    text = str(sentence)
    words = text.split()
    return {
        "length": min(max(_SHORTEST - len(words), (len(words) - _LONGEST) / 4, 0) / 4, 1),
        "figures": min(sum(any(map(str.isdigit, word)) for word in words) / 2, 1),
        "capitals": min(2 * sum(word.isupper() for word in words) / len(words), 1),
        "fragment": float(not _WHOLE.fullmatch(text)),
        "past": float(language == ENGLISH and bool(_PAST.search(text))),
    }


def other_names(sentence: Sentence, language: str) -> list[list[str]]:
    """Return the phrases that the sentence may give as another name for the term, a list for each cue."""
    return list(_phrases(sentence, _NAME_BEFORE, _NAME_AFTER)) if language == ENGLISH else []


def kinds(sentence: Sentence, language: str) -> list[list[str]]:
    """Return the phrases that the sentence may give as a hypernym of the term, a list for each cue (Hearst, 1992)."""
    return list(_phrases(sentence, _KIND_BEFORE, _KIND_AFTER)) if language == ENGLISH else []


def _phrases(sentence: Sentence, before: re.Pattern[str], after: re.Pattern[str]) -> Iterator[list[str]]:
    """Yield, for each cue that matches, the phrases that it may point to, longest first.

    A pattern cannot tell where a phrase ends, so the caller looks them up among known terms.
    """
    if found := before.search(sentence.before):
        words = found[1].split()
        yield [" ".join(words[start:]) for start in range(len(words))]
    if found := after.match(sentence.after):
        words = found[1].split()
        # What "is a result of" something is no kind of result.
        yield [" ".join(words[:end]) for end in range(len(words), 0, -1) if words[end : end + 1] != ["of"]]
