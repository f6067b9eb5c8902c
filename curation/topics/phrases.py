"""Finding the phrases that can be a topic's keywords, and ranking them by keyness."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from math import log

import numpy as np
from numpy.typing import NDArray
from sqlmodel import Session, col, select

from curation.terms.spans import BARRIERS, LONGEST_TERM, Spans
from curation.text.corpus import CONTENT, NOUNS, Corpus
from curation.text.folding import fold, fold_word
from curation.text.languages import is_link, language_of
from curation.topics.boilerplate import boilerplate
from models.tables import Term, Topic
from models.vocabulary import Status

_COMPOUND_LENGTHS = (3, 4)
KEYWORDS_KEPT = 30


@dataclass(frozen=True, slots=True)
class Phrases:
    """Each report's phrases and its language, by report id. `terms` are the accepted terms among the phrases."""

    of_report: dict[int, list[str]]
    terms: set[str]
    languages: dict[int, str] = field(default_factory=dict)

    def in_each_language(self, keywords: Iterable[str], reports: Collection[int]) -> list[str]:
        """Return the best of some reports' ranked keywords, with the reports' languages taking turns.

        Each language has one among the first, and then as many as its share of the reports.
        """
        sizes, turns, places = Counter(map(self.languages.get, reports)), Counter[str | None](), {}
        # A phrase that languages share counts for the commonest, so that the others' turns go to their own words.
        rarest_first = sorted(reports, key=lambda id_: (sizes[self.languages.get(id_)], id_))
        found_in = {phrase: self.languages.get(id_) for id_ in rarest_first for phrase in self.of_report[id_]}
        for keyword in keywords:
            language = found_in.get(keyword) or max(sizes, key=sizes.__getitem__)
            places[keyword] = turns[language] / sizes[language], -sizes[language]
            turns[language] += 1
        return sorted(places, key=places.__getitem__)[:KEYWORDS_KEPT]

    @property
    def is_multilingual(self) -> bool:
        return len(set(self.languages.values())) > 1


def find_phrases(corpus: Corpus, accepted: dict[str, str]) -> Phrases:
    """Return each report's phrases: accepted terms whole, and outside them nouns, word pairs and compounds.

    `accepted` maps folded forms to the terms' texts. Boilerplate is left out, and imported abbreviations are spelled
    out.
    """
    spans = _phrase_spans(corpus, accepted)
    distinct, distinct_at = spans.distinct(corpus.form_at)
    forms = list(zip(corpus.spelled_out, corpus.languages, strict=True))
    folded = [" ".join(fold_word(word, language) for word in form.split(" ")) for form, language in forms]
    keys, plain = distinct.joined(folded, corpus.form_at), [_as_keyword(*one) for one in forms]
    spellings: dict[str, dict[str, int]] = defaultdict(dict)
    counts = np.bincount(distinct_at).tolist()
    for key, spelling, count in zip(keys, distinct.joined(plain, corpus.form_at), counts, strict=True):
        spellings[key][spelling] = spellings[key].get(spelling, 0) + count
    shown = {
        key: accepted.get(key) or max(of_key, key=of_key.__getitem__).replace("' ", "'")
        for key, of_key in spellings.items()
    }
    ids, rows = corpus.reports
    rows = rows[corpus.passage_at(spans.starts)]
    phrases = np.array([shown[key] for key in keys], object)[distinct_at[np.argsort(rows, kind="stable")]].tolist()
    bounds = pairwise([0, *np.cumsum(np.bincount(rows, minlength=len(ids))).tolist()])
    of_report = {id_: phrases[start:end] for id_, (start, end) in zip(ids.tolist(), bounds, strict=True)}
    languages = {passage.report_id: passage.language for passage in corpus.passages}
    return Phrases(of_report, {accepted[key] for key in shown.keys() & accepted.keys()}, languages)


def _as_keyword(form: str, language: str) -> str:
    """Return a word without a capital that only opened its sentence."""
    return form if any(map(str.isupper, form[1:])) or language_of(language).capitalises_nouns else form.lower()


def accepted_spans(corpus: Corpus, accepted: Collection[str], shared: NDArray[np.bool_]) -> Spans:
    """Return the spans of accepted terms without overlaps, taking the longest at each place from left to right.

    None starts in the boilerplate that `shared` marks.
    """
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
    after = head_first_spans(corpus, free)
    return Spans(
        np.r_[terms.starts, singles, pairs, first[compound], after.starts],
        np.r_[terms.ends, singles + 1, pairs + 2, end[compound], after.ends],
    )


def head_first_spans(corpus: Corpus, free: NDArray[np.bool_]) -> Spans:
    """Return the Romance phrases among the `free` words: a noun and its adjective, or as in pompe à chaleur."""
    noun = free & corpus.has_tag(NOUNS) & corpus.head_first
    links = corpus.by_position(corpus.by_form(is_link))
    pairs = np.flatnonzero(noun[:-1] & (free & corpus.has_tag({"JJ"}))[1:])
    linked = np.flatnonzero(noun[:-2] & links[1:-1] & noun[2:])
    return Spans(np.r_[pairs, linked], np.r_[pairs + 2, linked + 3])


def accepted_terms(session: Session) -> dict[str, str]:
    """Return the accepted terms' texts, by their folded forms in lower case."""
    query = select(Term.text, Term.language).where(Term.status == Status.ACCEPTED).order_by(col(Term.id))
    return {fold(text, language).lower(): text for text, language in session.exec(query)}


def read_phrases(session: Session, corpus: Corpus) -> Phrases:
    """Return the corpus's phrases, given the workspace's accepted terms."""
    return find_phrases(corpus, accepted_terms(session))


def keywords_by_keyness(groups: list[Collection[int]], phrases: Phrases) -> list[list[str]]:
    """Rank each group's phrases by their contribution to its KL divergence from all the reports, and return the best.

    It needs no model to be loaded.
    """
    of_report = phrases.of_report
    everywhere = Counter(phrase for own in of_report.values() for phrase in set(own))
    keywords = []
    for group in groups:
        inside = Counter(phrase for id_ in group for phrase in set(of_report[id_]))
        lifts = {phrase: count / len(group) * len(of_report) / everywhere[phrase] for phrase, count in inside.items()}
        # In a group of all the reports no phrase diverges, and the commonest say most.
        ranked = sorted(lifts, key=lambda one: (-(inside[one] - 0.5) * log(lifts[one]), -inside[one], one))
        keywords.append(phrases.in_each_language((phrase for phrase in ranked if lifts[phrase] >= 1), group))
    return keywords


def describe_made_topics(session: Session, corpus: Corpus, examples: Mapping[int, set[int]]) -> None:
    """Set the keywords of each topic that an expert made from examples without seeds, by keyness in its examples."""
    groups = defaultdict(list)
    for report, topics in examples.items():
        for topic_id in topics:
            groups[topic_id].append(report)
    made = select(Topic).where(col(Topic.batch_id).is_(None), col(Topic.split_from).is_(None))
    accepted = session.exec(made.where(Topic.status == Status.ACCEPTED))
    if bare := [topic for topic in accepted if not topic.features and topic.seeds is None and topic.id in groups]:
        found = keywords_by_keyness([groups[topic.id] for topic in bare], read_phrases(session, corpus))
        for topic, keywords in zip(bare, found, strict=True):
            topic.keywords = keywords
