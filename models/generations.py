"""The generation: a counter that moves on whenever reports, or their analyses, are discarded or restored."""

from sqlmodel import Session

from models.tables import Fact

_GENERATION = "era"


def generation(session: Session) -> int:
    """It changes whenever reports, or their analyses, are discarded or restored."""
    fact = session.get(Fact, _GENERATION)
    return int(fact.value) if fact else 0


def next_generation(session: Session, replaced: int = 0) -> None:
    """A restore gives the generation that it replaced, so that no number comes twice."""
    session.merge(Fact(name=_GENERATION, value=max(generation(session), replaced) + 1))
