"""Finding wording by a wildcard pattern, and the stretches of a report that its analysis passes over."""

import re
from collections.abc import Iterable, Iterator

from curation.errors import InputError

type Span = tuple[int, int]

# Where one, two and three stars stop: at the end of the line, of the paragraph, and of the text.
_STOPS = {"*": re.compile(r"\n|\Z"), "**": re.compile(r"\n\s*\n|\Z"), "***": re.compile(r"\Z")}
_PART = re.compile(r"[^\W_]+")
_JOINTS = frozenset("-\u2010\u2011\u2013/._ ")
_CODE = re.compile(r"\D*\d.*|[A-Z]+(?:-[A-Z]+)+")
# A shorter tag, such as "2" or "A1", is as often something else.
_SHORTEST_TAG = 3


class Pattern:
    """Whole words, in any case and spacing. `*` is any text in a line, `**` in a paragraph, and `***` any at all.

    It is no regular expression, so that no user's pattern can take exponential time.
    """

    def __init__(self, written: str) -> None:
        parts = re.split(r"(\*+)", written.strip())
        if not any(part.strip() for part in parts[::2]):
            raise InputError(f"The pattern {written!r} has no wording, so it would match every report.")
        stops, literals = [_STOPS[stars[:3]] for stars in parts[1::2]], parts[::2]
        self._before = None if literals[0] else stops.pop(0)
        self._after = None if literals[-1] else stops.pop()
        pieces = [_piece(one, at > 0, at < len(literals) - 1) for at, one in enumerate(literals) if one]
        self._first, self._rest = pieces[0], list(zip(stops, pieces[1:], strict=True))

    def spans(self, text: str) -> Iterator[Span]:
        """Yield the start and end of each match, from left to right."""
        at = 0
        while first := self._first.search(text, at):
            start, done, at = first.start(), at, first.end()
            for stop, piece in self._rest:
                limit = _next(stop, text, at)
                if not (found := piece.search(text, at, limit)):
                    at = limit
                    break
                at = found.end()
            else:
                if self._before:
                    stops = self._before.finditer(text, done, start)
                    start = max((one.end() for one in stops if one[0]), default=done)
                yield start, (at := _next(self._after, text, at) if self._after else at)

    def is_in(self, text: str) -> bool:
        return any(self.spans(text))


def _piece(literal: str, follows_star: bool, precedes_star: bool) -> re.Pattern[str]:
    """Compile the wording between stars. It starts and ends with a word, except where it touches a star."""
    start = r"(?<!\w)" * (literal.lstrip()[:1].isalnum() and (literal[0].isspace() or not follows_star))
    end = r"(?!\w)" * (literal.rstrip()[-1:].isalnum() and (literal[-1].isspace() or not precedes_star))
    return re.compile(start + r"\s+".join(map(re.escape, literal.split())) + end, re.IGNORECASE)


def _next(stop: re.Pattern[str], text: str, at: int) -> int:
    return next(stop.finditer(text, at)).start()


def is_code(name: str) -> bool:
    """Tell whether an asset's name is a code, such as "P-101A" or "G-ABCD", and not just words."""
    return bool(_CODE.fullmatch(name))


def tag_key(tag: str) -> str:
    """Return what the spellings of an asset's tag share, such as "p101a" for "P-101A" and "p 101 a"."""
    return "".join(_PART.findall(tag.casefold()))


class Ignored:
    """The passages that match any of some patterns, and the mentions of some assets' tags.

    Only a code is a tag. An asset that is called "feed pump" leaves those words alone.
    """

    def __init__(self, patterns: Iterable[str] = (), assets: Iterable[str] = ()) -> None:
        self._patterns = [Pattern(pattern) for pattern in patterns]
        self._tags = {key for one in assets if is_code(one) and len(key := tag_key(one)) >= _SHORTEST_TAG}
        self._beginnings = {key[:size] for key in self._tags for size in range(1, len(key) + 1)}

    def without_passages(self, text: str) -> str:
        """Return the text with line breaks in place of the ignored passages, so that no offset moves."""
        return _blanked(text, sorted(span for pattern in self._patterns for span in pattern.spans(text)), "\n")

    def without_tags(self, text: str) -> str:
        """Return the text with spaces in place of the tags."""
        return _blanked(text, self.tags_in(text), " ")

    def tags_in(self, text: str) -> list[Span]:
        """Return where the text names an asset by its tag, however it is punctuated."""
        parts, spans = list(_PART.finditer(text)) if self._tags else [], []
        for at, first in enumerate(parts):
            key, end = "", first.start()
            for part in (parts[following] for following in range(at, len(parts))):
                is_joined = not key or text[end : part.start()] in _JOINTS
                if not is_joined or (key := key + part[0].casefold()) not in self._beginnings:
                    break
                end = part.end()
                if key in self._tags:
                    spans.append((first.start(), end))
        return spans


def _blanked(text: str, spans: list[Span], blank: str) -> str:
    """Overwrite the spans, which are in order of their starts. A text that would be all blank gets a full stop."""
    kept, done = [], 0
    for start, end in spans:
        if end > done:
            kept += [text[done:start], blank * (end - max(start, done))]
            done = end
    left = "".join(kept) + text[done:]
    return f".{left[1:]}" if spans and left.isspace() else left
