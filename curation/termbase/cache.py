"""Keeping what suggestions read from the reports between requests, since each answer is followed by another look."""

from collections.abc import Callable, Hashable
from typing import Any
from weakref import WeakKeyDictionary

from sqlmodel import Session, func, select

from models.reports import generation
from models.tables import Passage, Sighting

_kept = WeakKeyDictionary[object, dict[Hashable, tuple[Hashable, Any]]]()


class Cache:
    """The process's cache for one database. It holds a value for each name, until the analysed reports change."""

    def __init__(self, session: Session) -> None:
        self._values = _kept.setdefault(session.get_bind(), {})
        # Within a generation, passages and sightings are only added.
        figures = select(func.max(Passage.id)), select(func.count()).select_from(Sighting)
        self._state = generation(session), *(session.execute(figure).scalar() for figure in figures)

    def get[T](self, name: Hashable, key: Hashable, read: Callable[[], T]) -> T:
        """Return the value of this name if it was read for the same `key`, and else `read` it in place of that."""
        kept = self._values.get(name)
        if kept is None or kept[0] != (self._state, key):
            kept = self._values[name] = (self._state, key), read()
        value: T = kept[1]
        return value
