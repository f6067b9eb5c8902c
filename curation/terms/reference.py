"""The general language that terms stand out from: wordfreq's, or a corpus of the user's."""

from collections import Counter
from collections.abc import Iterable
from math import log10

import numpy as np
from sqlmodel import Session

from curation.errors import InputError
from curation.text.corpus import Corpus
from curation.text.folding import fold
from curation.text.passages import Floats
from models.tables import Fact

FEWEST_WORDS = 10_000
_FACT = "reference corpus"
# Below this, wordfreq's lists are mostly noise, and every typing error would look like a term.
_RAREST = 2


def count_words(texts: Iterable[str]) -> Counter[str]:
    counts = Counter(word for text in texts for word in fold(text).split() if word[0].isalnum())
    if counts.total() < FEWEST_WORDS:
        raise InputError(f"A reference corpus needs {FEWEST_WORDS:,} words or more, and this has {counts.total():,}.")
    return counts


def set_reference(session: Session, counts: Counter[str]) -> None:
    """With no counts, wordfreq serves again."""
    session.merge(Fact(name=_FACT, value=dict(counts)))


def read_reference(session: Session) -> Counter[str]:
    fact = session.get(Fact, _FACT)
    return Counter(fact.value if fact else {})


def commonness(corpus: Corpus, reference: Counter[str]) -> Floats:
    """The Zipf value of the word at each position."""
    if total := reference.total():
        rarest = (min((reference[part] for part in key.split()), default=0) for key in corpus.keys)
        values = [log10((count + 0.5) / total * 1e9) for count in rarest]
    else:
        from wordfreq import zipf_frequency

        values = [max(zipf_frequency(form, "en"), _RAREST) for form in corpus.forms]
    return corpus.by_position(values).astype(np.float32)
