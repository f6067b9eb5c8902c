"""How a topic's keywords differ between periods or classes."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from copy import copy

from curation.insight.findings import GroupKeywords, Wordings
from curation.insight.fitted import Fitted, as_text
from curation.insight.grouping import Grouping
from curation.topics.keywords import KEYWORDS_SHOWN, distinct
from curation.topics.telling import telling_phrases

# With fewer, the keywords are those of one report.
_FEWEST_REPORTS = 2
_MOST_GROUPS = 200
_LIFT, _DISTINCTIVE = 1.5, 5


def wordings(fitted: Fitted, row: int, grouping: Grouping) -> Wordings:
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
    """Periods are classes too: BERTopic's `topics_over_time` is the same sum, for timestamps."""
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
    """What a group's reports say much more often than the topic's do. Their best keywords hardly show that."""
    everywhere, found = _reports_with(phrases, phrases), {}
    for (group, reports), telling in zip(members.items(), telling_phrases([*members.values()], phrases), strict=True):
        inside = _reports_with(reports, phrases)
        expected = {phrase: everywhere[phrase] * len(reports) / len(phrases) for phrase in telling}
        often = [phrase for phrase in telling if inside[phrase] >= max(_FEWEST_REPORTS, _LIFT * expected[phrase])]
        found[group] = distinct(often)[:_DISTINCTIVE]
    return found


def _reports_with(reports: Iterable[int], phrases: dict[int, list[str]]) -> Counter[str]:
    return Counter(phrase for id_ in reports for phrase in set(phrases[id_]))
