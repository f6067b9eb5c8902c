"""What topics are called in Label Studio, whose tasks outlive a restore.

A workspace that was set back can give `topic-N` out again. A reference adds the topic's `uid`, which it cannot.
Tasks, choices and annotations hold only references. A term's id is a hash of the term, and needs none.
"""

from sqlmodel import select

from curation import Workspace
from curation.ids import public_id
from models.tables import Topic
from models.vocabulary import Kind


def topic_references(workspace: Workspace) -> dict[str, str]:
    """Return each topic's reference, by its public id."""
    with workspace.database.read() as session:
        uids = {public_id(Kind.TOPIC, id_): uid for id_, uid in session.exec(select(Topic.id, Topic.uid))}
    return {id_: f"{id_}-{uid}" if uid else id_ for id_, uid in uids.items()}


def topic_ids(workspace: Workspace) -> dict[str, str]:
    """Return each topic's public id, by its reference."""
    return {reference: id_ for id_, reference in topic_references(workspace).items()}
