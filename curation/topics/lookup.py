"""Finding the topic that a user means, by its id or its name."""

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import parse_id
from models.tables import Topic
from models.vocabulary import Kind, Status


def name_key(name: str) -> str:
    """Return the form in which topic names are compared, ignoring case and spacing."""
    return " ".join(name.casefold().split())


def accepted_names(session: Session) -> dict[int, str | None]:
    """Return the accepted topics' names by id."""
    return dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())


def accepted_by_name(session: Session) -> dict[str, Topic]:
    """Return the accepted topics by `name_key`. Of two with the same name, the older wins."""
    accepted = session.exec(select(Topic).where(Topic.status == Status.ACCEPTED).order_by(col(Topic.id).desc()))
    return {name_key(topic.name or ""): topic for topic in accepted}


def find_topic(session: Session, id_or_name: str) -> Topic:
    """Return the topic with this id, or the accepted topic with this name, or raise `InputError`."""
    topic = session.get(Topic, parse_id(Kind.TOPIC, id_or_name) or 0)
    if topic := topic or accepted_by_name(session).get(name_key(id_or_name)):
        return topic
    raise InputError(f"No topic has the id or name {id_or_name!r}.")


def current_topic(session: Session, id_or_name: str) -> Topic:
    """Return the topic with this id or name or, if it was merged, the topic that it was merged into."""
    topic = find_topic(session, id_or_name)
    return session.get_one(Topic, topic.merged_into) if topic.merged_into else topic
