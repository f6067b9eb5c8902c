"""The statistical ranking of terms, which needs no decisions, and the wording of the reasons for a score."""

import re
from collections.abc import Mapping
from enum import Enum
from functools import lru_cache

import numpy as np

from curation.terms.candidates import Occurrences
from curation.terms.statistics import Statistics, columns_of
from curation.text.glossing import date_words
from curation.text.languages import ENGLISH, language_of
from curation.text.passages import Floats

# After Justeson and Katz (1995): adjectives and nouns, ending in a noun, with at most one preposition.
_MODIFIER = "(?:JJ|NN|VBN|VBG|XX|PU)"
_HEAD_LAST, _HEAD_FIRST = f"(?:{_MODIFIER} )*NN", f"NN(?: {_MODIFIER})*"
# How well each pattern suits a term, by whether the head comes first. Romance terms need a preposition where others
# make a compound (Daille, 1994): pompe à chaleur.
_SHAPES = {
    False: {_HEAD_LAST: 1, f"{_HEAD_LAST} IN {_HEAD_LAST}": 0.5},
    True: {
        _HEAD_FIRST: 1,
        f"{_HEAD_FIRST} IN {_HEAD_FIRST}": 0.8,
        f"{_HEAD_FIRST} IN DT {_HEAD_FIRST}": 0.5,
        "IN .*": -0.5,
    },
}
_ROMAN = re.compile(r"(?i)x{0,3}(?:ix|iv|v?i{0,3})")
_COMPARING = {"JJR", "JJS"}
_MOST_FOR_FREQUENCY, _MOST_FOR_REPEATS = 4, 1.5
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
    shapes = np.array([[_shape(pattern, head_first) for pattern in patterns] for head_first in (False, True)])
    shape = shapes[corpus.head_first[found.spans.starts].astype(int), pattern_at]
    odd = corpus.by_position(corpus.by_form(_is_odd)) & ~corpus.has_tag({"IN"})
    length, undefined = np.maximum(found.mean(found.sizes) - 2, 0), 1 - of["defined"]
    # Earlier batches' occurrences are taken to have stood alone as often as this one's.
    standalone = np.log1p(np.expm1(of["standalone"]) * (1 + np.expm1(of["earlier"]) / np.exp(of["count"])))
    # A Romance phrase has everyday words where a compound has one rare word, so its repeats must speak for it.
    is_phrase = found.mean(corpus.head_first[found.spans.starts] & (found.sizes > 1))
    repeats = is_phrase * np.minimum(np.log(np.exp(of["count"]) + np.expm1(of["earlier"])), _MOST_FOR_REPEATS)
    # Where compounds are made freely, any new one is rare: rarity counts half, and likeness to the best terms more.
    compounding = corpus.by_position([language_of(code).compounds for code in corpus.languages])
    compounds = found.mean(compounding[found.spans.starts])
    return {
        # C-value's count outside longer terms (Frantzi, Ananiadou and Mima, 2000). It levels off, or else
        # a large batch's everyday words would lead.
        Aspect.FREQUENCY: _MOST_FOR_FREQUENCY * np.tanh((standalone - 1) / _MOST_FOR_FREQUENCY),
        # Weirdness (Ahmad, Gillam and Tostevin, 1999), of the most ordinary word.
        Aspect.RARITY: (of["word_rate"] - of["common"] - of["weakest"] - 1.5) * (1 - compounds / 2),
        Aspect.BOUNDS: of["cohesion"] + repeats - 2 * of["relational"],
        Aspect.SUBJECT: of["subject"] / 4 + 1.5 * of["company"] + compounds * (of["company"] - 1),
        Aspect.DEFINITION: 2 * of["defined"],
        Aspect.PATTERN: 3 * (found.mean(shape) - 1 - found.highest(corpus.has_tag(_COMPARING))) - length * undefined,
        # An acronym or a name is rare in general language whether it is a term or not, so its weirdness flatters it.
        Aspect.SPELLING: -4 * found.highest(odd) - 2 * of["acronym"] - of["name"] * undefined,
        Aspect.CONTEXT: -6 * (_ramp(of["numbered"], 0.4, 0.8) + _ramp(of["heading"], 0.4, 0.8))
        - 4 * _ramp(of["foreign"], 0.1, 0.4),
    }


@lru_cache(maxsize=2**16)
def _shape(pattern: str, head_first: bool) -> float:
    return next((worth for shape, worth in _SHAPES[head_first].items() if re.fullmatch(shape, pattern)), 0)


def _ramp(shares: Floats, usual: float, certain: float) -> Floats:
    """Return 0 for a share that is `usual` for a term, rising to 1 where it is `certain` to be something else."""
    return np.clip((shares - usual) / (certain - usual), 0, 1)


@lru_cache(maxsize=2**17)
def _is_odd(form: str, language: str) -> bool:
    """Return whether the word is very short, a number, a code or a date. Those name a thing, not a kind of thing."""
    is_short, is_number = len(form) < len("oil") - form.isupper(), _ROMAN.fullmatch(form) is not None
    letters = form.replace("-", "") if language == ENGLISH else form.removesuffix("'s").replace("-", "")
    return is_short or is_number or not letters.isalpha() or form in date_words(language)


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
