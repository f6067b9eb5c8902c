"""Making and changing facets."""

from collections.abc import Sequence

from sqlmodel import Session

from curation.errors import InputError
from curation.text.masking import Mask
from curation.topics.facets import Place, find_facet, places_of_topics
from curation.topics.lookup import name_key
from curation.topics.steering.changes import Author, Step, live_topic
from curation.topics.steering.reshaping import listed
from curation.topics.steering.results import Change
from models.steering import Action, FacetChoice
from models.tables import Topic


def edit_facet(
    session: Session,
    author: Author,
    name: str,
    add: Sequence[str],
    remove: Sequence[str],
    exclusive: bool | None,
    rename: str | None,
) -> Change:
    """Make or change a facet. A topic that is added leaves any other facet, and a facet ends with its last topic."""
    added, removed = ({t.id: t for t in (live_topic(session, one) for one in some)} for some in (add, remove))
    if both := added.keys() & removed.keys():
        raise InputError(f"{added[min(both)].name!r} cannot be both put in the facet and taken out of it.")
    if not added:
        find_facet(session, name)
    places = places_of_topics(session)
    members = [id_ for id_, place in places.items() if name_key(place.facet) == name_key(name)]
    old = places[members[0]] if members else Place(_tidy(name), exclusive=False)
    new = Place(old.facet if rename is None else _tidy(rename), old.exclusive if exclusive is None else exclusive)
    if name_key(new.facet) != name_key(old.facet) and name_key(new.facet) in {name_key(f) for f, _ in places.values()}:
        raise InputError(f"A facet is called {new.facet!r} already. Choose another name, or add the topics to it.")
    Mask.read(session).refuse([new.facet])

    told = [f"Renamed the facet “{old.facet}” to “{new.facet}”."] * (new.facet != old.facet)
    if joining := [topic.name or "" for id_, topic in added.items() if id_ not in members]:
        told.append(f"Put {listed(joining)} in the facet “{new.facet}”.")
    if leaving := [topic.name or "" for id_, topic in removed.items() if id_ in members]:
        told.append(f"Took {listed(leaving)} out of the facet “{new.facet}”.")
    if new.exclusive != old.exclusive:
        told.append(f"A report has {'at most one' if new.exclusive else 'any number'} of the topics of “{new.facet}”.")
    if not told:
        raise InputError(f"That would change nothing about the facet {old.facet!r}.")

    step = Step(session, author, Action.FACET)
    for id_ in dict.fromkeys([*added, *members]):
        step.touch(session.get_one(Topic, id_))
        facet = None if id_ in removed else new.facet
        session.add(FacetChoice(change_id=step.row.id, topic_id=id_, facet=facet, exclusive=new.exclusive))
    return step.finish(" ".join(told))


def _tidy(name: str) -> str:
    if not (name := " ".join(name.split())):
        raise InputError("The facet's name is empty.")
    return name
