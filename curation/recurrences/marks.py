"""Finding the sentences that bear the marks of a recurring anomaly, as NASA's ReADS lists them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from models.recurrence_choices import Mark


class Marked(NamedTuple):
    """The span of a sentence that bears a mark. `suffices` is whether it counts without a second report."""

    start: int
    end: int
    suffices: bool


def _gap(words: int) -> str:
    """Return a pattern that skips up to that many words."""
    return rf"(?: \S+){{0,{words}}}? "


_TROUBLE = (
    r"(?:events?|occurr?ences?|incidents?|failures?|problems?|issues?|faults?|anomal(?:y|ies)|defects?|malfunctions?"
    r"|discrepanc(?:y|ies)|conditions?|errors?|write-?ups?|leaks?|trips?|alarms?)\b"
)
_BROKE = r"(?:fail|happen|occur|leak|trip|malfunction|br[eo]a?k|stuck|crack|written up)\w*"
_NTH = r"(?:second|third|fourth|fifth|sixth|2nd|3rd|\d{1,2}th)"
_TIMES = r"(?:twice|(?:several|many|multiple|numerous|two|three|four|five|\d{1,2}) (?:times|occasions))"
_OTHER_SYSTEM = r"(?:other|another|unrelated|adjacent|neighbou?ring|multiple|several|different)"
_SYSTEM = r"(?:sub-?)?systems?\b"
_ENGINEER = r"(?:engineer|analyst|specialist|expert|mechanic|technician|inspector|vendor|manufacturer|reviewer)"
_ACCEPTED = r"(?:accept(?:ed|able)|justified|cleared|dispositioned)"
_ANALYSIS = r"(?:analys[ie]s|evaluations?|assessments?|calculations?|engineering judge?ment)"

# Each mark's wordings, after fragments that any of them has: most sentences have none, and are passed over at once.
_WORDINGS = {
    Mark.REPEATED_FAILURE: (
        "recur reoccur re-occur repe chronic persist similar previous prior same again before past time keep history",
        rf"(?:recurr(?:ing|ent)|re-?occurring|repeat(?:ed)?|repetitive|chronic|persistent){_gap(2)}{_TROUBLE}",
        r"(?:recurred|re-?occurred|(?:is|was) a recurrence)\b",
        rf"(?:previous|prior|earlier|past),? (?:similar|such){_gap(1)}(?:{_TROUBLE}|reports?)",
        rf"(?:similar|identical|same){_gap(1)}{_TROUBLE}{_gap(5)}(?:before(?=[.,;]|$)|previously|in the past|earlier)",
        rf"similar {_TROUBLE}{_gap(3)}(?:occurred|happened|reported|documented|experienced)",
        rf"{_BROKE}{_gap(2)}(?:(?<!was )(?<!were )again\b|repeatedly|in the past)",
        rf"{_BROKE}{_gap(2)}{_TIMES} (?:before|previously|this|in the)",
        r"(?:happened|occurred|seen this) (?:\S+ \S+ )?(?:before(?=[.,;]|$)|previously)",
        rf"(?:again|repeatedly|keeps?) {_BROKE}",
        rf"(?:is|was) (?:now )?the {_NTH} (?:time|(?:such|similar) {_TROUBLE})",
        rf"history of{_gap(2)}{_TROUBLE}",
    ),
    Mark.CROSSING_SYSTEMS: (
        "system cascad knock-on",
        rf"(?:affect|propagat|spread|cascad|disabl|impact|damag|migrat)\w*{_gap(3)}{_OTHER_SYSTEM}{_gap(2)}{_SYSTEM}",
        rf"{_OTHER_SYSTEM}{_gap(1)}{_SYSTEM} (?:was|were) (?:also )?(?:affected|disabled|lost|damaged)",
        rf"(?:interactions?|interference) (?:between|with){_gap(7)}{_SYSTEM}",
        r"systems? interactions?|(?:cross-|inter-?)system (?:effects?|dependenc|leak|fail)",
        r"(?:across|crosse[sd]|crossing) (?:\S+ )?system boundar|cascading (?:fail|effect|fault)|knock-on",
    ),
    Mark.UNCONFIRMED_FAILURE: (
        "duplicat reproduc repeat replicat recreat found cause random intermittent unexplained unconfirmed unverified",
        r"(?:could ?n[o']t|can ?n[o']t|unable to|not able to) (?:be )?(?:duplicate|reproduce|replicate|recreate)",
        r"(?:could ?n[o']t|can ?n[o']t) be repeated|not (?:reproducible|repeatable)",
        r"no (?:faults?|trouble) (?:was |were )?found",
        rf"cause{_gap(8)}(?:(?:is|was|remains) (?:unknown|undetermined|indeterminate))",
        rf"cause{_gap(8)}(?:could|can) ?n[o']t be{_gap(1)}(?:determined|identified|found|established|confirmed)",
        rf"no{_gap(2)}cause{_gap(6)}(?:found|identified|determined)|(?:unknown|undetermined) (?:root )?cause",
        rf"(?:random|intermittent|unexplained|unconfirmed|unverified){_gap(2)}(?:fail|fault|anomal|malfunction)",
    ),
    Mark.REPEATED_WAIVERS: (
        "waive exemption concession deferred discretion deviation",
        r"waivers?\b|waived(?! (?:down|off|at|to|me|us|him|her|them)\b)|re-?deferred",
        rf"(?:exemption|concession|deviation permit|discretion){_gap(6)}(?:granted|approved|renewed|extended)",
        rf"(?:granted|approved|renewed|extended){_gap(4)}(?:exemption|concession|deviation permit|discretion)",
    ),
    Mark.ACCEPTED_BY_ANALYSIS: (
        "accept justified cleared disposition as-is use",
        rf"{_ACCEPTED}{_gap(3)}(?:by|based on|on the basis of|through|after){_gap(2)}{_ANALYSIS}",
        rf"{_ANALYSIS}{_gap(6)}(?:conclud|determin|show|found|demonstrat)\w*{_gap(10)}acceptable",
        r"(?:use|accept(?:ed)?|fly)[- ]as[- ]is\b",
    ),
    Mark.DISAGREEMENT: (
        "agree dissent opinion view disput overrul",
        rf"{_ENGINEER}\w*{_gap(5)}(?:disagree|did not agree|could not agree|dissent|disputed|overruled)",
        rf"(?:disagree\w*|did not agree) (?:with|among|between|within){_gap(2)}{_ENGINEER}",
        r"(?:dissenting|differing|conflicting|alternative|minority|divided) (?:\S+ )?(?:opinion|view)",
        r"differences? of opinion|opinions (?:differ|were divided)",
    ),
}
_PATTERNS = {
    mark: (fragments.split(), re.compile(rf"\b(?:{'|'.join(wordings)})"))
    for mark, (fragments, *wordings) in _WORDINGS.items()
}
# One waiver, or one acceptance, is routine.
_ONLY_IF_REPEATED = {Mark.REPEATED_WAIVERS, Mark.ACCEPTED_BY_ANALYSIS}
_REPEATED = re.compile(rf"\b(?:again|repeated\w*|another|renewed|re-?deferred|as before|{_NTH}|{_TIMES}|each time)\b")
_DENIAL = re.compile(r"\b(?:no|not|never|none|nor|without|any|if|whether|prevent\w*|preclud\w*|avoid\w*)\b|n't\b")
_SEARCH = re.compile(r"\b(?:review|search)(?:ed)? (?:of|for|the)\b")
_DENIED_AFTER = re.compile(r":? ?none\b|(?: \S+){0,3}? (?:not|never)\b")
_CLAUSE = re.compile(r"[;:]|\b(?:but|however|although|because)\b|, and\b")


def find_marks(text: str, sentences: Iterable[tuple[int, int]]) -> dict[Mark, Marked]:
    """Return each mark that a text bears, with the first sentence that suffices by itself, or else the first."""
    found: dict[Mark, Marked] = {}
    lowered = text.lower()
    possible = [mark for mark in _PATTERNS if _has_fragment(lowered, mark)]
    for start, end in sentences:
        sentence = _plain(text[start:end])
        for mark in possible:
            if not (mark in found and found[mark].suffices) and _bears(sentence, mark):
                suffices = mark not in _ONLY_IF_REPEATED or bool(_REPEATED.search(sentence))
                if suffices or mark not in found:
                    found[mark] = Marked(start, end, suffices)
    return found


def says_it_happened_before(sentence: str) -> bool:
    return _bears(_plain(sentence), Mark.REPEATED_FAILURE)


def _plain(sentence: str) -> str:
    return " ".join(sentence.lower().replace("’", "'").split())


def _has_fragment(text: str, mark: Mark) -> bool:
    return any(map(text.__contains__, _PATTERNS[mark][0]))


def _bears(sentence: str, mark: Mark) -> bool:
    if not _has_fragment(sentence, mark):
        return False
    return any(not _is_denied(found, mark) for found in _PATTERNS[mark][1].finditer(sentence))


def _is_denied(found: re.Match[str], mark: Mark) -> bool:
    """Tell whether a match is negated in its sentence.

    Most sentences about earlier events say that there were none, or only that someone looked for them.
    """
    before, after = _CLAUSE.split(found.string[: found.start()])[-1], found.string[found.end() :]
    if mark is Mark.UNCONFIRMED_FAILURE:
        return bool(_DENIAL.search(" ".join(before.split()[-2:])))
    if mark is Mark.DISAGREEMENT:
        return bool(_DENIAL.search(before))
    return bool(_DENIAL.search(before + found[0]) or _SEARCH.search(before) or _DENIED_AFTER.match(after))
