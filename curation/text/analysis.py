"""Analysing reports into passages."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import batched

from curation.text.encoding import Encoder, load_encoder
from curation.text.library import Language
from curation.text.normalising import normalise
from curation.text.passages import pack_vector, pack_word_vectors, split
from curation.text.pipelines import load_pipeline
from curation.text.tagging import tag, with_stops
from models.tables import Passage, Report

_PASSAGES_AT_ONCE = 192
_pipeline = lru_cache(maxsize=1)(load_pipeline)


class Analyser:
    """The spaCy pipeline, the encoder and the user's stop words that reports are analysed with."""

    def __init__(self, pipeline: Language, encoder: Encoder, stop_words: Sequence[str]) -> None:
        self.pipeline, self.encoder, self.stop_words = pipeline, encoder, stop_words

    def analyse(self, reports: Sequence[Report]) -> list[Passage]:
        """Split the reports into passages, and return those normalised, tagged and encoded, but not yet stored."""
        stretches = []
        for report in reports:
            content = report.content
            stretches += [(report.id, start, end, normalise(content[start:end])) for start, end in split(content)]
        passages = []
        for group in batched(stretches, _PASSAGES_AT_ONCE):
            texts = [normalised.text for *_, normalised in group]
            encoding = self.encoder.start(texts)
            tagged = tag(self.pipeline, texts)
            for (report_id, start, end, text), words, encoded in zip(group, tagged, encoding, strict=True):
                passages.append(
                    Passage(
                        report_id=report_id,
                        start=start,
                        end=end,
                        vector=pack_vector(encoded.vector),
                        words=with_stops(text.as_written(words), self.stop_words).pack(),
                        word_vectors=pack_word_vectors(encoded.of_words(words)),
                    )
                )
        return passages


def load_analyser(spacy_model: str, encoder: str, stop_words: str = "") -> Analyser:
    """Return an analyser for the settings of those names. `stop_words` are separated by commas."""
    stops = [word.strip() for word in stop_words.split(",") if word.strip()]
    return Analyser(_pipeline(spacy_model), load_encoder(encoder), stops)
