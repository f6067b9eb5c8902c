"""Training word2vec or fastText on analysed reports."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable
from functools import cache, partial
from itertools import chain, pairwise
from math import log
from sys import intern
from tempfile import TemporaryFile
from typing import NamedTuple

import fasttext
import numpy as np

from curation.terms.spans import LONGEST_TERM
from curation.text.corpus import Corpus, content_words
from curation.text.languages import language_of
from curation.text.passages import Floats
from models.vocabulary import WordMethod

_DIMENSIONS = 100
# A content word needs this many uses to get a vector.
_FEWEST_USES = 3
_FEWEST_PHRASE_USES = 5
_LEAST_NPMI = 0.4
_MOST_WORDS = 50_000
_LONGEST_WORD = 60
# Few reports need many passes, and many reports few.
_WORDS_SEEN = 10_000_000
_FEWEST_PASSES, _MOST_PASSES = 2, 50

# The content words of a passage, parted wherever something else stands between them.
type Run = tuple[str, ...]
type Runs = list[Run]


class Trained(NamedTuple):
    """A word or phrase: folded, as it is most often written, how often it occurs, and its unit vector."""

    key: str
    text: str
    uses: int
    vector: Floats


def train_vectors(corpora: Iterable[Corpus], terms: Collection[str], method: WordMethod) -> list[Trained]:
    """Train and return vectors for the frequent words and phrases. The folded `terms` count as phrases.

    Each passage is read twice, with and without its phrases joined, so that both phrases and their words get vectors.
    """
    spellings: dict[str, Counter[str]] = defaultdict(Counter)
    passages = [runs for corpus in corpora for runs in _runs(corpus, spellings)]
    plain = [list(chain.from_iterable(runs)) for runs in passages]
    joined = [list(chain.from_iterable(runs)) for runs in _with_phrases(passages, terms)]
    counts = Counter(chain.from_iterable(plain)) | Counter(chain.from_iterable(joined))
    kept = {key: count for key, count in counts.most_common(_MOST_WORDS) if count >= _FEWEST_USES}
    if len(kept) < 2:
        return []
    sentences = [sentence for pair in zip(plain, joined, strict=True) for sentence in pair]
    vectors = _embed(sentences, list(kept), method)
    # What all words share would make any two look alike.
    vectors = vectors - vectors.mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return [Trained(key, _written(key, spellings), kept[key], row) for key, row in zip(kept, vectors, strict=True)]


def _embed(sentences: list[list[str]], keys: list[str], method: WordMethod) -> Floats:
    """Train a continuous bag of words, and return each key's vector. fastText without subwords is word2vec."""
    tokens = {key: key.replace(" ", "_") for key in keys}
    passes = int(np.clip(_WORDS_SEEN // sum(map(len, sentences)), _FEWEST_PASSES, _MOST_PASSES))
    subwords = {"minn": 4, "maxn": 5, "bucket": 2**18} if method is WordMethod.FASTTEXT else {"maxn": 0, "bucket": 0}
    # fastText reads only from a path. This file has no name, so a killed process leaves no report text behind.
    with TemporaryFile("w+", encoding="utf-8") as file:
        file.writelines(" ".join(tokens[key] for key in sentence if key in tokens) + "\n" for sentence in sentences)
        file.seek(0)
        # With more threads, the vectors differ from run to run.
        options = {"dim": _DIMENSIONS, "ws": 3, "minCount": 1, "t": 1e-3, "thread": 1, "verbose": 0}
        model = fasttext.train_unsupervised(f"/dev/fd/{file.fileno()}", "cbow", epoch=passes, **options, **subwords)
    return np.array([model.get_word_vector(token) for token in tokens.values()])


def _runs(corpus: Corpus, spellings: dict[str, Counter[str]]) -> list[Runs]:
    """Return each passage's runs of content words, and count in `spellings` how each word is written."""
    positions, _ = content_words(corpus)
    positions = positions[corpus.by_position([len(form) <= _LONGEST_WORD for form in corpus.forms])[positions]]
    forms, keys = corpus.form_at[positions], [intern(key) for key in corpus.keys]
    for form, count in Counter(forms.tolist()).items():
        text, keeps_capital = corpus.forms[form], language_of(corpus.languages[form]).capitalises_nouns
        spellings[keys[form]][text.lower() if text[1:].islower() and not keeps_capital else text] += count
    passages: list[Runs] = [[] for _ in corpus.passages]
    words, starts = [keys[form] for form in forms.tolist()], np.flatnonzero(np.diff(positions, prepend=-1) > 1)
    owners = corpus.passage_at(positions[starts]).tolist()
    for passage, (start, end) in zip(owners, pairwise([*starts.tolist(), len(words)]), strict=True):
        passages[passage].append(tuple(words[start:end]))
    return passages


def _with_phrases(passages: list[Runs], terms: Collection[str]) -> list[Runs]:
    """Return the passages with phrases joined into single tokens: first the terms, then collocations in two rounds."""
    passages = _joined(passages, partial(_with_terms, terms=terms))
    for _ in range(2):
        phrases = _collocations(list(chain.from_iterable(passages)))
        passages = _joined(passages, partial(_with_pairs, pairs=phrases))
    return passages


def _collocations(runs: Runs) -> set[tuple[str, str]]:
    """Return the pairs of neighbours with a high normalised pointwise mutual information (Bouma, 2009)."""
    words, pairs = Counter(chain.from_iterable(runs)), Counter(chain.from_iterable(map(pairwise, runs)))
    total = words.total()
    return {
        (first, second)
        for (first, second), count in pairs.items()
        if count >= _FEWEST_PHRASE_USES
        and log(count * total / (words[first] * words[second])) / log(total / count) > _LEAST_NPMI
    }


def _with_pairs(run: Run, pairs: Collection[tuple[str, str]]) -> list[str]:
    joined, start = [], 0
    while start < len(run):
        end = start + 1 + (run[start : start + 2] in pairs)
        joined.append(" ".join(run[start:end]))
        start = end
    return joined


def _joined(passages: list[Runs], join: Callable[[Run], list[str]]) -> list[Runs]:
    """Apply `join` to every run, caching the results, since most runs occur many times."""
    once = cache(lambda run: tuple(join(run)))
    return [list(map(once, runs)) for runs in passages]


def _with_terms(run: Run, terms: Collection[str]) -> list[str]:
    joined, start = [], 0
    while start < len(run):
        ends = range(min(start + LONGEST_TERM, len(run)), start + 1, -1)
        end = next((end for end in ends if " ".join(run[start:end]) in terms), start + 1)
        joined.append(" ".join(run[start:end]))
        start = end
    return joined


def _written(key: str, spellings: dict[str, Counter[str]]) -> str:
    if key in spellings:
        return spellings[key].most_common(1)[0][0]
    capitals = (spellings[word].most_common(1)[0][0] if word in spellings else word for word in key.split())
    return " ".join(shown if shown.lower() == word else word for word, shown in zip(key.split(), capitals, strict=True))
