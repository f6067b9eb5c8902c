"""Finding the spans of words that could be a term."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from curation.text.abbreviations import defined
from curation.text.corpus import Corpus
from curation.text.folding import fold_alone
from curation.text.passages import BREAK, STOP, Integers

LONGEST_TERM = 7
_LONGEST_PREPOSITIONAL = 3
_PHRASAL_VERB = 2
_JOINED_AT_ONCE = 50_000
_MIXER = np.uint64(0x9E3779B97F4A7C15)

# No term runs across a mark or holds the makings of a clause.
BARRIERS = {BREAK, STOP, "PUNCT", "LINK", "AUX", "MD", "EX", "PRP", "PRP$", "WDT", "WP", "WP$", "WRB"}
LINKING = {"CC", "DT", "IN", "PDT", "POS", "TO"}


@dataclass(frozen=True, slots=True)
class Spans:
    """Runs of words, as positions in a corpus. `ends` is one past the last word."""

    starts: Integers
    ends: Integers

    def __getitem__(self, chosen: Integers | slice) -> Self:
        return type(self)(self.starts[chosen], self.ends[chosen])

    @property
    def sizes(self) -> Integers:
        return self.ends - self.starts

    def words(self) -> tuple[Integers, Integers]:
        """Return two arrays over every word of every span: the index of its span, and its position."""
        owners = np.repeat(np.arange(len(self.starts)), self.sizes)
        return owners, np.arange(len(owners)) + (self.ends - np.cumsum(self.sizes))[owners]

    def total(self, values: NDArray[Any]) -> NDArray[Any]:
        """Return each span's sum, given a value for every position."""
        sums = np.cumsum(np.r_[0, values])
        totals: NDArray[Any] = sums[self.ends] - sums[self.starts]
        return totals

    def hashes(self, label_at: Integers) -> NDArray[np.uint64]:
        """Return a hash of each span's sequence of labels, given a label for every position."""
        labels, sizes, hashes = label_at.astype(np.uint64) + 1, self.sizes, np.zeros(len(self.starts), np.uint64)
        for step in range(sizes.max(initial=0)):
            longer = slice(None) if step < sizes.min() else np.flatnonzero(sizes > step)
            hashes[longer] = hashes[longer] * _MIXER + labels[self.starts[longer] + step]
        return hashes

    def distinct(self, label_at: Integers) -> tuple[Self, Integers]:
        """Return the first span with each sequence of labels, and every span's index among those."""
        _, firsts, hash_at = np.unique(self.hashes(label_at), return_index=True, return_inverse=True)
        is_first = np.zeros(len(self.starts), bool)
        is_first[firsts] = True
        return self[np.flatnonzero(is_first)], (np.cumsum(is_first) - 1)[firsts][hash_at]

    def joined(self, texts: list[str], text_at: Integers) -> list[str]:
        """Return each span's texts joined by spaces, given every position's index into `texts`."""
        table, joined = np.array(texts, object), list[str]()
        for first in range(0, len(self.starts), _JOINED_AT_ONCE):
            some = self[first : first + _JOINED_AT_ONCE]
            words = table[text_at[some.words()[1]]].tolist()
            joined += [" ".join(words[start:end]) for start, end in pairwise([0, *np.cumsum(some.sizes).tolist()])]
        return joined

    def keys(self, corpus: Corpus) -> list[str]:
        """Return each span's folded form, as `fold` would give it."""
        keys, single = self.joined(corpus.keys, corpus.form_at), np.flatnonzero(self.sizes == 1)
        for span, form in zip(single.tolist(), corpus.form_at[self.starts[single]].tolist(), strict=True):
            keys[span] = fold_alone(corpus.forms[form])
        return keys

    def written(self, corpus: Corpus, contents: Mapping[int, str]) -> list[str]:
        """Return each span as its report writes it, on one line. `contents` maps report ids to texts."""
        texts = [contents[passage.report_id][passage.start : passage.end] for passage in corpus.passages]
        places = corpus.passage_at(self.starts), corpus.starts[self.starts], corpus.ends[self.ends - 1]
        stretches = zip(*(column.tolist() for column in places), strict=True)
        return [" ".join(texts[passage][start:end].split()) for passage, start, end in stretches]

    def patterns(self, corpus: Corpus) -> list[str]:
        """Return each span's POS pattern, without tense and number."""
        classes = [tag if tag in {"VBG", "VBN"} else tag[:2] for tag in corpus.tags]
        return self.joined(classes, corpus.tag_at)


def possible_spans(corpus: Corpus) -> Spans:
    """Return every span that could be a term, by size and then position. No run of content words is ruled out."""
    linking, preposition, number = corpus.has_tag(LINKING), corpus.has_tag({"IN"}), corpus.has_tag({"NUMBER"})
    particle, verb = corpus.has_tag({"RP"}), corpus.has_tag({"VB", "VBG"})
    possessive = corpus.by_position([form.endswith("'s") for form in corpus.forms])
    barriers, links, numbers = (np.cumsum(np.r_[0, flags]) for flags in (corpus.has_tag(BARRIERS), linking, number))
    found = []
    for size in range(1, LONGEST_TERM + 1):
        starts = np.arange(max(len(corpus) - size, 0))
        ends = starts + size
        # A short phrase may open with a preposition: out of service, on the bit.
        opens = ~(linking | particle)[starts] | (preposition[starts] & (size <= _LONGEST_PREPOSITIONAL))
        # Taggers often take a phrasal verb's particle for a preposition: lock out, fall in.
        closes = ~linking[ends - 1] | (verb[starts] & preposition[ends - 1] & (size == _PHRASAL_VERB))
        whole = (barriers[ends] == barriers[starts]) & opens & closes & ~possessive[ends - 1]
        # At most two linking words, and one number, which cannot stand alone.
        whole &= (links[ends] - links[starts] <= 2) & (numbers[ends] - numbers[starts] <= min(size - 1, 1))
        found.append((starts[whole], ends[whole]))
    return _with_definitions(corpus, Spans(*map(np.concatenate, zip(*found, strict=True))))


def _with_definitions(corpus: Corpus, spans: Spans) -> Spans:
    """Add the spans of defined abbreviations and their long forms, whatever their tags and despite a comma or slash."""
    found = defined(corpus)
    forms = Spans(np.r_[found.short_starts, found.long_starts], np.r_[found.short_ends, found.long_ends])
    fitting = (forms.total(~corpus.has_tag({"PUNCT"})) <= LONGEST_TERM) & (forms.total(corpus.has_tag({STOP})) == 0)
    had, wanted = (some.sizes * len(corpus) + some.starts for some in (spans, forms[np.flatnonzero(fitting)]))
    # Not np.union1d, which takes a second for a million spans.
    sizes, starts = np.divmod(np.sort(np.r_[had, np.unique(wanted[~np.isin(wanted, had)])], kind="stable"), len(corpus))
    return Spans(starts, starts + sizes)
