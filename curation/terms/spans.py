"""Finding the spans of words that could be a term."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from curation.text.abbreviations import defined
from curation.text.corpus import Corpus
from curation.text.folding import fold_alone
from curation.text.languages import ENGLISH, language_of
from curation.text.passages import BREAK, STOP, Integers

LONGEST_TERM = 7
_LONGEST_PREPOSITIONAL = 3
_PHRASAL_VERB = 2
# In words and marks. It leaves room for two abbreviations in brackets.
_LONGEST_SPAN = LONGEST_TERM + 6
_MOST_IN_BRACKETS = 3
_WRITTEN_ASIDE = re.compile(r" [(\[] ?\S+? ?[)\]]")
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

    def joined(self, texts: list[str], text_at: Integers, left_out: NDArray[np.bool_] | None = None) -> list[str]:
        """Return each span's texts joined by spaces, given every position's index into `texts`.

        The positions that are `left_out` are skipped, except in a span that begins with one.
        """
        table, joined = np.array(texts, object), list[str]()
        for first in range(0, len(self.starts), _JOINED_AT_ONCE):
            some = self[first : first + _JOINED_AT_ONCE]
            owners, positions = some.words()
            kept = slice(None) if left_out is None else ~left_out[positions] | left_out[some.starts][owners]
            words, ends = table[text_at[positions[kept]]].tolist(), np.cumsum(np.bincount(owners[kept])).tolist()
            joined += [" ".join(words[start:end]) for start, end in pairwise([0, *ends])]
        return joined

    def keys(self, corpus: Corpus) -> list[str]:
        """Return each span's folded form, as `fold` would give it."""
        keys, single = self.joined(corpus.keys, corpus.form_at, corpus.asides), np.flatnonzero(self.sizes == 1)
        for span, form in zip(single.tolist(), corpus.form_at[self.starts[single]].tolist(), strict=True):
            keys[span] = fold_alone(corpus.forms[form], corpus.languages[form])
        return keys

    def languages(self, corpus: Corpus) -> list[str]:
        """Return each span's language."""
        return [corpus.languages[form] for form in corpus.form_at[self.starts].tolist()]

    def heads(self, corpus: Corpus) -> Integers:
        """Return the position of each span's head: its last word, or in a Romance language its first."""
        return np.where(corpus.head_first[self.starts], self.starts, self.ends - 1)

    def written(self, corpus: Corpus, contents: Mapping[int, str]) -> list[str]:
        """Return each span as its report writes it, on one line and without asides. `contents` has texts by id."""
        texts = [contents[passage.report_id][passage.start : passage.end] for passage in corpus.passages]
        places = corpus.passage_at(self.starts), corpus.starts[self.starts], corpus.ends[self.ends - 1]
        stretches = zip(*(column.tolist() for column in places), strict=True)
        written = [" ".join(texts[passage][start:end].split()) for passage, start, end in stretches]
        for span in np.flatnonzero(self.total(corpus.asides)).tolist():
            written[span] = _WRITTEN_ASIDE.sub("", written[span])
        return written

    def patterns(self, corpus: Corpus) -> list[str]:
        """Return each span's POS pattern, without tense and number."""
        classes = [tag if tag in {"VBG", "VBN"} else tag[:2] for tag in corpus.tags]
        return self.joined(classes, corpus.tag_at, corpus.asides)


def possible_spans(corpus: Corpus) -> Spans:
    """Return every span that could be a term, by size and then position. No run of content words is ruled out."""
    linking, preposition, number = corpus.has_tag(LINKING), corpus.has_tag({"IN"}), corpus.has_tag({"NUMBER"})
    particle, verb = corpus.has_tag({"RP"}), corpus.has_tag({"VB", "VBG"})
    # The Dutch risico's is a plural.
    possessive = corpus.by_position(corpus.by_form(lambda form, language: language == ENGLISH and form.endswith("'s")))
    # An article after a Romance preposition adds no link: pompe de la salle des machines.
    counted = linking & ~(corpus.joining & np.roll(preposition, 1))
    # "De l'eau" and "d'eau" are never more than the end of a term.
    preposition &= ~corpus.by_position(corpus.by_form(_says_of))
    barriers, links, numbers = (np.cumsum(np.r_[0, flags]) for flags in (corpus.has_tag(BARRIERS), counted, number))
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
    return _union(Spans(*map(np.concatenate, zip(*found, strict=True))), _with_marks(corpus), _definitions(corpus))


