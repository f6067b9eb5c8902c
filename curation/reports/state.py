"""The stored state of removals and rebuilds, which long work in other processes must check."""

from collections.abc import Collection
from enum import StrEnum

from sqlmodel import Session

from curation.errors import TermtideError
from models.reports import generation
from models.tables import Fact

_FACT, _REINSTATED = "rebuilding", "reinstated reports"


class Stage(StrEnum):
    """How far a rebuild has come."""

    ANALYSING = "analysing"
    FINDING = "finding candidates"


def stage(session: Session) -> Stage | None:
    """Return the stage of the rebuild under way, or None if there is none."""
    fact = session.get(Fact, _FACT)
    return Stage(fact.value) if fact and fact.value else None


def set_stage(session: Session, reached: Stage | None) -> None:
    """Store a rebuild's stage, or with None that it has ended."""
    session.merge(Fact(name=_FACT, value=reached))


def take_rebuilt(session: Session) -> bool:
    """Return whether a rebuild is under way, or has ended since the last call."""
    if (fact := session.get(Fact, _FACT)) and not fact.value:
        session.delete(fact)
    return fact is not None


def check_analysed(session: Session) -> None:
    """Raise while a rebuild is still analysing the reports."""
    if stage(session) is Stage.ANALYSING:
        raise TermtideError("The reports are being analysed again. If that has stopped, run `termtide rebuild`.")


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
    """Raise if reports were removed, revised or analysed again since the generation `read_in`.

    Call it before storing what was computed from many reports, which no foreign key would refuse.
    """
    if generation(session) != read_in:
        raise TermtideError("Reports were removed, revised or analysed again meanwhile. Try again.")
