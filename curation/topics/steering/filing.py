"""Experts' own filings of reports."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime
from itertools import product

from sqlmodel import Session, col, select

from curation.errors import InputError, StaleError
from curation.ids import public_id
from curation.learning.aliases import Aliases
from curation.messages import counted
from curation.reports.batches import report_ids
from curation.topics.lookup import find_topic
from curation.topics.members import canonical_ids
from curation.topics.odds import Likeliest, likeliest_topics
from curation.topics.steering.changes import Author, Step, live_topic
from curation.topics.steering.reshaping import listed
from curation.topics.steering.results import Change, Suggestion, UncertainFiling
from models.bulk import among, insert_all
from models.steering import Action, ExpertFiling, TopicChange
from models.tables import Report, Topic
from models.vocabulary import Kind, Status

_SHOWN_OF_EACH_END = 25_000


def file_reports(
    session: Session,
    author: Author,
    reports: Sequence[str],
    under: Sequence[str],
    out_of: Sequence[str],
    *,
    seen: int | None = None,
) -> Change:
    """File reports under some topics and take them out of others. A filing that was made later overrules this one."""
    into, away = ({t.id: t for t in (live_topic(session, one) for one in some)} for some in (under, out_of))
    return _file(session, author, reports, into, away, None, None, seen)


def _file(
    session: Session,
    author: Author,
    reports: Sequence[str],
    into: Mapping[int, Topic],
    away: Mapping[int, Topic],
    source: str | None,
    made_at: datetime | None,
    seen: int | None,
) -> Change:
    if not (ids := report_ids(session, reports)):
        raise InputError("No report was named.")
    if not (into or away):
        raise InputError("No topic was named to file the reports under, or to take them out of.")
    if both := into.keys() & away.keys():
        raise InputError(f"A report cannot be both filed under {into[min(both)].name!r} and taken out of it.")
    if seen is not None:
        _refuse_stale(session, author, ids, dict.fromkeys(into, True) | dict.fromkeys(away, False), seen)
    step, told = Step(session, author, Action.FILE, source), []
    if made_at:
        step.row.made_at = min(made_at, step.row.made_at)
    what = counted(len(ids), "report")
    for topics, belongs, words in ((into, True, f"Filed {what} under"), (away, False, f"Took {what} out of")):
        for topic in topics.values():
            pin(step, topic, ids.values(), belongs)
        told += [f"{words} {listed([topic.name or '' for topic in topics.values()])}."] * bool(topics)
    return step.finish(" ".join(told))


def _refuse_stale(session: Session, author: Author, ids: dict[str, int], wanted: dict[int, bool], seen: int) -> None:
    """Refuse to reverse a filing that someone else made after the change `seen`. `wanted` is by topic."""
    query = select(ExpertFiling, TopicChange).join(TopicChange).order_by(col(TopicChange.made_at), col(TopicChange.id))
    query = query.where(among(session, col(ExpertFiling.report_id), ids.values()), col(TopicChange.undone_by).is_(None))
    home, whose = canonical_ids(session), Aliases(session).reviewer
    latest = {(one.report_id, home.get(one.topic_id)): (one, change) for one, change in session.exec(query)}
    for (name, id_), (topic, belongs) in product(ids.items(), wanted.items()):
        if (id_, topic) not in latest:
            continue
        filed, change = latest[id_, topic]
        if filed.belongs != belongs and change.id > seen and whose(change.reviewer) != whose(author.reviewer):
            raise StaleError(change.reviewer, name, change.summary.removesuffix("."))


def pin(step: Step, topic: Topic, reports: Iterable[int], belongs: bool = True) -> None:
    """Record, as part of the step, an expert's filing of the reports under the topic, or out of it."""
    step.touch(topic)
    rows = ({"change_id": step.row.id, "topic_id": topic.id, "report_id": id_, "belongs": belongs} for id_ in reports)
    insert_all(step.session, ExpertFiling, rows)


def check_report(
    session: Session,
    author: Author,
    report: str,
    ticked: Sequence[str],
    shown: Sequence[str] | None,
    seen: int | None = None,
    *,
    source: str | None = None,
    made_at: datetime | None = None,
) -> Change:
    """File a report under the ticked topics, and take it out of the others of those `shown`, or else of all others.

    A shown topic takes its answer even if it has since been merged, retired or split. Its parts take only a no, since a
    yes does not tell which of them is meant.
    """

    def as_now(topic: Topic) -> Topic:
        return session.get_one(Topic, topic.merged_into or topic.id)

    asked = (
        set(canonical_ids(session).values())
        if shown is None
        else {as_now(find_topic(session, one)).id for one in shown}
    )
    found = ((one, as_now(find_topic(session, one))) for one in ticked)
    into = {topic.id: topic if topic.id in asked else live_topic(session, one) for one, topic in found}
    unticked = asked - into.keys()
    parts = select(Topic.id).where(col(Topic.split_from).in_(unticked), Topic.status == Status.ACCEPTED)
    away = {id_: session.get_one(Topic, id_) for id_ in sorted({*unticked, *session.exec(parts)} - into.keys())}
    return _file(session, author, [report], into, away, source, made_at, seen)


def audited(session: Session, chances: Mapping[int, float]) -> list[UncertainFiling]:
    """Return the reports that the audit drew, with what the model makes of them. `chances` are by report."""
    likeliest, found = likeliest_topics(session, chances), []
    for report in (session.get_one(Report, id_) for id_ in chances):
        best, guess = likeliest.get(report.id, Likeliest([]))
        topics = [Suggestion(public_id(Kind.TOPIC, id_), session.get_one(Topic, id_).name or "", p) for id_, p in best]
        name, confidence = (topics[0].name, topics[0].confidence) if topics else (None, None)
        shown = report.name, report.title, both_ends(report.text), [] if guess else topics
        found.append(UncertainFiling(*shown, name, confidence, guess, chances[report.id]))
    return found


def both_ends(text: str) -> str:
    """Return the text, without its middle if it is very long. A report may have been filed for its last page."""
    if (left_out := len(text) - 2 * _SHOWN_OF_EACH_END) <= 0:
        return text
    return f"{text[:_SHOWN_OF_EACH_END]}\n\n[{counted(left_out, 'character')} left out]\n\n{text[-_SHOWN_OF_EACH_END:]}"