def _says_of(form: str, language: str) -> bool:
    return form.endswith("'") or form.lower() in language_of(language).links.split()[:1]


def _with_marks(corpus: Corpus) -> Spans:
    """Return the runs of content words that have a slash, plus sign, bracket or aside inside.

    They are such as AC/DC converter, Na+ channel, iron(III) oxide and relief valve (RV) setpoint. An aside is no part
    of the term, and any other mark must touch the word before it.
    """
    content, asides = ~corpus.has_tag(BARRIERS | LINKING), corpus.asides
    touching = np.r_[False, corpus.starts[1:] == corpus.ends[:-1]]
    attached = touching & np.roll(content & ~corpus.has_tag({"NUMBER"}), 1)
    slash = corpus.has_form({"/"}) & attached & np.roll(touching & content, -1)
    plus, closing = corpus.has_form({"+"}) & attached, corpus.has_form({")", "]"}) & ~asides
    # Not the plural in "valve(s)".
    opening = corpus.has_form({"(", "["}) & attached & ~np.roll(corpus.has_form({"s", "S", "es"}), -1)
    marks = slash | plus | opening | closing | asides
    opened = np.maximum.accumulate(np.where(opening, np.arange(len(corpus)), -_LONGEST_SPAN))
    marks &= ~closing | (np.arange(len(corpus)) - opened <= _MOST_IN_BRACKETS + 1)

    near = Spans(np.maximum((at := np.flatnonzero(marks)) - _LONGEST_SPAN, 0), at)
    starts = np.unique(near.words()[1])
    starts = np.repeat(starts[(content & ~asides)[starts]], _LONGEST_SPAN - 1)
    ends = starts + np.resize(np.arange(2, _LONGEST_SPAN + 1), len(starts))
    spans = Spans(starts, ends)[np.flatnonzero(ends < len(corpus))]
    last, words = spans.ends - 1, content & ~asides
    whole = (spans.total(~content & ~marks) == 0) & (spans.total(marks) > 0) & (spans.total(words) <= LONGEST_TERM)
    whole &= (words | (plus & ~np.roll(touching & content, -1)) | closing)[last]
    whole &= (spans.total(opening) == spans.total(closing)) & (spans.total(corpus.has_tag({"NUMBER"})) <= 1)
    # It neither begins nor ends between two words that a mark joins.
    joining = slash | plus | opening
    return spans[np.flatnonzero(whole & ~(touching & np.roll(joining, 1))[spans.starts] & ~joining[spans.ends])]


def _definitions(corpus: Corpus) -> Spans:
    """Return the spans of defined abbreviations and their long forms, whatever their tags and despite a comma."""
    found = defined(corpus)
    forms = Spans(np.r_[found.short_starts, found.long_starts], np.r_[found.short_ends, found.long_ends])
    fitting = (forms.total(~corpus.has_tag({"PUNCT"})) <= LONGEST_TERM) & (forms.total(corpus.has_tag({STOP})) == 0)
    return forms[np.flatnonzero(fitting)]


def _union(*groups: Spans) -> Spans:
    """Return the spans of all the groups, once each, by size and then position."""
    codes = np.sort(np.concatenate([spans.sizes << 32 | spans.starts for spans in groups]), kind="stable")
    # Not np.unique, which takes a second for a million spans.
    sizes, starts = np.divmod(codes[np.diff(codes, prepend=-1) > 0], 1 << 32)
    return Spans(starts, starts + sizes)
