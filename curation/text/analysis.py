"""Analysing reports into passages: words and POS tags from spaCy, and vectors from the encoder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched
from typing import Any

import numpy as np

from curation.text.encoding import Encoder, load_encoder
from curation.text.folding import LINK, WORD, fold, fold_word, is_acronym
from curation.text.ignoring import Ignored, Span
from curation.text.library import STOP_WORDS, Doc, Language
from curation.text.normalising import normalise
from curation.text.passages import BLANK_LINE, BREAK, STOP, Words, pack_vector, pack_word_vectors, split
from curation.text.pipelines import load_pipeline
from curation.text.stop_words import AUXILIARIES
from models.tables import Passage, Report

_CLOSED_CLASSES = {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "RP", "TO", "WDT", "WP", "WP$", "WRB"}
_PASSAGES_AT_ONCE = 192
_pipeline = lru_cache(maxsize=1)(load_pipeline)


def tag(pipeline: Language, texts: Sequence[str]) -> Iterator[Words]:
    """Yield each text's words, with their POS tags and offsets."""
    return map(_words, texts, pipeline.pipe(texts, batch_size=16), strict=True)


def with_stops(words: Words, stop_words: Iterable[str]) -> Words:
    """Return the words, retagging what no term or keyword may hold: contractions, and the user's stop words."""
    tags, starts = list(words.tags), words.starts
    for at in np.flatnonzero(np.diff(starts) == 0).tolist():
        if BREAK not in tags[at : at + 2]:
            tags[at : at + 2] = ["AUX", "AUX"]
    for stop in stop_words:
        key, size = fold(stop).lower(), len(WORD.findall(stop))
        for at in [at for at, form in enumerate(words.forms) if key.startswith(fold_word(form))]:
            if " ".join(map(fold_word, words.forms[at : at + size])) == key:
                tags[at : at + size] = [STOP] * size
    return Words(words.forms, tags, starts, words.ends)


def _with_tags_stopped(words: Words, spans: list[Span]) -> Words:
    """Return the words, with those in the spans of assets' tags retagged as stop words."""
    tags = list(words.tags)
    for start, end in spans:
        first, last = bisect_right(words.ends, start), bisect_left(words.starts, end)
        tags[first:last] = [STOP] * (last - first)
    return Words(words.forms, tags, words.starts, words.ends)


def _words(text: str, doc: Doc) -> Words:
    """Return spaCy's tokens as words, joined again where it cut one at a hyphen or an apostrophe."""
    token_starts, token_tags = doc.to_array(["IDX", "TAG"]).T
    found = [(word[0], *word.span()) for word in WORD.finditer(text)]
    # The last part of a compound is its head, but the first part of a possessive.
    heads = [start if "'" in form else end - 1 for form, start, end in found]
    tag_ids = token_tags[np.searchsorted(token_starts.astype(np.int64), heads, side="right") - 1].tolist()
    tags, words, before = {id_: doc.vocab.strings[id_] for id_ in set(tag_ids)}, [], 0
    for (form, start, end), tag_id in zip(found, tag_ids, strict=True):
        if before and "\n" in (gap := text[before:start]) and _is_break(gap, form):
            words.append(("\n", BREAK, before, before))
        words.append((form, _mended(form, tags[tag_id]), start, before := end))
    columns: list[Any] = [[word[part] for word in words] for part in range(4)]
    return Words(*columns)


def _is_break(gap: str, following: str) -> bool:
    """Tell whether a line's end is a real break. A line that goes on in small letters was only wrapped."""
    return not following[0].islower() or bool(BLANK_LINE.search(gap))


@lru_cache(maxsize=2**17)
def _mended(word: str, tag_: str) -> str:
    """Return the word's tag, corrected so that only true function words keep a closed class.

    A wrong tag would otherwise hide the word from the candidates.
    """
    if not word[0].isalnum():
        return "PUNCT"
    if word.lower() in AUXILIARIES:
        return "AUX" if not is_acronym(word) else "NNP"
    if LINK.fullmatch(word):
        return "LINK"
    if not any(map(str.isalpha, word)):
        return "NUMBER"
    if tag_ in _CLOSED_CLASSES:
        if is_acronym(word):
            return "NNP"
        return tag_ if word.lower().removesuffix("'s") in STOP_WORDS else "XX"
    return tag_ if tag_.isalpha() else "XX"


class Analyser:
    """The spaCy pipeline, the encoder and the user's stop words that reports are analysed with."""

    def __init__(self, pipeline: Language, encoder: Encoder, stop_words: Sequence[str]) -> None:
        self.pipeline, self.encoder, self.stop_words = pipeline, encoder, stop_words

    def analyse(self, reports: Sequence[Report], ignored: Ignored | None = None) -> list[Passage]:
        """Split the reports into passages, and return those normalised, tagged and encoded, but not yet stored."""
        stretches, ignored = [], ignored or Ignored()
        for report in reports:
            content = ignored.without_passages(report.content)
            stretches += [(report.id, start, end, normalise(content[start:end])) for start, end in split(content)]
        passages = []
        for group in batched(stretches, _PASSAGES_AT_ONCE):
            texts = [normalised.text for *_, normalised in group]
            encoding = self.encoder.start(texts)
            tagged = tag(self.pipeline, texts)
            for (report_id, start, end, text), words, encoded in zip(group, tagged, encoding, strict=True):
                stopped = _with_tags_stopped(words, ignored.tags_in(text.text))
                passages.append(
                    Passage(
                        report_id=report_id,
                        start=start,
                        end=end,
                        vector=pack_vector(encoded.vector),
                        words=with_stops(text.as_written(stopped), self.stop_words).pack(),
                        word_vectors=pack_word_vectors(encoded.of_words(words)),
                    )
                )
        return passages


def load_analyser(spacy_model: str, encoder: str, stop_words: str = "") -> Analyser:
    """Return an analyser for the settings of those names. `stop_words` are separated by commas."""
    stops = [word.strip() for word in stop_words.split(",") if word.strip()]
    return Analyser(_pipeline(spacy_model), load_encoder(encoder), stops)
