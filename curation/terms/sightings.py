"""Reading stored candidates back as occurrences."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sqlmodel import Session, and_, select

from curation.terms.candidates import Occurrences
from curation.terms.places import read_places
from curation.terms.statistics import STATISTICS, Statistics
from models.tables import Sighting, Term
from models.vocabulary import Status


def in_batch(batch_id: int | None) -> Any:
    return _sightings().where(Sighting.batch_id == batch_id)


def latest() -> Any:
    """Each term in the latest batch that it occurs in."""
    return _sightings().join(Term, and_(Sighting.term_id == Term.id, Sighting.batch_id == Term.batch_id))


def pending() -> Any:
    return latest().where(Term.status == Status.PENDING)


def occurrences(session: Session, sightings: Sequence[Any]) -> tuple[Occurrences, Statistics]:
    """Takes rows of those queries."""
    found = read_places(session, [sighting.places for sighting in sightings])
    return found, np.frombuffer(b"".join(sighting.statistics for sighting in sightings), STATISTICS)


def _sightings() -> Any:
    return select(Sighting.term_id, Sighting.places, Sighting.statistics)
