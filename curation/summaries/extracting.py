"""Extractive summaries: choosing sentences that are near a text's meaning and unlike each other."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from math import ceil
from typing import Self

import numpy as np
from numpy.typing import NDArray

from curation.text.directions import unit
from curation.text.encoding import load_encoder
from curation.text.languages import ENGLISH
from curation.text.passages import Floats
from curation.text.sentences import sentences

# The most sentences in a report's summary.
_SENTENCES = 3
_REPETITION = 0.3
# The bonus for coming early in the text, since writers put what matters first.
_OPENING = 0.1
_BOILERPLATE = 0.5
_FEWEST_WORDS = 5
_ENDED = re.compile(r"""[.!?]["'”»)\]\s]*$""")
# Landing gear and control rods are retracted and withdrawn too, so the sentence must say so of a report.
_REPORT = (
    r"(?:reports?|notifications?|(?<!in the )events?|notice|finding|ticket|(?:work|this) order|this entry"
    r"|(?-i:[A-Z]{2,4}) ?#? ?\d[\d/-]{3,})"
)
# An abbreviation alone may be equipment too, but not in "this LER" or "the LER is being retracted".
_THIS_REPORT = rf"(?:{_REPORT}|this (?-i:[A-Z]{{2,5}}))"
_TAKEN_BACK = r"(?:retracted|withdrawn|rescinded)"
_RETRACTION = re.compile(
    rf"(?i)\b{_THIS_REPORT}\b(?:(?!,? (?:when|while|after|and|that|which) |, (?:the|an?) )[^;]){{0,120}}?"
    rf" (?:is|are|was|were|(?:has|have) been|hereby) (?:(?!not )\w+ ){{0,2}}{_TAKEN_BACK}\b"
    rf"|\b(?:retract(?:s|ed|ing|ion of)?|withdr(?:aws?|ew|awing|awal of)|rescind\w*) (?:\S+ ){{0,5}}?{_REPORT}\b"
    rf"|\bcancel(?:s|l?ing)? (?:this (?:report|notification)|(?-i:[A-Z]{{2,4}}) \d[\d/-]{{3,}})"
    rf"|\b(?-i:[A-Z]{{2,5}})s? (?:is|are) (?:being|hereby) retracted\b"
    rf"|^\W*(?:{_REPORT} )?(?:retraction|{_TAKEN_BACK})(?: ?[-:*]| (?:from|on|at|by) |\W*$)"
)


@dataclass(frozen=True, slots=True)
class Sentences:
    """A text's sentences in order, with their unit vectors. There is at least one."""

    texts: list[str]
    vectors: Floats

    @classmethod
    def of(cls, text: str, encoder: str, language: str = ENGLISH) -> Self:
        """Split a text into its distinct sentences, and encode them."""
        texts = list(dict.fromkeys(sentences(text, language))) or [" ".join(text.split())]
        return cls(texts, load_encoder(encoder).vectors(texts))

    @property
    def prose(self) -> NDArray[np.bool_]:
        """Tell which are sentences, and not headings or lines of a form. In a text with none, all count."""
        found = np.array([_is_prose(text) for text in self.texts])
        return found if found.any() else ~found

    @property
    def centre(self) -> Floats:
        """Return the unit mean of the prose's vectors, weighted by length."""
        return unit((np.array([len(text) for text in self.texts], np.float32) * self.prose) @ self.vectors)

    @property
    def lead(self) -> Floats:
        """Return a centre in which the nth sentence counts 1/n. Reports open on the event, and end in small print."""
        prose, lengths = self.prose, np.array([len(text) for text in self.texts], np.float32)
        return unit((lengths[prose] / np.arange(1, prose.sum() + 1, dtype=np.float32)) @ self.vectors[prose])

    def worth(self, aim: Floats) -> Floats:
        """Score each sentence by its cosine with `aim` and how early it comes. What is not prose comes last."""
        prose = self.prose
        worth: Floats = self.vectors @ aim + _OPENING * (1 - (prose.cumsum() - prose) / prose.sum()) - ~prose
        return worth

    def best_first(self, aim: Floats) -> Iterator[int]:
        """Yield the sentences' indices in order of maximal marginal relevance to `aim`."""
        worth, repeats = self.worth(aim), np.zeros(len(self.texts))
        for _ in self.texts:
            yield (best := int(np.argmax(worth - _REPETITION * repeats)))
            worth[best], repeats = -np.inf, np.maximum(repeats, self.vectors @ self.vectors[best])

    def joined(self, chosen: Sequence[int]) -> str:
        """Join the chosen sentences in the text's order."""
        return " ".join(self.texts[at] for at in sorted(chosen))


def _is_prose(text: str) -> bool:
    """Tell whether a line is a sentence. One without a full stop must be mostly words in lower case, as in a log."""
    words = text.split()
    if len(words) < _FEWEST_WORDS or text.endswith(":"):
        return False
    return bool(_ENDED.search(text)) or 2 * sum(word.isalpha() and word.islower() for word in words) > len(words)


def summary_of(text: Sentences) -> str:
    """Return a summary of a third of the sentences, up to `_SENTENCES`, in the text's order.

    A retraction is added to those, since it overturns whatever they say.
    """
    chosen = set(islice(text.best_first(text.lead), min(ceil(text.prose.sum() / 3), _SENTENCES)))
    if retraction := retraction_in(text.texts):
        chosen.add(text.texts.index(retraction))
    return text.joined(list(chosen))


def retraction_in(texts: Sequence[str]) -> str | None:
    """Return the first of a report's sentences that retracts it, or None. A full sentence comes before a heading."""
    return min(
        filter(_RETRACTION.search, texts), key=lambda text: not text[:1].isalnum() or text.isupper(), default=None
    )


def lines_of(reports: Sequence[Sentences], everything: Floats, most: int) -> list[tuple[int, str]]:
    """Choose one sentence each from up to `most` reports, and return it with its report's index.

    The sentences are near these reports' centre and unlike each other. `everything` is the mean vector of reports in
    general, which is subtracted so that boilerplate is not chosen.
    """
    aim = unit(unit(np.sum([report.centre for report in reports], axis=0)) - _BOILERPLATE * unit(everything))
    worth = {place: report.worth(aim) for place, report in enumerate(reports)}
    repeats = [np.zeros(len(report.texts)) for report in reports]
    lines: list[tuple[int, str]] = []
    while worth and len(lines) < most:
        gains = {place: worth[place] - _REPETITION * repeats[place] for place in worth}
        place = max(gains, key=lambda place: gains[place].max())
        best = int(gains[place].argmax())
        del worth[place]
        if reports[place].texts[best] not in (text for _, text in lines):
            lines.append((place, reports[place].texts[best]))
        chosen = reports[place].vectors[best]
        repeats = [np.maximum(so_far, report.vectors @ chosen) for so_far, report in zip(repeats, reports, strict=True)]
    return lines
