"""How a topic's keywords differ between periods or classes."""

from collections import Counter
from copy import copy

from curation.insight.findings import GroupKeywords, Wordings
from curation.insight.fitted import Fitted
from curation.insight.grouping import Grouping
from curation.topics.keywords import KEYWORDS_SHOWN, distinct

# With fewer, the keywords are those of one report.
_FEWEST_REPORTS = 2
_MOST_GROUPS = 200


def wordings(fitted: Fitted, row: int, grouping: Grouping) -> Wordings:
    """Periods are classes too: BERTopic's `topics_over_time` is the same sum, for timestamps."""
    sample, label = fitted.sample, fitted.labels[row]
    pairs = [(id_, group) for id_ in sample.members[row] for group in grouping.of_report.get(id_, ())]
    sampled = Counter(group for _, group in pairs)
    kept = {group for group, count in sampled.most_common(_MOST_GROUPS) if count >= _FEWEST_REPORTS}
    pairs = [pair for pair in pairs if pair[1] in kept]
    # It takes one class for each document that it was fitted on, and a report may be in several or none.
    model = copy(fitted.model)
    model.topics_ = [label] * len(pairs)
    texts, classes = fitted.texts_of(id_ for id_, _ in pairs), [group for _, group in pairs]
    found = (
        dict(model.topics_per_class(texts, classes, global_tuning=False)[["Class", "Words"]].values) if pairs else {}
    )
    overall = distinct(fitted.keywords(label))[:KEYWORDS_SHOWN]
    usual = {word for keyword in overall for word in keyword.split()}
    sizes = Counter(group for id_ in sample.topics[row].reports for group in grouping.of_report.get(id_, ()))
    groups = []
    for group in filter(kept.__contains__, grouping.groups):
        keywords = distinct([word for word in found[group].split(", ") if word])
        groups.append(
            GroupKeywords(group, sizes[group], keywords, [k for k in keywords if not usual.issuperset(k.split())])
        )
    return Wordings(grouping.by, overall, groups)
