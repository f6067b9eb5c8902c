"""How far a rebuild has come. It is stored, so that any process can go on with it."""

from enum import StrEnum

from sqlmodel import Session

from curation.errors import TermtideError
from models.tables import Fact

_FACT = "rebuilding"


class Stage(StrEnum):
    ANALYSING = "analysing"
    FINDING = "finding candidates"


def stage(session: Session) -> Stage | None:
    fact = session.get(Fact, _FACT)
    return Stage(fact.value) if fact and fact.value else None


def set_stage(session: Session, reached: Stage | None) -> None:
    session.merge(Fact(name=_FACT, value=reached))


def check_analysed(session: Session) -> None:
    if stage(session) is Stage.ANALYSING:
        raise TermtideError("The reports are being analysed anew. If that has stopped, run `termtide rebuild`.")
