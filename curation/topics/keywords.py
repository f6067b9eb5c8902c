"""The keywords and the name that a topic is shown with."""

from collections.abc import Container, Sequence

from sqlmodel import Session

from curation.ids import public_id
from curation.terms.lookup import rejected_among
from models.tables import Topic
from models.vocabulary import Kind

KEYWORDS_SHOWN = 10
_KEYWORDS_IN_NAME = 3


def keywords_of(session: Session, topics: Sequence[Topic]) -> dict[int, list[str]]:
    """Return each topic's keywords by id: an expert's seeds, or else the best of those proposed.

    A rejected term is left out, unless an expert typed it in.
    """
    rejected = rejected_among(session, {keyword for topic in topics for keyword in topic.keywords})
    return {
        topic.id: _proposed(topic, rejected)
        if topic.seeds is None
        else [seed for seed in topic.seeds if seed not in rejected or seed not in topic.keywords]
        for topic in topics
    }


def typed_seeds(session: Session, topics: Sequence[Topic]) -> dict[int, list[str]]:
    """Return the seeds that experts added, by topic id, for the topics that have any. These capture reports.

    The keywords that a topic was shown with came from its members, and have nothing to add to them.
    """
    seeded = [topic for topic in topics if topic.seeds]
    rejected = rejected_among(session, {keyword for topic in seeded for keyword in topic.keywords})
    typed = {}
    for topic in seeded:
        shown = {*_proposed(topic, ()), *_proposed(topic, rejected), *rejected.intersection(topic.keywords)}
        if own := [seed for seed in topic.seeds or [] if seed not in shown]:
            typed[topic.id] = own
    return typed


def _proposed(topic: Topic, rejected: Container[str]) -> list[str]:
    return distinct([keyword for keyword in topic.keywords if keyword not in rejected])[:KEYWORDS_SHOWN]


def name_of(topic: Topic, keywords: list[str]) -> str:
    """Return the topic's name, or else its first few keywords, or else its id."""
    return topic.name or ", ".join(keywords[:_KEYWORDS_IN_NAME]) or public_id(Kind.TOPIC, topic.id)


def distinct(keywords: list[str]) -> list[str]:
    """Return the keywords without those that a leading phrase contains. The phrase takes the best one's place."""
    words = {keyword: set(keyword.lower().split()) for keyword in keywords}
    leading = keywords[: 2 * KEYWORDS_SHOWN]

    def widest(keyword: str) -> str:
        wider = next((phrase for phrase in leading if words[keyword] < words[phrase]), None)
        return widest(wider) if wider else keyword

    return list(dict.fromkeys(map(widest, keywords)))
