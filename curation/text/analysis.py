"""Analysing reports into passages."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

from curation.text.encoding import Encoder
from curation.text.normalising import normalise
from curation.text.passages import pack_vector, pack_word_vectors, split
from curation.text.pipelines import load_pipeline
from curation.text.tagging import tag
from models.bulk import chunks
from models.tables import Passage, Report

_PASSAGES_AT_ONCE = 128


class Analyser:
    def __init__(self, spacy_model: str, encoder: str) -> None:
        self.pipeline = load_pipeline(spacy_model)
        self.encoder = Encoder(encoder)

    def analyse(self, reports: Sequence[Report]) -> list[Passage]:
        stretches = []
        for report in reports:
            content = report.content
            stretches += [(report.id, start, end, normalise(content[start:end])) for start, end in split(content)]
        passages = []
        # torch releases the interpreter's lock, so tagging and encoding share the cores.
        with ThreadPoolExecutor(1) as pool:
            for group in chunks(stretches, _PASSAGES_AT_ONCE):
                texts = [text for *_, text in group]
                encoding = pool.submit(self.encoder.encode, texts)
                tagged = list(tag(self.pipeline, texts))
                for (report_id, start, end, _), words, encoded in zip(group, tagged, encoding.result(), strict=True):
                    passages.append(
                        Passage(
                            report_id=report_id,
                            start=start,
                            end=end,
                            vector=pack_vector(encoded.vector),
                            words=words.pack(),
                            word_vectors=pack_word_vectors(encoded.of_words(words)),
                        )
                    )
        return passages


@lru_cache(maxsize=1)
def load_analyser(spacy_model: str, encoder: str) -> Analyser:
    return Analyser(spacy_model, encoder)
