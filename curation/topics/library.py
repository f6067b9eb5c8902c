"""BERTopic, imported without its side effects and its slow extras. Take all of its parts from here."""

import warnings
from collections.abc import Set
from functools import partial

from curation.host import private_copy, without
from curation.text.encoding import Encoder
from curation.text.passages import Floats

__all__ = [
    "FEWEST_PHRASES",
    "BERTopic",
    "BaseCluster",
    "BaseDimensionalityReduction",
    "Embedder",
    "keyword_weighting",
    "mmr",
    "phrases_of",
]

# c-TF-IDF fails on fewer.
FEWEST_PHRASES = 2
# What guided BERTopic multiplies a seed's weight by.
_GUIDED_LIFT = 1.2

# BERTopic does without these if they seem to be missing. UMAP compiles for most of a minute on first use, and the
# others spend seconds on importing PyTorch, transformers and spaCy.
_UNUSED = [
    "torch",
    "umap",
    "bertopic.backend._multimodal",
    *(f"bertopic.representation._{name}" for name in ("pos", "textgeneration", "visual", "zeroshot")),
]

# Importing it silences warnings for the whole process. A host program that imports it later gets all of it.
with warnings.catch_warnings(), private_copy("bertopic") as _is_private, without(*_UNUSED):
    from bertopic import BERTopic, _bertopic
    from bertopic.backend import BaseEmbedder
    from bertopic.cluster import BaseCluster
    from bertopic.dimensionality import BaseDimensionalityReduction
    from bertopic.representation._mmr import mmr
    from bertopic.vectorizers import ClassTfidfTransformer

# `hierarchical_topics` would draw a progress bar, whatever `verbose` says.
if _is_private:
    _bertopic.tqdm = partial(_bertopic.tqdm, disable=True)


def keyword_weighting(seeds: Set[str] = frozenset()) -> ClassTfidfTransformer:
    """Return the c-TF-IDF weighting that ranks keywords, with extra weight for the seeds."""
    return ClassTfidfTransformer(
        bm25_weighting=True, reduce_frequent_words=True, seed_words=seeds, seed_multiplier=_GUIDED_LIFT
    )


def phrases_of(text: str, separator: str) -> list[str]:
    """Split a text into phrases at `separator`, which cannot be a space since BERTopic joins reports with spaces."""
    return [phrase for part in text.split(separator) if (phrase := part.strip())]


class Embedder(BaseEmbedder):
    """A BERTopic backend for the encoder that analysed the reports, so that seeds and keywords share their space."""

    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self._encoder = encoder

    def embed(self, documents: list[str], verbose: object = None) -> Floats:
        return self._encoder.queries(documents)
