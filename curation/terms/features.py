"""The features that describe a term candidate to the SVM, including earlier decisions on its words and parts."""

import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import chain, repeat
from typing import Any

import numpy as np
from scipy import sparse
from sqlmodel import Session, col, func, select

from curation.learning.scoring import Features
from curation.terms.candidates import Occurrences
from curation.terms.statistics import Statistics, columns_of
from curation.terms.termhood import Aspect, termhood
from curation.terms.vectors import ContextVectors, project
from curation.text.compounds import split_compounds
from curation.text.folding import fold
from curation.text.languages import ENGLISH
from curation.text.passages import SECOND_WIDTH, Floats, Integers, numbered
from models.bulk import among
from models.tables import Decision, Term
from models.vocabulary import Verdict

_HASHED_COLUMNS = 2**16
# What `describe` gives last: so many vectors, and then so many blocks of hashed columns.
_VECTORS, _HASHED_BLOCKS = 5, 4
_MIDDLING_COMMONNESS = 4
_CONTRASTS = ("general_relevance", "general_cohesion", "history_relevance", "history_cohesion")


@dataclass(frozen=True, slots=True)
class Description:
    """Candidates' features, in blocks of columns by aspect. `prior` is the statistical ranking's log odds."""

    dense: dict[Aspect, Floats]
    hashed: dict[Aspect, sparse.csr_array]
    prior: Floats

    @property
    def features(self) -> Features:
        """Return the blocks joined into one set of features, the dense ones first."""
        dense = np.hstack(list(self.dense.values()), dtype=np.float32)
        return Features(dense, sparse.hstack(list(self.hashed.values()), format="csr"), self.prior)

    def parts(self, weights: Floats, centre: Floats) -> dict[Aspect, Floats]:
        """Return each aspect's contribution to the margin, relative to an example at the `centre`."""
        parts = {aspect: np.zeros(len(self.prior), np.float32) for aspect in Aspect}
        start = 0
        for aspect, block in [*self.dense.items(), *self.hashed.items()]:
            columns = slice(start, start := start + block.shape[1])
            parts[aspect] += block @ weights[columns] - centre[columns] @ weights[columns]
        return parts


type Describe = Callable[[Occurrences, Statistics, Precedents], Description]


def describe(
    found: Occurrences,
    statistics: Statistics,
    precedents: Precedents,
    projections: tuple[Floats | None, Floats | None] = (None, None),
) -> Description:
    """Return the candidates' features: one row each, averaged over its occurrences.

    Each vector is the first encoder's followed by the second's.
    """
    spans, both = (
        found.spans,
        [ContextVectors(found, projections[0]), ContextVectors(found, projections[1], second=True)],
    )

    def at(*edges: Integers) -> list[Floats]:
        return [vectors.at(edge) for edge in edges for vectors in both]

    parts = [*map(split_compounds, spans[found.firsts].keys(found.corpus), found.languages, strict=True)]
    dense: dict[Aspect, Any] = _measures(found, statistics) | {
        Aspect.PRECEDENTS: precedents.describe(parts) / 2,
        Aspect.MEANING: np.hstack([*(vectors.of_words() for vectors in both), *at(spans.starts, spans.ends - 1)]),
        Aspect.CONTEXT: np.hstack(at(spans.starts - 1, spans.ends)) / 2,
    }
    return Description(dense, _labels(found), termhood(found, statistics))


def streamlined(weights: Floats, found: Occurrences) -> tuple[Floats, Describe]:
    """Return weights and a describing function that give the same margins as `describe`, with far less work.

    The model is linear, so each word's vector can be weighted once, before it is averaged into any candidate. The
    result holds only for the candidates in `found`.
    """
    end, width = len(weights) - _HASHED_BLOCKS * _HASHED_COLUMNS, found.corpus.vectors(found.spans.starts[:1]).size
    start = end - _VECTORS * (width + SECOND_WIDTH)
    directions = weights[start:end].reshape(_VECTORS, -1)
    projections = project(found, directions[:, :width]), project(found, directions[:, width:], second=True)
    narrow = np.r_[weights[:start], np.tile(np.eye(_VECTORS, dtype=np.float32), 2).ravel(), weights[end:]]
    return narrow, partial(describe, projections=projections)


