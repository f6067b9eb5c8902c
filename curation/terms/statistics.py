"""The statistics of a candidate, which are measured once, on the whole of its batch."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray

from curation.terms.candidates import Occurrences
from curation.terms.spans import Spans
from curation.terms.vectors import ContextVectors
from curation.text.abbreviations import defined
from curation.text.compounds import compound_parts
from curation.text.corpus import NOUNS, Corpus
from curation.text.directions import lengths, unit
from curation.text.languages import is_link
from curation.text.passages import BREAK, Floats, Integers, numbered, unpack_vectors
from curation.text.rejoining import is_known

# One row a candidate, stored as it is. Rates and commonness are on the Zipf scale: log10 of uses in a billion words.
type Statistics = NDArray[np.void]
_NAMES = """
    count reports earlier left_bound right_bound standalone cohesion word_rate head_rate defined
    common head_common first_common rarest general_relevance general_cohesion history_relevance history_cohesion
    subject company weakest numbered heading name acronym foreign relational
"""
STATISTICS = np.dtype([(name, "<f2") for name in _NAMES.split()])
_LEADERS = 150
# In log odds. Phrases show the field better than single words do, many of which are only formal.
_LEAD_OF_PHRASES = 2
_VECTORS_AT_ONCE = 4096
_CONTENDERS = 0.1
_PROPER = {"NNP", "NNPS"}
# In words.
_NEARBY, _LONGEST_HEADING = 10, 6


def unpack_statistics(packed: Iterable[bytes]) -> Statistics:
    """Return stored statistics. Those that an earlier release did not measure are 0, which says nothing."""
    return np.frombuffer(b"".join(one.ljust(STATISTICS.itemsize, b"\0") for one in packed), STATISTICS)


def fill(statistics: Statistics, columns: Mapping[str, NDArray[Any]]) -> None:
    """Write the named columns into `statistics`, in place."""
    for name, values in columns.items():
        statistics[name] = values


def columns_of(statistics: Statistics) -> dict[str, Floats]:
    """Return each statistic as a float32 column, by name."""
    return {name: statistics[name].astype(np.float32) for name in _NAMES.split()}


def counted(found: Occurrences, earlier: Integers) -> dict[str, NDArray[Any]]:
    """Return the statistics that come from counting occurrences. `earlier` is each one's count in earlier batches."""
    corpus, spans, counts = found.corpus, found.spans, found.counts
    words = corpus.key_at
    frequency = np.bincount(words)[words]
    rate = np.log10(frequency / len(corpus) * 1e9)
    noun = corpus.has_tag(NOUNS)
    modifier, head_first = noun | corpus.has_tag({"JJ"}), corpus.head_first
    # Whether the word at each position would make a longer phrase of one that follows it, or of one that precedes it.
    linked = corpus.by_position(corpus.by_form(is_link)) & np.roll(noun, -1)
    leads, follows = np.where(head_first, noun, modifier), np.where(head_first, modifier | linked, noun)
    forms = defined(corpus)
    starts, ends = np.r_[forms.short_starts, forms.long_starts], np.r_[forms.short_ends, forms.long_ends]
    return {
        "count": np.log(counts),
        "reports": np.log(found.reports[0]),
        "earlier": np.log1p(earlier),
        "left_bound": _commonest_share(found, words[spans.starts - 1], leads[spans.starts - 1]),
        "right_bound": _commonest_share(found, words[spans.ends], follows[spans.ends]),
        "standalone": np.log1p(found.mean(~leads[spans.starts - 1] & ~follows[spans.ends]) * counts),
        "cohesion": counts / found.per_word(frequency),
        "word_rate": found.per_word(rate),
        "head_rate": found.mean(rate[spans.heads(corpus)]),
        "defined": found.mean(np.isin(spans.starts * len(corpus) + spans.ends, starts * len(corpus) + ends)) > 0,
    }


def _is_unknown(form: str, language: str) -> bool:
    return form.isalpha() and form.islower() and not is_known(form, language) and not compound_parts(form, language)


