"""Facets: groups of topics that answer one question, such as which equipment, or what cause."""

from collections import defaultdict
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.ids import public_id
from curation.topics.lookup import name_key
from curation.topics.steering.results import Facet, Relative
from models.steering import FacetChoice, TopicChange
from models.tables import Topic
from models.vocabulary import Kind, Status


class Place(NamedTuple):
    """The name of a topic's facet, and whether that is marked "one of these"."""

    facet: str
    exclusive: bool


def list_facets(session: Session) -> list[Facet]:
    """Return the facets that have an accepted topic. They and their topics are sorted by name."""
    return [
        Facet(*place, [Relative(public_id(Kind.TOPIC, one.id), one.name or "", one.status) for one in topics])
        for place, topics in sorted(_accepted_by_facet(session).items(), key=lambda item: name_key(item[0].facet))
    ]


def find_facet(session: Session, name: str) -> Facet:
    """Return the facet with this name, or raise `InputError`."""
    facets = {name_key(facet.name): facet for facet in list_facets(session)}
    if name_key(name) not in facets:
        known = f"There are: {', '.join(one.name for one in facets.values())}." if facets else "There are none yet."
        raise InputError(f"No facet is called {name!r}. {known}")
    return facets[name_key(name)]


def exclusive_facets(session: Session) -> list[set[int]]:
    """Return the ids of the accepted topics of each facet that is marked "one of these"."""
    return [{one.id for one in topics} for place, topics in _accepted_by_facet(session).items() if place.exclusive]


def places_of_topics(session: Session) -> dict[int, Place]:
    """Return the facet of each topic that has one. The parts of a split topic start in the facet of the whole."""
    standing = select(FacetChoice).join(TopicChange).where(col(TopicChange.undone_by).is_(None))
    choices = session.exec(standing.order_by(col(FacetChoice.change_id), col(FacetChoice.topic_id))).all()
    latest = {choice.topic_id: choice for choice in choices}
    parts = select(Topic.id, Topic.split_from).where(col(Topic.split_from).is_not(None)).order_by(col(Topic.id))
    for part, whole in session.exec(parts) if latest else ():
        if whole in latest:
            latest.setdefault(part, latest[whole])
    # An undoing can leave a facet's topics with the words of different changes, of which the last counts.
    marked = {name_key(one.facet): Place(one.facet, one.exclusive) for one in choices if one.facet}
    return {id_: marked[name_key(choice.facet)] for id_, choice in sorted(latest.items()) if choice.facet}


def _accepted_by_facet(session: Session) -> dict[Place, list[Topic]]:
    places, topics = places_of_topics(session), defaultdict(list)
    accepted = select(Topic).where(Topic.status == Status.ACCEPTED, col(Topic.id).in_(places))
    for topic in sorted(session.exec(accepted), key=lambda topic: (name_key(topic.name or ""), topic.id)):
        topics[places[topic.id]].append(topic)
    return topics
