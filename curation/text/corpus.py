"""Analysed passages laid end to end, as arrays with one position per word."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from curation.text.folding import fold_alone, fold_word, lemma
from curation.text.languages import ENGLISH, language_of
from curation.text.passages import (
    BREAK,
    SECOND_WIDTH,
    STOP,
    STORED_WORD,
    Floats,
    Integers,
    numbered,
    unpack_word_vectors,
    unpack_words,
)
from curation.text.stop_words import stop_words
from models.tables import Passage

NOUNS = {"NN", "NNS", "NNP", "NNPS"}
CONTENT = NOUNS | {"JJ", "JJR", "JJS", "XX", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}


class Excerpts(NamedTuple):
    """Stretches of passages, in words. They may overlap, and reach past a passage's ends."""

    passage_ids: Integers
    starts: Integers
    ends: Integers


class Corpus:
    """The words of some passages, as arrays indexed by position.

    `form_at` and `tag_at` index into `forms` and `tags`, and `starts` and `ends` are character offsets in the passage.
    `languages` has the language of each of `forms`, so a spelling that two languages share is there twice.
    A break stands before, between and after the passages, so every word has two neighbours.

    Given `excerpts`, it has only their words, and is far quicker to make when they are few. `long_forms` has those
    of imported abbreviations, by their folded forms.
    """

    def __init__(
        self, passages: Sequence[Passage], excerpts: Excerpts | None = None, long_forms: Mapping[str, str] | None = None
    ) -> None:
        self._long_forms = long_forms or {}
        self.passages = sorted(passages, key=lambda passage: passage.id)
        self.passage_ids = np.array([passage.id for passage in self.passages], np.int64)
        unpacked = [unpack_words(passage.words) for passage in self.passages]
        words = np.frombuffer(b"".join(stored for *_, stored in unpacked), STORED_WORD)
        self._bounds = np.cumsum([0, *(len(stored) // STORED_WORD.itemsize for *_, stored in unpacked)])
        self._kept = np.arange(len(words)) if excerpts is None else self._within(excerpts)
        sizes = np.diff(np.searchsorted(self._kept, self._bounds))
        owners = np.repeat(np.arange(len(sizes)), sizes)
        self.firsts = np.cumsum(np.r_[1, sizes + 1])
        ends, words = np.cumsum(np.r_[0, words["gap"] + words["size"]]), words[self._kept]
        positions = np.arange(len(words)) + owners + 1
        columns: list[Integers] = list(np.zeros((4, self.firsts[-1]), np.int64))
        self.form_at, self.tag_at, self.starts, self.ends = columns
        self.forms, self.form_at[positions] = _merged(b"\n", [forms for forms, *_ in unpacked], owners, words["form"])
        self.tags, self.tag_at[positions] = _merged(BREAK.encode(), [one[1] for one in unpacked], owners, words["tag"])
        self.languages = [ENGLISH] * len(self.forms)
        if any(passage.language != ENGLISH for passage in self.passages):
            self._separate_languages(positions, owners)
        self.ends[positions] = ends[self._kept + 1] - ends[self._bounds[owners]]
        self.starts[positions] = self.ends[positions] - words["size"]

    def __len__(self) -> int:
        return len(self.form_at)

    @cached_property
    def keys(self) -> list[str]:
        """Return each of `forms`, folded."""
        return self.by_form(fold_word)

    @cached_property
    def key_at(self) -> Integers:
        """Return a number for each position, which those with the same key and language share."""
        codes, code_at = numbered(self.languages)
        return (numbered(self.keys)[1] * len(codes) + code_at)[self.form_at]

    @cached_property
    def spelled_out(self) -> list[str]:
        """Return each of `forms`, or for an imported abbreviation its long form."""
        return [self._long_forms.get(fold_alone(form), form) for form in self.forms] if self._long_forms else self.forms

    @cached_property
    def reports(self) -> tuple[Integers, Integers]:
        """Return the reports' ids, ascending, and each passage's index among them."""
        return np.unique([passage.report_id for passage in self.passages], return_inverse=True)

    @cached_property
    def asides(self) -> NDArray[np.bool_]:
        """Return a mask of the abbreviations that stand in brackets after a space, with those brackets."""
        opening = self.has_form({"(", "["}) & (self.starts > np.roll(self.ends, 1))
        short = self.by_position([sum(map(str.isupper, form)) > 1 for form in self.forms]) & ~self.has_tag({STOP})
        middle = np.roll(opening, 1) & short & np.roll(self.has_form({")", "]"}), -1)
        asides: NDArray[np.bool_] = middle | np.roll(middle, 1) | np.roll(middle, -1)
        return asides

    @cached_property
    def head_first(self) -> NDArray[np.bool_]:
        """Return a mask of the positions in a language whose noun phrases open with their head."""
        rows = {code: language_of(code).head_first for code in set(self.languages)}
        return self.by_position([*map(rows.get, self.languages)])

    @cached_property
    def joining(self) -> NDArray[np.bool_]:
        """Return a mask of the prepositions and articles in the languages that are `head_first`."""
        return self.head_first & self.has_tag({"IN", "DT"})

    def has_form(self, forms: set[str]) -> NDArray[np.bool_]:
        """Return a mask of the positions that have one of the forms."""
        return self.by_position([form in forms for form in self.forms])

    def has_tag(self, tags: set[str]) -> NDArray[np.bool_]:
        """Return a mask of the positions that have one of the tags."""
        return np.array([tag in tags for tag in self.tags])[self.tag_at]

    def by_form[T](self, function: Callable[[str, str], T]) -> list[T]:
        """Return what a function of a word and its language gives for each of `forms`."""
        return list(map(function, self.forms, self.languages, strict=True))

    def by_position(self, values: Sequence[Any]) -> NDArray[Any]:
        """Return a value for every position, given one for each of `forms`."""
        return np.asarray(values)[self.form_at]

    def passage_at(self, positions: Integers) -> Integers:
        """Return the index in `passages` of each position's passage."""
        return np.maximum(np.searchsorted(self.firsts, positions, side="right") - 1, 0)

    def positions(self, passage_ids: Integers, words: Integers) -> Integers:
        """Return the positions of words, given each one's passage id and its index in that passage."""
        passages = np.searchsorted(self.passage_ids, passage_ids)
        positions: Integers = np.searchsorted(self._kept, self._bounds[passages] + words) + passages + 1
        return positions

    def word_at(self, positions: Integers) -> Integers:
        """Return the index in its passage of the word at each position."""
        passages = self.passage_at(positions)
        words: Integers = self._kept[positions - passages - 1] - self._bounds[passages]
        return words

    @cached_property
    def has_second_vectors(self) -> NDArray[np.bool_]:
        """Return a mask of the positions in those passages that the second encoder has read."""
        is_read = np.array([passage.second_vectors is not None for passage in self.passages], np.bool_)
        return is_read[self.passage_at(np.arange(len(self)))]

    def vectors(self, positions: Integers, *, second: bool = False) -> Floats:
        """Return the word vectors at the positions, which must ascend. The breaks around a passage have zeros.

        With `second`, they are the second encoder's, which must have read these positions.
        """
        if second and not len(positions):
            return np.zeros((0, SECOND_WIDTH), np.float32)
        owners, sizes = self.passage_at(positions), np.diff(self._bounds).tolist()
        within = np.clip(positions, self.firsts[owners], self.firsts[owners + 1] - 2)
        words, starts = self.word_at(within), np.flatnonzero(np.diff(owners, prepend=-1))
        stretches = zip(owners[starts].tolist(), pairwise([*starts.tolist(), len(positions)]), strict=True)
        packed = attrgetter("second_vectors" if second else "word_vectors")
        vectors = np.concatenate(
            [
                unpack_word_vectors(packed(self.passages[owner]), sizes[owner], words[start:end])
                for owner, (start, end) in stretches
            ]
        )
        vectors[positions != within] = 0
        return vectors

    def _separate_languages(self, positions: Integers, owners: Integers) -> None:
        """Give each language its own entries in `forms`. `owners` has the passage of each word's position."""
        codes, code_at = numbered([ENGLISH, *(passage.language for passage in self.passages)])
        pairs = self.form_at * len(codes)
        pairs[positions] += code_at[owners + 1]
        distinct, self.form_at = np.unique(pairs, return_inverse=True)
        forms, languages = np.divmod(distinct, len(codes))
        self.forms, self.languages = [self.forms[at] for at in forms], [codes[at] for at in languages]

    def _within(self, excerpts: Excerpts) -> Integers:
        """Return the indices of the excerpts' words among all the passages' words."""
        passages = np.searchsorted(self.passage_ids, excerpts.passage_ids)
        first, end = self._bounds[passages], self._bounds[passages + 1]
        starts, ends = np.maximum(first + excerpts.starts, first), np.minimum(first + excerpts.ends, end)
        wanted = np.zeros(self._bounds[-1], bool)
        for step in range((ends - starts).max(initial=0)):
            wanted[np.minimum(starts + step, ends - 1)] = True
        return np.flatnonzero(wanted)


def _merged(first: bytes, lists: list[bytes], owners: Integers, numbers: Integers) -> tuple[list[str], Integers]:
    """Merge the passages' own lists of forms or tags, and return the entries in use and each word's index in them."""
    joined = b" ".join([first, *lists, b""])
    ends = np.flatnonzero(np.frombuffer(joined, np.uint8) == ord(" "))
    wanted = np.searchsorted(ends, np.cumsum([len(first) + 1, *(len(one) + 1 for one in lists)]))[owners] + numbers
    used = np.zeros(len(ends), bool)
    used[0] = used[wanted] = True
    # Only what is used becomes a Python object.
    kept = np.frombuffer(joined, np.uint8)[np.repeat(used, np.diff(ends, prepend=-1))]
    values, value_at = numbered(kept.tobytes().decode().split(" ")[:-1])
    return values, value_at[np.cumsum(used)[wanted] - 1]


def content_words(corpus: Corpus) -> tuple[Integers, list[str]]:
    """Return the positions and lemmas of nouns, verbs and adjectives, without numbers, links and stop words."""
    lemmas = corpus.by_form(lemma)
    telling = corpus.by_position(
        [word not in stop_words(one) for word, one in zip(lemmas, corpus.languages, strict=True)]
    )
    positions = np.flatnonzero(corpus.has_tag(CONTENT) & telling)
    return positions, np.array(lemmas, object)[corpus.form_at[positions]].tolist()


def spelled_out_words(corpus: Corpus) -> tuple[Integers, list[str]]:
    """Return the `content_words`, with the words of its long form at the position of each imported abbreviation."""
    positions, lemmas = content_words(corpus)
    if corpus.spelled_out == corpus.forms:
        return positions, lemmas
    longs = {
        at: [word for one in long.split() if (word := lemma(one, language)) not in stop_words(language)]
        for at, (form, long, language) in enumerate(
            zip(corpus.forms, corpus.spelled_out, corpus.languages, strict=True)
        )
        if long != form
    }
    words = [longs.get(at, [own]) for at, own in zip(corpus.form_at[positions].tolist(), lemmas, strict=True)]
    return np.repeat(positions, [*map(len, words)]), [word for some in words for word in some]
