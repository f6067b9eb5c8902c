"""What long work in other processes must know of removals and rebuilds."""

from collections.abc import Collection
from enum import StrEnum

from sqlmodel import Session

from curation.errors import TermtideError
from models.generations import generation
from models.tables import Fact

_FACT, _REINSTATED = "rebuilding", "reinstated reports"


class Stage(StrEnum):
    ANALYSING = "analysing"
    FINDING = "finding candidates"


def stage(session: Session) -> Stage | None:
    fact = session.get(Fact, _FACT)
    return Stage(fact.value) if fact and fact.value else None


def set_stage(session: Session, reached: Stage | None) -> None:
    session.merge(Fact(name=_FACT, value=reached))


def take_rebuilt(session: Session) -> bool:
    """Whether a rebuild is under way, or has ended since this was last asked."""
    if (fact := session.get(Fact, _FACT)) and not fact.value:
        session.delete(fact)
    return fact is not None


def check_analysed(session: Session) -> None:
    if stage(session) is Stage.ANALYSING:
        raise TermtideError("The reports are being analysed anew. If that has stopped, run `termtide rebuild`.")


def reinstated(session: Session) -> list[int]:
    """Return the reports whose earlier versions were put back, and have yet to be analysed."""
    fact = session.get(Fact, _REINSTATED)
    return list(fact.value) if fact else []


def set_reinstated(session: Session, report_ids: Collection[int]) -> None:
    if report_ids:
        session.merge(Fact(name=_REINSTATED, value=sorted(report_ids)))
    elif fact := session.get(Fact, _REINSTATED):
        session.delete(fact)


def check_generation(session: Session, read_in: int) -> None:
    """Before storing what was worked out from many reports, and so has no foreign key to refuse it."""
    if generation(session) != read_in:
        raise TermtideError("Reports were removed, revised or analysed anew meanwhile. Try again.")
