"""Choosing the topics and reports that an analysis covers."""

from dataclasses import dataclass
from typing import Self

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import public_id
from curation.reports.batches import batch_id
from curation.topics.keywords import keywords_of, name_of
from curation.topics.listing import counted_members
from curation.topics.lookup import current_topic
from models.tables import Passage, Report, Topic
from models.vocabulary import Kind, Status

_NOT_YET = 2**62


@dataclass(frozen=True, slots=True)
class Subject:
    """A topic with its current name and reports. `number` and `reports`, most typical first, are the database's ids.

    A report with a lower id than `known_from` has not been tried against the topic.
    """

    id: str
    number: int
    is_accepted: bool
    name: str
    reports: list[int]
    known_from: int


@dataclass(frozen=True, slots=True)
class Scope:
    """The accepted topics or the pending candidates, largest first."""

    status: Status
    topics: list[Subject]

    @classmethod
    def read(cls, session: Session, status: Status | None, topic: str | None = None) -> Self:
        """Read the topics with that status, and `topic` too, whatever its own status."""
        chosen = current_topic(session, topic) if topic else None
        status = scope_status(session, status, topic)
        topics = list(session.exec(select(Topic).where(Topic.status == status).order_by(col(Topic.id))))
        topics += [chosen] if chosen and chosen.status is not status else []
        keywords, members = (
            keywords_of(session, [one for one in topics if not one.name]),
            counted_members(session, topics),
        )
        subjects = [
            Subject(
                id=public_id(Kind.TOPIC, one.id),
                number=one.id,
                is_accepted=one.status is Status.ACCEPTED,
                name=name_of(one, keywords.get(one.id, [])),
                reports=members[one.id],
                known_from=(one.filed_from or _NOT_YET) if one.status is Status.ACCEPTED else 0,
            )
            for one in topics
        ]
        return cls(status, sorted(subjects, key=lambda subject: -len(subject.reports)))

    def keywords(self, session: Session) -> list[list[str]]:
        """Return the keywords that each topic is shown with. They are read apart, since they take longest."""
        topics = [current_topic(session, topic.id) for topic in self.topics]
        return list(keywords_of(session, topics).values())


def scope_status(session: Session, status: Status | None, topic: str | None = None) -> Status:
    """Return whether accepted topics or pending candidates are to be analysed.

    Without a `status` it follows the `topic`, or else is accepted as soon as any topic is.
    """
    if status not in {None, Status.ACCEPTED, Status.PENDING}:
        raise InputError(f"Only accepted topics and pending candidates are analysed, not the {status}.")
    if status:
        return Status(status)
    if topic:
        return Status.ACCEPTED if current_topic(session, topic).status is Status.ACCEPTED else Status.PENDING
    accepted = session.exec(select(Topic.id).where(Topic.status == Status.ACCEPTED).limit(1)).first()
    return Status.ACCEPTED if accepted else Status.PENDING


def analysed_reports(session: Session) -> list[int]:
    """Return the ids of the reports that have passages. During an ingest, some have none yet."""
    return list(session.exec(select(Passage.report_id).distinct().order_by(col(Passage.report_id))))


def named_reports(session: Session, report: str | None, batch: str | None) -> dict[int, str]:
    """Return the name of that report, or else the names of the batch's reports, by id."""
    chosen = Report.name == report if report else Report.batch_id == batch_id(session, batch)
    names = dict(session.exec(select(Report.id, Report.name).where(chosen).order_by(col(Report.id))).all())
    if not names:
        raise InputError(f"No report has the id {report!r}." if report else f"The batch {batch!r} has no reports.")
    return names


def topic_id(session: Session, id_: str | None) -> str | None:
    """Return the public id of the topic with this id or name, following a merge."""
    return public_id(Kind.TOPIC, current_topic(session, id_).id) if id_ else None
