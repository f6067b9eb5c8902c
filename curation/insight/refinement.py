"""Refining a topic's c-TF-IDF keywords, and comparing them between periods or classes."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from itertools import islice

import numpy as np

from curation.insight.findings import GroupKeywords, RefinedKeywords, Wordings
from curation.insight.fitted import Fitted, as_text
from curation.reports.grouping import Grouping
from curation.terms.spans import Spans
from curation.text.corpus import NOUNS, Corpus
from curation.text.encoding import Encoder
from curation.text.folding import fold
from curation.text.passages import Floats, numbered
from curation.topics.keywords import KEYWORDS_SHOWN, distinct
from curation.topics.library import mmr
from curation.topics.phrases import Phrases, head_first_spans, keywords_by_keyness
from models.vocabulary import Refinement

_DIVERSITY = 0.4
_PHRASE_SIZES = range(2, 6)
# c-TF-IDF prizes the tagger's mistakes for being rare, so a word must be a noun at least this often.
_LEAST_AS_NOUN = 0.25
# With fewer, the keywords are those of one report.
_FEWEST_REPORTS = 2
_MOST_GROUPS = 200
_LIFT, _DISTINCTIVE = 1.5, 5


def refine(
    fitted: Fitted, rows: Sequence[int], methods: Sequence[Refinement], encoder: Encoder
) -> Iterator[RefinedKeywords]:
    """Yield the keywords of those rows of the sample's topics by each method: c-TF-IDF, KeyBERT, MMR or POS.

    BERTopic's own KeyBERT and POS models would encode and tag the reports again, which takes nearly all the time.
    """
    sample, labels = fitted.sample, fitted.labels
    best = {row: fitted.keywords(labels[row]) for row in rows}
    words = sorted(set[str]().union(*best.values())) if {Refinement.KEYBERT, Refinement.MMR} & {*methods} else []
    vectors = dict(zip(words, encoder.queries(words), strict=True))
    phrases = noun_phrases(sample.corpus) if Refinement.POS in methods else set()

    languages = set(sample.corpus.languages)

    def is_phrase(keyword: str) -> bool:
        return any(fold(keyword, language).lower() in phrases for language in languages)

    def refined(row: int, method: Refinement) -> list[str]:
        if method is Refinement.C_TF_IDF or len(best[row]) <= 1:
            return distinct(best[row])
        if method is Refinement.POS:
            ranked = (one for one in fitted.weights(labels[row]) if " " in one and is_phrase(one))
            return list(islice(ranked, KEYWORDS_SHOWN))
        of_words = np.array([vectors[word] for word in best[row]])
        if method is Refinement.KEYBERT:
            return _nearest(best[row], of_words, sample.vectors(sample.members[row]).mean(axis=0))
        whole = encoder.vectors([" ".join(best[row])])
        varied = mmr(whole, of_words, best[row], _DIVERSITY, min(KEYWORDS_SHOWN, len(of_words)))
        return [word for word in best[row] if word in varied]

    for row in rows:
        topic = sample.topics[row]
        yield from (RefinedKeywords(topic.id, topic.name, one, refined(row, one)[:KEYWORDS_SHOWN]) for one in methods)


def noun_phrases(corpus: Corpus) -> set[str]:
    """Return the corpus's noun phrases, folded: each a noun with nouns or adjectives before it, or a Romance phrase."""
    noun, modifier, found = corpus.has_tag(NOUNS), corpus.has_tag(NOUNS | {"JJ"}), set[str]()
    word_at = numbered(corpus.keys)[1][corpus.form_at]
    usually = np.bincount(word_at, noun) >= _LEAST_AS_NOUN * np.bincount(word_at)
    starts = np.flatnonzero(noun & usually[word_at])
    for size in _PHRASE_SIZES:
        starts = starts[modifier[starts - 1]] - 1
        found.update(Spans(starts, starts + size).joined(corpus.keys, corpus.form_at))
    return found.union(head_first_spans(corpus, np.ones(len(corpus), np.bool_)).joined(corpus.keys, corpus.form_at))


def _nearest(words: list[str], vectors: Floats, aim: Floats) -> list[str]:
    """Return the words whose vectors are nearest to `aim`, nearest first."""
    return distinct([words[at] for at in np.argsort(-vectors @ aim, kind="stable")[: 2 * KEYWORDS_SHOWN]])


def wordings(fitted: Fitted, row: int, grouping: Grouping) -> Wordings:
    """Return a topic's keywords overall, and its keywords and distinctive phrases in each group of its reports."""
    sample, label, members = fitted.sample, fitted.labels[row], defaultdict(list)
    for id_ in sample.members[row]:
        for group in grouping.of_report.get(id_, ()):
            members[group].append(id_)
    largest = sorted(members, key=lambda group: -len(members[group]))[:_MOST_GROUPS]
    kept = {group: members[group] for group in largest if len(members[group]) >= _FEWEST_REPORTS}
    phrases = {id_: sample.phrases.of_report[id_] for id_ in sample.members[row]}
    keywords, distinctive = _per_class(fitted, label, kept), _distinctive(kept, phrases)
    sizes = Counter(group for id_ in sample.topics[row].reports for group in grouping.of_report.get(id_, ()))
    groups = [
        GroupKeywords(name, sizes[name], keywords[name], distinctive[name]) for name in grouping.groups if name in kept
    ]
    return Wordings(grouping.by, distinct(fitted.keywords(label))[:KEYWORDS_SHOWN], groups)


def _per_class(fitted: Fitted, label: int, members: dict[str, list[int]]) -> dict[str, list[str]]:
    """Return a topic's c-TF-IDF keywords in each group.

    Periods are treated as classes, since BERTopic's `topics_over_time` is the same sum for timestamps.
    """
    if not (classes := [group for group, reports in members.items() for _ in reports]):
        return {}
    # It takes one class for each document that it was fitted on, and a report may be in several or none.
    model = copy(fitted.model)
    model.topics_ = [label] * len(classes)
    phrases, texts = fitted.sample.phrases.of_report, list[str]()
    for reports in members.values():
        inside = _reports_with(reports, phrases)
        texts += [as_text(phrase for phrase in phrases[id_] if inside[phrase] >= _FEWEST_REPORTS) for id_ in reports]
    table = model.topics_per_class(texts, classes, global_tuning=False)
    return {row.Class: distinct([word for word in row.Words.split(", ") if word]) for row in table.itertuples()}


def _distinctive(members: dict[str, list[int]], phrases: dict[int, list[str]]) -> dict[str, list[str]]:
    """Return the phrases that each group's reports use much more often than the whole topic's, by keyness.

    A group's best keywords hardly show that difference.
    """
    everywhere, found = _reports_with(phrases, phrases), {}
    for (group, reports), keywords in zip(
        members.items(), keywords_by_keyness([*members.values()], Phrases(phrases, set())), strict=True
    ):
        inside = _reports_with(reports, phrases)
        expected = {phrase: everywhere[phrase] * len(reports) / len(phrases) for phrase in keywords}
        often = [phrase for phrase in keywords if inside[phrase] >= max(_FEWEST_REPORTS, _LIFT * expected[phrase])]
        found[group] = distinct(often)[:_DISTINCTIVE]
    return found


def _reports_with(reports: Iterable[int], phrases: dict[int, list[str]]) -> Counter[str]:
    """Count how many of the reports have each phrase."""
    return Counter(phrase for id_ in reports for phrase in set(phrases[id_]))