def usage(found: Occurrences) -> dict[str, Floats]:
    """Return the signs, each from 0 to 1, that a candidate is used as something other than a term.

    They come from how the batch uses its words, so they need no list of units, time zones or names.
    """
    corpus, spans = found.corpus, found.spans
    words = corpus.key_at

    def share(flags: NDArray[np.bool_]) -> Floats:
        """Return for each position the share of its word's uses that are flagged. One use proves little."""
        return np.asarray(np.bincount(words, flags) / (np.bincount(words) + 1), np.float32)[words]

    def is_(test: Callable[[str], bool]) -> NDArray[np.bool_]:
        return corpus.by_position([*map(test, corpus.forms)])

    number, capital, proper = corpus.has_tag({"NUMBER"}), is_(lambda form: form[0].isupper()), corpus.has_tag(_PROPER)
    never_small = share(is_(str.islower)) == 0
    # In "Unit 2 turbine" the number belongs to the word before it.
    after_amount = np.roll(number & ~np.roll(proper & is_(str.istitle), 1), 1)
    after_amount |= np.roll(after_amount & corpus.has_form({"(", "["}), 1)
    unknown = corpus.by_position(corpus.by_form(_is_unknown))
    nearby = np.convolve(unknown, np.full(2 * _NEARBY + 1, 1 / (2 * _NEARBY + 1)))[_NEARBY:-_NEARBY]
    return {
        # A unit or time zone follows a number, and a regulation, figure or table has one after it.
        "numbered": found.highest(np.maximum(share(after_amount), share(capital & np.roll(number, -1)))),
        "heading": found.mean(_in_heading(corpus)[spans.starts]),
        "name": found.highest(never_small & proper & is_(str.istitle)),
        "acronym": found.highest(never_small & is_(lambda form: form.removesuffix("s").isupper())),
        "foreign": found.mean(nearby[spans.starts]),
        # A noun that mostly has "of" after it says little by itself: number, kind, lack.
        "relational": found.mean(share(np.roll(corpus.has_form({"of"}), -1))[spans.ends - 1]),
    }


def _in_heading(corpus: Corpus) -> NDArray[np.bool_]:
    """Return a mask of the words in a form's headings: the few from the start of a line or sentence to a colon."""
    bounds = np.flatnonzero(corpus.has_tag({BREAK}) | corpus.has_form({".", ":"}))
    runs = Spans(bounds[:-1] + 1, bounds[1:])
    headings = runs[np.flatnonzero(corpus.has_form({":"})[runs.ends] & (runs.sizes <= _LONGEST_HEADING))]
    return np.isin(np.arange(len(corpus)), headings.words()[1])


def _commonest_share(found: Occurrences, neighbours: Integers, counting: NDArray[np.bool_]) -> Floats:
    """Return the share of each candidate's occurrences that have its commonest neighbour, among those `counting`.

    A candidate that nearly always has the same word beside it is a piece of a longer term.
    """
    width = neighbours.max() + 1
    pairs, repeats = np.unique((found.owners * width + neighbours)[counting], return_counts=True)
    most = np.zeros(len(found.counts))
    np.maximum.at(most, pairs // width, repeats)
    return (most / (found.counts + 1)).astype(np.float32)


def centrality(found: Occurrences, odds: Floats) -> dict[str, Floats]:
    """Return each candidate's similarity to the batch's mean vector (`subject`) and likeliest terms (`company`).

    Both are in standard deviations among the best-ranked candidates, so that they mean the same in every batch. Each
    language is measured by itself, since a word's vector tells its language too.
    """
    codes, code_at = numbered(found.languages)
    nearness = np.zeros((len(odds), 2), np.float32)
    for chosen in (code_at == code for code in range(len(codes))):
        nearness[chosen] = _nearness(found.of(chosen), odds[chosen])
    return {"subject": nearness[:, 0], "company": nearness[:, 1]}


def _nearness(found: Occurrences, odds: Floats) -> Floats:
    """Return the two measures of `centrality` as columns, for candidates of one language."""
    places = np.argsort(np.argsort(-odds - _LEAD_OF_PHRASES * (found.mean(found.sizes) > 1), kind="stable"))
    everything = ContextVectors(found.of(places % max(len(odds) // 2000, 1) == 0)).of_words().mean(axis=0)
    leaders = unit(ContextVectors(found.of(places < _LEADERS)).of_words() - everything).mean(axis=0)
    # A transformer's layers share one space, so a word's vector can be set against a sentence's.
    subject = np.resize(
        unpack_vectors([passage.vector for passage in found.corpus.passages]).mean(axis=0), len(leaders)
    )

    def near(some: Occurrences) -> Floats:
        vectors = ContextVectors(some).of_words()
        to_subject = vectors @ subject / lengths(vectors)
        vectors -= everything
        return np.column_stack([to_subject, vectors @ leaders / lengths(vectors)])

    # In reading order, so that the candidates of one part share their words.
    order = np.argsort(found.spans.starts[found.firsts], kind="stable")
    parts = (delayed(near)(some) for _, some in found.reordered(order).in_chunks(_VECTORS_AT_ONCE))
    nearness = np.concatenate(Parallel(-1, "threading")(parts))[np.argsort(order)]
    contenders = nearness[places < max(_CONTENDERS * len(odds), _LEADERS)]
    scaled: Floats = np.clip((nearness - contenders.mean(axis=0)) / (contenders.std(axis=0) + 1e-3), -3, 3)
    return scaled
