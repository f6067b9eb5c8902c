"""Reading what each accepted topic's classifier learns from.

No topic reads another's seeds or filings, so work on one topic leaves the others as they are.
"""

from collections import defaultdict
from collections.abc import Mapping, Set
from dataclasses import replace
from typing import NamedTuple, Self

from sqlmodel import Session, col, or_, select

from curation.topics.classifier import Examples, spread
from curation.topics.members import (
    accepted_candidates,
    canonical_ids,
    checked_reports,
    expert_filings,
    proposed_members,
)
from curation.topics.seeds import matches
from models.bulk import among
from models.steering import Action, Capture, ExpertFiling, TopicChange
from models.tables import Batch, Report, Topic
from models.vocabulary import Status

# The background has up to this many reports of each kind, so that the work of training does not grow with history.
_MOST_IN_BACKGROUND = 2000


class Background(NamedTuple):
    """The reports that every topic is set against: a random `sample` of all, and members of `accepted` candidates."""

    sample: set[int]
    accepted: set[int]

    @classmethod
    def read(cls, session: Session, reports: Set[int]) -> Self:
        """Sample from the finished batches and from `reports`. Later ones may be only partly analysed."""
        known = or_(Batch.has_topics, among(session, col(Report.id), reports))
        # A fingerprint is a hash, so this order is random, and the sample changes little from batch to batch.
        sample = select(Report.id).join(Batch).where(known).order_by(col(Report.fingerprint))
        candidates = defaultdict(list)
        for topic, members in sorted(proposed_members(session, accepted_candidates(session)).items()):
            for report in members:
                candidates[report].append(topic)
        return cls(set(session.exec(sample.limit(_MOST_IN_BACKGROUND))), spread(candidates, _MOST_IN_BACKGROUND))


def read_examples(session: Session) -> dict[int, Examples]:
    """Return each accepted topic's examples, with those of the topics merged into it. `with_seeds` completes them."""
    home = canonical_ids(session)
    examples = {topic: Examples() for topic in sorted(set(home.values()))}
    chances = checked_reports(session)
    for (report, topic), belongs in expert_filings(session, home).items():
        examples[topic].said[report] = belongs
        if report in chances:
            examples[topic].chances[report] = chances[report]
    of_other_parts = _of_other_parts(session, home)
    for topic, members in proposed_members(session, home).items():
        examples[home[topic]].proposed.update(members)
        examples[home[topic]].inherited.update(members if topic in of_other_parts else ())
    for report, topic in session.exec(select(Capture.report_id, Capture.topic_id)):
        if topic in home:
            examples[home[topic]].captured.add(report)
    for topic, reports in [*of_other_parts.items(), *_labelled_otherwise(session, home).items()]:
        examples[home[topic]].unlikely.update(reports)
    return examples


def _of_other_parts(session: Session, home: Mapping[int, int]) -> dict[int, set[int]]:
    """Return, for each part of a split topic, the reports that the split gave to any of the parts."""
    query = select(Topic.id, Topic.split_from).where(col(Topic.split_from).is_not(None))
    wholes, of_whole = dict(session.exec(query.where(Topic.status != Status.SUPERSEDED)).all()), defaultdict(set)
    for part, members in proposed_members(session, wholes).items():
        of_whole[wholes[part]].update(members)
    return {part: of_whole[whole] for part, whole in wholes.items() if part in home}


def _labelled_otherwise(session: Session, home: Mapping[int, int]) -> dict[int, set[int]]:
    """Return, for each topic that an imported table of labels has, all the reports of that table."""
    query = select(ExpertFiling.change_id, ExpertFiling.topic_id, ExpertFiling.report_id).join(TopicChange)
    imported = query.where(TopicChange.action == Action.IMPORT, col(TopicChange.undone_by).is_(None))
    reports, changes = defaultdict[int, set[int]](set), defaultdict(set)
    for change, topic, report in session.exec(imported):
        reports[change].add(report)
        changes[topic].add(change)
    return {topic: set[int]().union(*map(reports.__getitem__, own)) for topic, own in changes.items() if topic in home}


def with_seeds(session: Session, examples: Mapping[int, Examples], reports: Set[int]) -> dict[int, Examples]:
    """Return the examples, with those of the reports that mention or deny a topic's seeds or have an excluding word."""
    if not examples:
        return {}
    found = matches(session, reports)
    return {topic: replace(own, **found[topic]._asdict()) for topic, own in examples.items()}
