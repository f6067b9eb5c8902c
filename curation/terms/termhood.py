"""The statistical ranking of terms, which needs no decisions, and the wording of the reasons for a score."""

import calendar
import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache

import numpy as np

from curation.terms.candidates import Occurrences
from curation.terms.statistics import Statistics, columns_of
from curation.text.passages import Floats

# After Justeson and Katz (1995): adjectives and nouns, ending in a noun, with at most one preposition.
_NOUN_PHRASE = re.compile(r"(?:(?:JJ|NN|VBN|VBG|XX) )*NN")
_WITH_PREPOSITION = re.compile(rf"{_NOUN_PHRASE.pattern} IN {_NOUN_PHRASE.pattern}")
_DATE_WORDS = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name}
_MOST_FOR_FREQUENCY = 4
_ODDS_OF_A_PLAIN_CANDIDATE = -2.5
_MOST_REASONS = 4
# In log odds.
_WORTH_SAYING = 0.15


def termhood(found: Occurrences, statistics: Statistics) -> Floats:
    """Return each candidate's rough log odds of being a term.

    They are highest for a recurring noun phrase that stands alone and is far commoner here than elsewhere.
    """
    odds = np.sum(list(evidence(found, statistics).values()), axis=0)
    return np.asarray(odds + _ODDS_OF_A_PLAIN_CANDIDATE, np.float32)


def evidence(found: Occurrences, statistics: Statistics) -> dict[Aspect, Floats]:
    """Return each aspect's contribution to the log odds, which is about 0 for an ordinary candidate."""
    corpus, spans, of = found.corpus, found.spans, columns_of(statistics)
    patterns, pattern_at = found.patterns
    shapes = [1 if _NOUN_PHRASE.fullmatch(p) else 0.5 if _WITH_PREPOSITION.fullmatch(p) else 0 for p in patterns]
    odd = corpus.by_position([_is_odd(form) for form in corpus.forms]) & ~corpus.has_tag({"IN"})
    length = np.maximum(found.mean(spans.sizes) - 2, 0)
    return {
        # C-value's count outside longer terms (Frantzi, Ananiadou and Mima, 2000). It levels off, or else
        # a large batch's everyday words would lead.
        Aspect.FREQUENCY: _MOST_FOR_FREQUENCY
        * np.tanh((of["standalone"] + of["reports"] / 2 - 1) / _MOST_FOR_FREQUENCY),
        # Weirdness (Ahmad, Gillam and Tostevin, 1999).
        Aspect.RARITY: of["word_rate"] - of["common"] - 1.5,
        Aspect.SUBJECT: (of["subject"] + of["company"]) / 2,
        Aspect.DEFINITION: 2 * of["defined"],
        Aspect.PATTERN: 4 * (found.mean(np.array(shapes)[pattern_at]) - 1) - length * (1 - of["defined"]) / 2,
        Aspect.SPELLING: -4 * found.mean(spans.total(odd) > 0),
    }


@lru_cache(maxsize=2**17)
def _is_odd(form: str) -> bool:
    """Return whether the word is very short, a number, a code or a date. Those name a thing, not a kind of thing."""
    return len(form) < len("oil") - form.isupper() or not form.replace("-", "").isalpha() or form in _DATE_WORDS


class Aspect(Enum):
    """A group of features, with its wording when it counts for a candidate and when it counts against."""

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
    """Return the largest contributions to the log odds in words, each with its size."""
    weightiest = sorted(parts.items(), key=lambda part: -abs(part[1]))[:_MOST_REASONS]
    return [f"{part:+.1f} {aspect.value[part < 0]}" for aspect, part in weightiest if abs(part) >= _WORTH_SAYING]