def describe_as_published(found: Occurrences, statistics: Statistics, precedents: Precedents) -> Description:
    """Return only the features of Maldonado and Lewis (2016), for comparison."""
    of = columns_of(statistics)
    dense = {Aspect.RARITY: np.column_stack([of[name] for name in _CONTRASTS])}
    hashed = {Aspect.PATTERN: _one_hot(found, [(1, _patterns(found))]), Aspect.SPELLING: 3 * _trigrams(found)}
    return Description(dense, hashed, np.zeros(len(statistics), np.float32))


def _measures(found: Occurrences, statistics: Statistics) -> dict[Aspect, Floats]:
    """Return the dense features that come from the statistics, by aspect."""
    of = columns_of(statistics)
    columns: dict[Aspect, list[Any]] = {
        Aspect.FREQUENCY: [of["count"], of["reports"], of["earlier"], of["standalone"]],
        Aspect.BOUNDS: [of["left_bound"], of["right_bound"], of["cohesion"]],
        Aspect.RARITY: [
            of["word_rate"] - of["common"],
            of["head_rate"] - of["head_common"],
            *(of[name] - _MIDDLING_COMMONNESS for name in ("common", "head_common", "first_common", "rarest")),
            *(of[name] for name in _CONTRASTS),
        ],
        Aspect.SUBJECT: [of["subject"] / 2, of["company"] / 2],
        Aspect.DEFINITION: [2 * of["defined"]],
    }
    # A word alone and a phrase are judged by different standards.
    single = found.mean(found.spans.sizes == 1)
    return {aspect: np.column_stack([*some, *(c * single for c in some)]) / 2 for aspect, some in columns.items()}


def _labels(found: Occurrences) -> dict[Aspect, sparse.csr_array]:
    """Return the hashed features: POS pattern, trigrams, and the word, tag and shape on both sides of each edge."""
    corpus, spans = found.corpus, found.spans
    words, tags = _hashed(corpus.keys)[corpus.form_at], _hashed(corpus.tags)[corpus.tag_at]
    shapes = _hashed(map(_shape, corpus.forms))[corpus.form_at]
    before, first, last, after = spans.starts - 1, spans.starts, spans.ends - 1, spans.ends
    single = spans.sizes == 1
    form = [(1, _patterns(found)), (0.5, spans.sizes), *((0.5, tags[edge] + single) for edge in (first, last))]
    around = [
        *(label for edge in (before, after) for label in (words[edge], tags[edge] + single)),
        *(kind[left] * 31 + kind[right] for kind in (tags, shapes) for left, right in ((before, first), (last, after))),
    ]
    return {
        Aspect.PATTERN: _one_hot(found, form),
        Aspect.PRECEDENTS: _one_hot(found, [(0.7, words[first]), (0.7, words[last])]),
        Aspect.CONTEXT: _one_hot(found, [(0.5, label) for label in around]),
        Aspect.SPELLING: _one_hot(found, [(0.5, shapes[first] * 31 + shapes[last] + single)]) + _trigrams(found),
    }


def _patterns(found: Occurrences) -> Integers:
    patterns, pattern_at = found.patterns
    return _hashed(patterns)[pattern_at]


def _one_hot(found: Occurrences, labels: list[tuple[float, Integers]]) -> sparse.csr_array:
    """Hash labels into one-hot columns, averaged by candidate. Each kind of label is a weight and a number per span."""
    columns = np.concatenate([(label + 7919 * kind) % _HASHED_COLUMNS for kind, (_, label) in enumerate(labels)])
    weights = np.concatenate([weight * found.shares for weight, _ in labels])
    rows = np.tile(found.owners, len(labels))
    return sparse.csr_array((weights, (rows, columns)), (len(found.counts), _HASHED_COLUMNS))


def _trigrams(found: Occurrences) -> sparse.csr_array:
    """Return each candidate's hashed character trigrams, scaled to unit length."""
    corpus, (inside, positions) = found.corpus, found.spans.words()
    used, form_at = np.unique(corpus.form_at[positions], return_inverse=True)
    padded = (f" {corpus.keys[form]} " for form in used.tolist())
    grams = [[word[i : i + 3] for i in range(len(word) - 2)] for word in padded]
    sizes = np.array([len(of_form) for of_form in grams])
    forms = np.repeat(np.arange(len(grams)), sizes)
    columns = _hashed(gram for of_form in grams for gram in of_form) % _HASHED_COLUMNS
    of_forms = sparse.csr_array((np.ones(len(forms), np.float32), (forms, columns)), (len(grams), _HASHED_COLUMNS))
    weights = (found.shares / np.sqrt(np.maximum(np.bincount(inside, sizes[form_at]), 1)))[inside].astype(np.float32)
    return sparse.csr_array((weights, (found.owners[inside], form_at)), (len(found.counts), len(grams))) @ of_forms


