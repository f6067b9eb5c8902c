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
_NOUN_PHRASE = re.compile(r"(?:(?:JJ|NN|VBN|VBG|XX|PU) )*NN")
_WITH_PREPOSITION = re.compile(rf"{_NOUN_PHRASE.pattern} IN {_NOUN_PHRASE.pattern}")
_DATE_WORDS = {*calendar.month_name, *calendar.month_abbr, *calendar.day_name}
_ROMAN = re.compile(r"(?i)x{0,3}(?:ix|iv|v?i{0,3})")
_COMPARING = {"JJR", "JJS"}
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
    corpus, of = found.corpus, columns_of(statistics)
    patterns, pattern_at = found.patterns
    shapes = [1 if _NOUN_PHRASE.fullmatch(p) else 0.5 if _WITH_PREPOSITION.fullmatch(p) else 0 for p in patterns]
    odd = corpus.by_position([_is_odd(form) for form in corpus.forms]) & ~corpus.has_tag({"IN"})
    length, undefined = np.maximum(found.mean(found.sizes) - 2, 0), 1 - of["defined"]
    # Earlier batches' occurrences are taken to have stood alone as often as this one's.
    standalone = np.log1p(np.expm1(of["standalone"]) * (1 + np.expm1(of["earlier"]) / np.exp(of["count"])))
    return {
        # C-value's count outside longer terms (Frantzi, Ananiadou and Mima, 2000). It levels off, or else
        # a large batch's everyday words would lead.
        Aspect.FREQUENCY: _MOST_FOR_FREQUENCY * np.tanh((standalone - 1) / _MOST_FOR_FREQUENCY),
        # Weirdness (Ahmad, Gillam and Tostevin, 1999), of the most ordinary word.
        Aspect.RARITY: of["word_rate"] - of["common"] - of["weakest"] - 1.5,
        Aspect.BOUNDS: of["cohesion"] - 2 * of["relational"],
        Aspect.SUBJECT: of["subject"] / 4 + 1.5 * of["company"],
        Aspect.DEFINITION: 2 * of["defined"],
        Aspect.PATTERN: 3 * (found.mean(np.array(shapes)[pattern_at]) - 1 - found.highest(corpus.has_tag(_COMPARING)))
        - length * undefined,
        # An acronym or a name is rare in general language whether it is a term or not, so its weirdness flatters it.
        Aspect.SPELLING: -4 * found.highest(odd) - 2 * of["acronym"] - of["name"] * undefined,
        Aspect.CONTEXT: -6 * (_ramp(of["numbered"], 0.4, 0.8) + _ramp(of["heading"], 0.4, 0.8))
        - 4 * _ramp(of["foreign"], 0.1, 0.4),
    }


def _ramp(shares: Floats, usual: float, certain: float) -> Floats:
    """Return 0 for a share that is `usual` for a term, rising to 1 where it is `certain` to be something else."""
    return np.clip((shares - usual) / (certain - usual), 0, 1)


@lru_cache(maxsize=2**17)
def _is_odd(form: str) -> bool:
    """Return whether the word is very short, a number, a code or a date. Those name a thing, not a kind of thing."""
    is_short, is_number = len(form) < len("oil") - form.isupper(), _ROMAN.fullmatch(form) is not None
    return is_short or is_number or not form.replace("-", "").isalpha() or form in _DATE_WORDS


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
    SPELLING = "its spelling", "its spelling, or a number, code, date or name in it"


def reasons(parts: Mapping[Aspect, float]) -> list[str]:
    """Return the largest contributions to the log odds in words, each with its size."""
    weightiest = sorted(parts.items(), key=lambda part: -abs(part[1]))[:_MOST_REASONS]
    return [f"{part:+.1f} {aspect.value[part < 0]}" for aspect, part in weightiest if abs(part) >= _WORTH_SAYING]
