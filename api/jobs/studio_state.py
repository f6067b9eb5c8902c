"""The outcome of the last sync with Label Studio, stored where every process can read it."""

from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlmodel import Session

from models.database import Database
from models.tables import Fact

_FACT = "label-studio-state"


@dataclass(frozen=True)
class StudioState:
    """`urls` and `waiting` are by the name of each queue, such as "topic" or "French term"."""

    trouble: str | None = None
    urls: dict[str, str] = field(default_factory=dict)
    waiting: dict[str, int] = field(default_factory=dict)


def read(database: Database) -> StudioState:
    with database.read() as session:
        return _stored(session)


def note(database: Database, **changes: Any) -> StudioState:
    """Update the stored state, and return the state before. Nothing is written if nothing changed."""
    before = read(database)
    if replace(before, **changes) != before:
        with database.write() as session:
            session.merge(Fact(name=_FACT, value=asdict(replace(_stored(session), **changes))))
    return before


def _stored(session: Session) -> StudioState:
    if (fact := session.get(Fact, _FACT)) is None:
        return StudioState()
    return StudioState(**fact.value)
