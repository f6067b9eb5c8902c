"""What can be a topic's keyword."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np
from numpy.typing import NDArray

from curation.terms.spans import BARRIERS, LONGEST_TERM, Spans
from curation.text.content_words import CONTENT, NOUNS
from curation.text.corpus import Corpus
from curation.topics.boilerplate import boilerplate

_COMPOUND_LENGTHS = (3, 4)


@dataclass(frozen=True, slots=True)
class Phrases:
    """Those of each report, by report id. `terms` are the accepted terms among them."""

    of_report: dict[int, list[str]]
    terms: set[str]


def find_phrases(corpus: Corpus, accepted: dict[str, str]) -> Phrases:
    """Accepted terms (given by key) whole, and outside them nouns, pairs and compounds. No boilerplate."""
    spans = _phrase_spans(corpus, accepted)
    distinct, distinct_at = spans.distinct(corpus.form_at)
    keys = distinct.joined(corpus.keys, corpus.form_at)
    plain = [form if any(map(str.isupper, form[1:])) else form.lower() for form in corpus.forms]
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    counts = np.bincount(distinct_at).tolist()
    for key, spelling, count in zip(keys, distinct.joined(plain, corpus.form_at), counts, strict=True):
        spellings[key][spelling] = spellings[key].get(spelling, 0) + count
    shown = {key: accepted.get(key) or max(of_key, key=of_key.__getitem__) for key, of_key in spellings.items()}
    ids, rows = corpus.reports
    rows = rows[corpus.passage_at(spans.starts)]
    phrases = np.array([shown[key] for key in keys], object)[distinct_at[np.argsort(rows, kind="stable")]].tolist()
    bounds = pairwise([0, *np.cumsum(np.bincount(rows, minlength=len(ids))).tolist()])
    of_report = {id_: phrases[start:end] for id_, (start, end) in zip(ids.tolist(), bounds, strict=True)}
    return Phrases(of_report, {accepted[key] for key in shown.keys() & accepted.keys()})


def accepted_spans(corpus: Corpus, accepted: Collection[str], shared: NDArray[np.bool_]) -> Spans:
    """The longest accepted term at each place, from left to right."""
    beginnings = {part for key in accepted for part in accumulate(key.split(" "), "{} {}".format)}
    opens = corpus.by_position([key in beginnings for key in corpus.keys]) & ~corpus.has_tag(BARRIERS) & ~shared
    starts, content, longest = np.flatnonzero(opens), corpus.has_tag(CONTENT), np.zeros(len(corpus), np.int64)
    for size in range(1, LONGEST_TERM + 1):
        distinct, distinct_at = Spans(starts, starts + size).distinct(corpus.form_at)
        keys = distinct.joined(corpus.keys, corpus.form_at)
        whole, begun = (np.array([key in some for key in keys], bool)[distinct_at] for some in (accepted, beginnings))
        # The acronym IN must not make a term of every "in".
        longest[starts[whole & (content[starts] | (size > 1))]] = size
        starts = starts[begun]
    kept, free = [], 0
    for start, size in zip(np.flatnonzero(longest).tolist(), longest[longest > 0].tolist(), strict=True):
        if start >= free:
            kept.append(start)
            free = start + size
    starts = np.array(kept, np.int64)
    return Spans(starts, starts + longest[starts])


def _phrase_spans(corpus: Corpus, accepted: Collection[str]) -> Spans:
    shared = boilerplate(corpus)
    terms = accepted_spans(corpus, accepted, shared)
    free = corpus.by_position([len(form) > 1 and form[0].isalpha() for form in corpus.forms]) & ~shared
    free[terms.words()[1]] = False
    noun = free & corpus.has_tag(NOUNS)
    modifier = noun | free & corpus.has_tag({"JJ"})
    singles, pairs = np.flatnonzero(noun), np.flatnonzero(modifier[:-1] & noun[1:])
    first, end = np.flatnonzero(np.diff(np.r_[False, modifier, False])).reshape(-1, 2).T
    compound = np.isin(end - first, _COMPOUND_LENGTHS) & noun[end - 1]
    return Spans(
        np.r_[terms.starts, singles, pairs, first[compound]], np.r_[terms.ends, singles + 1, pairs + 2, end[compound]]
    )
