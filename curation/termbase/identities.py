"""Which concept of the termbase each entry of a file is."""

from functools import cached_property
from typing import NamedTuple, Self

from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.termbase import store
from curation.termbase.combining import combined
from curation.termbase.entries import Entry, unpack
from models.termbase import Concept


class Arrival(NamedTuple):
    """An entry without an id has one made of its terms and definitions, so that it is known when it comes again."""

    place: str
    id: str
    has_id: bool
    draft: store.Draft

    @classmethod
    def of(cls, place: str, entry: Entry) -> Self:
        has_id, entry.id = bool(entry.id), entry.id or _made_up(entry)
        return cls(place, entry.id, has_id, store.drafted(entry))


class Identities:
    """`names` has a concept's id for each arrival, and `homes` the concepts that have each of their terms already."""

    def __init__(self, session: Session, arrivals: list[Arrival]) -> None:
        self._session, self._arrivals, self._redirects = session, arrivals, store.redirects(session)
        self.homes: dict[int, list[str]] = {}
        self.stored: dict[str, store.Stored] = {}
        if session.exec(select(Concept.id).limit(1)).first():
            self.homes = store.having(session, {key.term_id for one in arrivals for key in one.draft.keys})
            wanted = {self._now(name) for one in arrivals for name in (one.id, *one.draft.broader)}
            self.stored = store.stored(session, wanted.union(*self.homes.values()))
        self.claimed, self._taken = set[str](), set[str]()
        self.names = list(map(self._name, arrivals))
        self._by_id = {one.id: name for one, name in zip(arrivals, self.names, strict=True)}

    def is_taken(self, arrival: Arrival) -> bool:
        """Whether its id is that of quite another concept here."""
        return arrival.place in self._taken

    def label(self, id_: str) -> str:
        return unpack(self.stored[self._now(id_)].entry or "").label

    def broader(self, reference: str) -> str | None:
        """Takes an id or a concept's best term, in the file or else in the termbase."""
        if found := self._by_id.get(reference):
            return found
        if (stored := self.stored.get(name := self._now(reference))) and stored.entry:
            return name
        labelled = self._labelled.get(reference.casefold(), ())
        return next(iter(labelled)) if len(labelled) == 1 else None

    @cached_property
    def _labelled(self) -> dict[str, set[str]]:
        in_file, here = dict[str, set[str]](), dict[str, set[str]]()
        for arrival, name in zip(self._arrivals, self.names, strict=True):
            in_file.setdefault((arrival.draft.label or "").casefold(), set()).add(name)
        for name, label in self._session.exec(select(Concept.name, Concept.label).where(col(Concept.label) > "")):
            here.setdefault((label or "").casefold(), set()).add(name)
        return here | in_file

    def _now(self, name: str) -> str:
        return self._redirects.get(name, name)

    def _name(self, arrival: Arrival) -> str:
        name = self._now(arrival.id)
        packed = found.entry if (found := self.stored.get(name)) else None
        if not packed and not arrival.has_id:
            name = self._by_terms(arrival) or name
        elif packed and arrival.has_id and not _related(packed, arrival.draft):
            # Many termbases number their entries from c1.
            self._taken.add(arrival.place)
            name = self._now(f"{arrival.id}-{_made_up(arrival.draft.unpacked())[1:7]}")
            self.stored |= store.stored(self._session, [name])
        self.claimed.add(name)
        return name

    def _by_terms(self, arrival: Arrival) -> str | None:
        """The one concept that has all its terms, or only terms of its, and no other definition."""
        names = dict.fromkeys(name for key in arrival.draft.keys for name in self.homes.get(key.term_id, ()))
        fitting, theirs = [], arrival.draft.unpacked() if names else Entry("")
        for name in names:
            ours = unpack(self.stored[name].entry or "")
            both, clashes = combined(ours, theirs)
            is_nested = len(both.terms) == max(len(ours.terms), len(theirs.terms))
            if is_nested and not any(clash.field.startswith("definition") for clash in clashes):
                if (both.terms, both.definitions) == (ours.terms, ours.definitions):
                    return name
                fitting += [name] * (name not in self.claimed)
        return fitting[0] if len(fitting) == 1 else None


def _related(ours: str, theirs: store.Draft) -> bool:
    return ours == theirs.entry or not _marks(unpack(ours)).isdisjoint(_marks(theirs.unpacked()))


def _marks(entry: Entry) -> set[str]:
    return {one.text.casefold() for one in entry.terms} | {one.text for one in entry.definitions}


def _made_up(entry: Entry) -> str:
    terms = sorted((term.language, term.text) for term in entry.terms)
    return f"c{term_id(ascii([terms, sorted(one.text for one in entry.definitions)])):015x}"
