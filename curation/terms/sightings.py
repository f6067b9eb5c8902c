"""Reading sightings back as occurrences. A sighting is a term's places and statistics in one batch."""

from collections.abc import Iterator, Sequence
from itertools import batched
from typing import Any

from sqlmodel import Session, and_, col, select

from curation.terms.candidates import Occurrences
from curation.terms.places import read_places
from curation.terms.statistics import Statistics, unpack_statistics
from models.bulk import select_in
from models.tables import Sighting, Term
from models.vocabulary import Status

_AT_ONCE = 200_000


def in_batch(batch_id: int | None) -> Any:
    """Build the query of a batch's sightings."""
    return _sightings().where(Sighting.batch_id == batch_id)


def latest() -> Any:
    """Build the query of each term's sighting in the latest batch that it occurs in."""
    return _sightings().join(Term, and_(Sighting.term_id == Term.id, Sighting.batch_id == Term.batch_id))


def pending() -> Any:
    """Build the query of each pending term's latest sighting."""
    return latest().where(Term.status == Status.PENDING)


def pending_among(session: Session, term_ids: list[int]) -> list[Any]:
    """Return the latest sightings of those of the terms that are pending.

    The status is checked in Python: given it, SQLite would scan its whole index in search of a few ids.
    """
    rows = select_in(session, latest().add_columns(col(Term.status)), col(Term.id), term_ids)
    return [row for row in rows if row.status is Status.PENDING]


def occurrences(session: Session, sightings: Sequence[Any]) -> tuple[Occurrences, Statistics]:
    """Return the occurrences and statistics in rows of this module's queries."""
    found = read_places(session, [sighting.places for sighting in sightings])
    return found, unpack_statistics(sighting.statistics for sighting in sightings)


class Stored:
    """Any number of sighting rows, whose occurrences are loaded in parts. The first part is loaded at once."""

    def __init__(self, session: Session, rows: Sequence[Any]) -> None:
        # Candidates of one passage go together, so that few word vectors are unpacked twice.
        order = range(len(rows)) if len(rows) <= _AT_ONCE else sorted(range(len(rows)), key=lambda at: rows[at].places)
        self.rows, self._parts = rows, [list(part) for part in batched(order, _AT_ONCE)]
        self._first = [self._loaded(session, part) for part in self._parts[:1]]

    def parts(self, session: Session) -> Iterator[tuple[list[int], Occurrences, Statistics]]:
        """Yield each part's row indices, occurrences and statistics."""
        yield from self._first
        yield from (self._loaded(session, part) for part in self._parts[1:])

    def _loaded(self, session: Session, part: list[int]) -> tuple[list[int], Occurrences, Statistics]:
        return part, *occurrences(session, [self.rows[at] for at in part])


def _sightings() -> Any:
    return select(Sighting.term_id, Sighting.places, Sighting.statistics)
