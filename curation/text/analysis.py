"""Analysing reports into passages: words and POS tags from spaCy, and vectors from the encoder."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import batched

import numpy as np

from curation.text.corpus import CONTENT
from curation.text.encoding import Encoder, load_encoder
from curation.text.folding import LINK, fold, fold_word, is_acronym, split_words, word_pattern
from curation.text.ignoring import Ignored, Span
from curation.text.languages import ENGLISH
from curation.text.library import STOP_WORDS, Doc, Language
from curation.text.normalising import normalise
from curation.text.passages import BLANK_LINE, BREAK, STOP, Words, pack_vector, pack_word_vectors, split
from curation.text.pipelines import installed_pipeline, load_pipelines
from curation.text.stop_words import AUXILIARIES
from curation.text.tagging import guess_tags
from models.tables import Passage, Report

_CLOSED_CLASSES = {"CC", "DT", "EX", "IN", "MD", "PDT", "POS", "PRP", "PRP$", "RP", "TO", "WDT", "WP", "WP$", "WRB"}
_PASSAGES_AT_ONCE = 192
_FROM_UNIVERSAL = {"NOUN": "NN", "PROPN": "NNP", "ADJ": "JJ", "VERB": "VB", "ADV": "RB"}
_pipelines = lru_cache(maxsize=1)(load_pipelines)


def tag(pipeline: Language | None, texts: Sequence[str], language: str = ENGLISH) -> Iterator[Words]:
    """Yield each text's words, with their POS tags and offsets. Without a pipeline the tags are guessed."""
    if pipeline is None:
        return (_guessed(text, language) for text in texts)
    docs = zip(texts, pipeline.pipe(texts, batch_size=16), strict=True)
    return (_words(text, doc) if language == ENGLISH else _guessed(text, language, doc) for text, doc in docs)


def with_stops(words: Words, stop_words: Iterable[str], language: str = ENGLISH) -> Words:
    """Return the words, retagging what no term or keyword may hold: contractions, and the user's stop words."""
    tags, starts = list(words.tags), words.starts
    for at in np.flatnonzero(np.diff(starts) == 0).tolist():
        if BREAK not in tags[at : at + 2]:
            tags[at : at + 2] = ["AUX", "AUX"]
    for stop in stop_words:
        key, size = fold(stop, language).lower(), len(split_words(stop, language))
        for at in [at for at, form in enumerate(words.forms) if key.startswith(fold_word(form, language))]:
            if " ".join(fold_word(form, language) for form in words.forms[at : at + size]) == key:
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
    """Return an English text's words, with spaCy's tags."""
    forms, starts, ends = _split(text, ENGLISH)
    tagged = zip(forms, _of_tokens(doc, "TAG", forms, starts, ends), strict=True)
    return Words(forms, [BREAK if form == "\n" else _mended(form, tag_) for form, tag_ in tagged], starts, ends)


def _guessed(text: str, language: str, doc: Doc | None = None) -> Words:
    """Return the words of a text in another language, with guessed tags, or for its content words those of a `doc`."""
    forms, starts, ends = _split(text, language)
    tags = guess_tags(forms, language)
    if doc is not None:
        both = zip(tags, _of_tokens(doc, "POS", forms, starts, ends), strict=True)
        tags = [_FROM_UNIVERSAL.get(pos, guess) if guess in CONTENT else guess for guess, pos in both]
    return Words(forms, tags, starts, ends)


def _of_tokens(doc: Doc, attribute: str, forms: list[str], starts: list[int], ends: list[int]) -> list[str]:
    """Return for each word an attribute of one of its spaCy tokens, which end at hyphens and apostrophes."""
    token_starts, values = doc.to_array(["IDX", attribute]).T
    # The last part of a compound is its head, but the first part of a possessive.
    heads = [start if "'" in form else end - 1 for form, start, end in zip(forms, starts, ends, strict=True)]
    ids = values[np.searchsorted(token_starts.astype(np.int64), heads, side="right") - 1].tolist()
    names = {id_: doc.vocab.strings[id_] for id_ in set(ids)}
    return [names[id_] for id_ in ids]


def _split(text: str, language: str) -> tuple[list[str], list[int], list[int]]:
    """Return the text's words and marks, and their starts and ends. A break between lines is a word of no length."""
    words, before = [], 0
    for word in word_pattern(language).finditer(text):
        if before and "\n" in (gap := text[before : word.start()]) and _is_break(gap, word[0]):
            words.append(("\n", before, before))
        words.append((word[0], word.start(), before := word.end()))
    return [word[0] for word in words], [word[1] for word in words], [word[2] for word in words]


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
    """The spaCy pipelines by language, the encoder and the user's stop words that reports are analysed with."""

    def __init__(self, pipelines: dict[str, Language], encoder: Encoder, stop_words: Sequence[str]) -> None:
        self.pipelines, self.encoder, self.stop_words = pipelines, encoder, stop_words

    def analyse(self, reports: Sequence[Report], ignored: Ignored | None = None) -> list[Passage]:
        """Split the reports into passages, and return those normalised, tagged and encoded, but not yet stored."""
        stretches, ignored = [], ignored or Ignored()
        for report in reports:
            content = ignored.without_passages(report.content)
            stretches += [
                (report, start, end, normalise(content[start:end], report.language)) for start, end in split(content)
            ]
        passages = []
        for group in batched(stretches, _PASSAGES_AT_ONCE):
            texts = [normalised.text for *_, normalised in group]
            encoding = self.encoder.start(texts)
            tagged = self._tag(texts, [report.language for report, *_ in group])
            for (report, start, end, text), words, encoded in zip(group, tagged, encoding, strict=True):
                stopped = _with_tags_stopped(words, ignored.tags_in(text.text))
                passages.append(
                    Passage(
                        report_id=report.id,
                        language=report.language,
                        start=start,
                        end=end,
                        vector=pack_vector(encoded.vector),
                        words=with_stops(text.as_written(stopped), self.stop_words, report.language).pack(),
                        word_vectors=pack_word_vectors(encoded.of_words(words)),
                    )
                )
        return passages

    def _tag(self, texts: list[str], languages: list[str]) -> Iterator[Words]:
        """Yield the words of each text, which the tagger of its language tags, if there is one."""
        tagged = {}
        for language in dict.fromkeys(languages):
            own = [text for text, its in zip(texts, languages, strict=True) if its == language]
            tagged[language] = tag(self.pipelines.get(language) or installed_pipeline(language), own, language)
        return (next(tagged[language]) for language in languages)


def load_analyser(spacy_model: str, encoder: str, stop_words: str = "") -> Analyser:
    """Return an analyser for the settings of those names. `stop_words` are separated by commas."""
    stops = [word.strip() for word in stop_words.split(",") if word.strip()]
    return Analyser(_pipelines(spacy_model), load_encoder(encoder), stops)
