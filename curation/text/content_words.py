"""The words that say what a report is about."""

import numpy as np

from curation.text.corpus import Corpus
from curation.text.folding import lemma
from curation.text.passages import Integers
from curation.text.stop_words import STOP_WORDS

NOUNS = {"NN", "NNS", "NNP", "NNPS"}
CONTENT = NOUNS | {"JJ", "JJR", "JJS", "XX", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ"}


def content_words(corpus: Corpus) -> tuple[Integers, list[str]]:
    """The positions and lemmas of nouns, verbs and adjectives. Numbers, links and stop words are left out."""
    lemmas = [lemma(form) for form in corpus.forms]
    telling = corpus.by_position([word not in STOP_WORDS for word in lemmas])
    positions = np.flatnonzero(corpus.has_tag(CONTENT) & telling)
    return positions, np.array(lemmas, object)[corpus.form_at[positions]].tolist()
