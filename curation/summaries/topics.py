"""Summarising a topic by a line from each of a few typical reports, so that every statement has a source."""

from hashlib import blake2b
from typing import Any

from sqlmodel import Session, col, delete, select

from curation.ids import public_id
from curation.messages import Progress
from curation.reports.rules import ignored_in
from curation.summaries.requests import Line, Request, TopicSummary
from curation.summaries.storing import summaries_of
from curation.text.passages import unpack_vectors
from curation.topics.listing import counted_members
from models.database import Database
from models.summaries import TopicLine
from models.tables import Passage, Report, Topic
from models.vocabulary import Kind

# A quoted summary has one sentence each from `_LINES` of the topic's `_REPORTS_READ` most typical reports.
_REPORTS_READ = 12
_LINES = 3
_PASSAGES_FOR_BACKGROUND = 2000


def stored_summary(session: Session, topic: Topic, request: Request) -> TopicSummary | None:
    """Return a topic's stored summary, marked as outdated or not, or None if it has none."""
    query = select(TopicLine, Report.name).join(Report).where(*_lines(topic, request)).order_by(col(TopicLine.position))
    if not (rows := session.exec(query).all()):
        return None
    first = rows[0][0]
    outdated = (first.model, first.basis) != (request.model, _basis(_typical(session, topic, request)))
    lines = [Line(name, line.text) for line, name in rows]
    return TopicSummary(public_id(Kind.TOPIC, topic.id), request.generated, first.model, outdated, lines)


def summarise_topic(database: Database, topic: Topic, request: Request, encoder: str, progress: Progress) -> None:
    """Make a topic's summary, and store it in place of the last one of its kind."""
    with database.read() as session:
        request.check(session, counted_members(session, [topic])[topic.id])
        ids = _typical(session, topic, request)
    if request.generated:
        lines = [
            (summary.report_id, summary.text) for summary in summaries_of(database, ids, request, encoder, progress)
        ]
    else:
        progress("Summarising", 0, 0)
        lines = list(_quoted(database, ids, encoder))
    shared: dict[str, Any] = {
        "topic_id": topic.id,
        "generated": request.generated,
        "model": request.model,
        "basis": _basis(ids),
    }
    with database.write() as session:
        session.exec(delete(TopicLine).where(*_lines(topic, request)))
        for position, (id_, text) in enumerate(lines):
            if text and session.get(Report, id_):
                session.add(TopicLine(**shared, position=position, report_id=id_, text=text))


def _quoted(database: Database, ids: list[int], encoder: str) -> list[tuple[int, str]]:
    """Return the sentences that best sum up those reports, each with its report's id."""
    from curation.summaries.extracting import Sentences, lines_of

    with database.read() as session:
        reports = [report for id_ in ids if (report := session.get(Report, id_))]
        newest = select(Passage.vector).order_by(col(Passage.id).desc()).limit(_PASSAGES_FOR_BACKGROUND)
        vectors, ignored = list(session.exec(newest)), ignored_in(session)
    if not (reports and vectors):
        return []
    parts = [Sentences.of(ignored.without_passages(one.text), encoder, one.language) for one in reports]
    return [(reports[at].id, text) for at, text in lines_of(parts, unpack_vectors(vectors).mean(axis=0), _LINES)]


def _typical(session: Session, topic: Topic, request: Request) -> list[int]:
    """Return the ids of the most typical reports, which a summary is made from."""
    members = request.readable(session, counted_members(session, [topic])[topic.id])
    return members[: _LINES if request.generated else _REPORTS_READ]


def _basis(report_ids: list[int]) -> str:
    """Return a hash of the reports that a summary was made from, to tell later whether it is outdated."""
    return blake2b(str(sorted(report_ids)).encode(), digest_size=8).hexdigest()


def _lines(topic: Topic, request: Request) -> list[Any]:
    return [TopicLine.topic_id == topic.id, TopicLine.generated == request.generated]
