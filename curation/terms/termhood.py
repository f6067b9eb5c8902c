"""The statistical ranking, which needs no decisions."""

import re

import numpy as np
from wordfreq import zipf_frequency

from curation.terms.candidates import STATISTICS, Occurrences
from curation.text.corpus import Corpus, numbered
from curation.text.passages import Floats

# After Justeson and Katz (1995): adjectives and nouns, ending in a noun, with at most one preposition.
_NOUN_PHRASE = re.compile(r"(?:(?:JJ|NN|VBN|VBG|XX) )*NN")
_WITH_PREPOSITION = re.compile(rf"{_NOUN_PHRASE.pattern} IN {_NOUN_PHRASE.pattern}")
_EVIDENCE_FOR_EVEN_ODDS = 5


def commonness(corpus: Corpus) -> Floats:
    """How common the word at each position is in the general language, from 0 to about 7."""
    return corpus.by_position([zipf_frequency(form, "en") for form in corpus.forms]).astype(np.float32)


def termhood(found: Occurrences, statistics: Floats) -> Floats:
    """Log odds, roughly: a recurring noun phrase that stands alone and is far commoner here than elsewhere."""
    corpus, spans = found.corpus, found.spans
    of = dict(zip(STATISTICS, statistics.T, strict=True))
    patterns, pattern_at = numbered(spans.patterns(corpus))
    shapes = [1 if _NOUN_PHRASE.fullmatch(p) else 0.5 if _WITH_PREPOSITION.fullmatch(p) else 0 for p in patterns]
    general = np.maximum(commonness(corpus), 2)
    odd = corpus.by_position([len(form) < 3 or not form.replace("-", "").isalpha() for form in corpus.forms])
    odd &= ~corpus.has_tag({"IN"})
    # C-value's count outside longer terms (Frantzi, Ananiadou and Mima, 2000), and weirdness (Ahmad et al., 1999).
    evidence = of["standalone"] + of["reports"] / 2 + of["word_rate"] - found.mean(spans.total(general) / spans.sizes)
    misshapen = 1 - found.mean(np.array(shapes)[pattern_at]) + found.mean(spans.total(odd) > 0)
    length = np.maximum(found.mean(spans.sizes) - 2, 0) / 2
    odds: Floats = evidence - length - 4 * misshapen - _EVIDENCE_FOR_EVEN_ODDS
    return odds
