"""Why a candidate scored as it did, in words."""

from collections.abc import Mapping
from enum import Enum

_MOST_REASONS = 4
# In log odds.
_WORTH_SAYING = 0.15


class Aspect(Enum):
    """What is said when it speaks for a candidate, and when against."""

    FREQUENCY = "how often it is used", "how often it is used"
    RARITY = "its words' use here, beside their use elsewhere", "its words' use here, beside their use elsewhere"
    BOUNDS = "it holds together as a phrase", "it seems a piece of a longer phrase, or a loose one"
    SUBJECT = "its bearing on the batch's subject", "its bearing on the batch's subject"
    DEFINITION = "a report defines it or its abbreviation", "what was decided on abbreviations"
    PRECEDENTS = "its words are in accepted terms", "its words are in rejected candidates"
    MEANING = "it is like accepted terms in meaning", "it is like rejected candidates in meaning"
    CONTEXT = "the words around it", "the words around it"
    PATTERN = "its parts of speech and length", "its parts of speech and length"
    SPELLING = "its spelling", "its spelling, or a number, code or date in it"


def reasons(parts: Mapping[Aspect, float]) -> list[str]:
    """The weightiest parts of the log odds, each with its size."""
    weightiest = sorted(parts.items(), key=lambda part: -abs(part[1]))[:_MOST_REASONS]
    return [f"{part:+.1f} {aspect.value[part < 0]}" for aspect, part in weightiest if abs(part) >= _WORTH_SAYING]
