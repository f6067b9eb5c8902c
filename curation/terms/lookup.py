"""Finding the stored term that a text spells."""

from collections.abc import Iterator

from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.terms.variants import readings
from curation.text.folding import fold
from models.bulk import among
from models.tables import Term
from models.vocabulary import Status


def possible_ids(text: str) -> Iterator[int]:
    """Yield the ids of the terms that the text may spell, likeliest first."""
    return (term_id(fold(reading)) for reading in readings(text))


def written_id(session: Session, text: str) -> int:
    """Return the id of the stored term that the text spells, or else the id that it would get."""
    return next((id_ for id_ in possible_ids(text) if session.get(Term, id_)), term_id(fold(text)))


def rejected_among(session: Session, texts: set[str]) -> set[str]:
    """Return those of the texts that spell a rejected term."""
    ids = {text: term_id(fold(text)) for text in texts}
    rows = session.exec(select(Term.id, Term.status).where(among(session, col(Term.id), ids.values())))
    rejected = {id_ for id_, status in rows if status is Status.REJECTED}
    return {text for text, id_ in ids.items() if id_ in rejected}