@lru_cache(maxsize=2**17)
def _shape(form: str) -> str:
    """Return the word's shape, with runs cut to two: "Valve123" gives "Xxx99"."""
    classes = "".join("X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in form)
    return re.sub(r"(.)\1+", r"\1\1", classes)


def _hashed(texts: Iterable[str]) -> Integers:
    return np.array([zlib.crc32(text.encode()) for text in texts], np.int64)


def taught_by(session: Session, decision_ids: list[int]) -> dict[int, tuple[str, bool]]:
    """Return each decision's folded term, with its compounds split, and whether it was accepted, by decision id."""
    language = func.coalesce(Term.language, ENGLISH)
    query = select(Decision.id, col(Decision.shown)["label"].as_string(), language, Decision.verdict)
    query = query.outerjoin(Term, col(Term.id) == Decision.candidate_id)
    rows = session.exec(query.where(among(session, col(Decision.id), decision_ids)))
    return {
        id_: (split_compounds(fold(label, code), code), verdict is Verdict.ACCEPT) for id_, label, code, verdict in rows
    }


class Precedents:
    """A tally of the accepted and rejected candidates, and of their words."""

    def __init__(self) -> None:
        self._verdicts: dict[str, int] = {}
        self._accepted: Counter[str] = Counter()
        self._rejected: Counter[str] = Counter()
        self._inside_accepted: set[str] = set()

    def add(self, key: str, accepted: bool) -> None:
        """Record a decision on the candidate with this folded form."""
        self._verdicts[key] = 1 if accepted else -1
        words = key.split()
        (self._accepted if accepted else self._rejected).update([*words, f"^{words[0]}", f"{words[-1]}$"])
        if accepted:
            ends = range(1, len(words) + 1)
            self._inside_accepted.update(" ".join(words[start:end]) for end in ends for start in range(end))

    def describe(self, keys: list[str]) -> Floats:
        """Return a row of features for each key: the verdicts on its parts, and how often its words were accepted."""
        split = [key.split() for key in keys]
        words, word_at = numbered([*chain.from_iterable(split)])
        sizes = np.array([*map(len, split)])
        firsts = np.cumsum(sizes) - sizes
        first, last = word_at[firsts], word_at[firsts + sizes - 1]
        rests = (key.partition(" ")[2] for key in keys), (key.rpartition(" ")[0] for key in keys)
        of_word, lifts = self._verdicts_on(words), self._lifts(words, "{}")[word_at]
        parts = [*map(self._verdicts_on, rests), of_word[first], of_word[last]]
        columns = [
            *(part > 0 for part in parts),
            *(part < 0 for part in parts),
            self._lifts(words, "^{}")[first],
            self._lifts(words, "{}$")[last],
            *(extreme.reduceat(lifts, firsts) for extreme in (np.minimum, np.maximum)),
            np.add.reduceat(lifts, firsts) / sizes,
            np.fromiter(map(self._inside_accepted.__contains__, keys), bool),
        ]
        return np.stack(columns, axis=1, dtype=np.float32)

    def _verdicts_on(self, keys: Iterable[str]) -> Integers:
        """Return 1 for each accepted key, -1 for each rejected one, and 0 for the rest."""
        return np.fromiter(map(self._verdicts.get, keys, repeat(0)), np.int64)

    def _lifts(self, words: list[str], marking: str) -> Floats:
        """Return the log of how much more often than usual each word's candidates were accepted.

        `marking` counts the word anywhere ("{}"), only as the first ("^{}") or only as the last ("{}$").
        """
        base = (self._accepted.total() + 1) / (self._accepted.total() + self._rejected.total() + 2)
        marked = [*map(marking.format, words)]
        accepted, rejected = (np.array([*map(by.get, marked, repeat(0))]) for by in (self._accepted, self._rejected))
        lifts: Floats = np.log((accepted + 0.5) / ((accepted + rejected) * base + 0.5))
        return lifts
