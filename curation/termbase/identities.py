"""Matching the entries of an imported file to the concepts of the termbase."""

from functools import cached_property
from typing import NamedTuple, Self

from sqlmodel import Session, col, select

from curation.ids import term_id
from curation.termbase import store
from curation.termbase.combining import combined
from curation.termbase.entries import Entry, unpack
from models.termbase import Concept


class Arrival(NamedTuple):
    """An entry read from a file, with its place there.

    An entry without an id gets a hash of its terms and definitions, so that a second import recognises it.
    """

    place: str
    id: str
    has_id: bool
    draft: store.Draft

    @classmethod
    def of(cls, place: str, entry: Entry) -> Self:
        has_id, entry.id = bool(entry.id), entry.id or _made_up(entry)
        return cls(place, entry.id, has_id, store.drafted(entry))


class Identities:
    """The concept that each imported entry belongs to.

    `names` holds a concept id for each arrival, in order. `homes` maps each of their terms' ids to the concepts that
    already have the term.
    """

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
        """Return whether the entry's id already belongs to an unrelated concept."""
        return arrival.place in self._taken

    def label(self, id_: str) -> str:
        """Return the label of the stored concept with this id, following merges."""
        return unpack(self.stored[self._now(id_)].entry or "").label

    def broader(self, reference: str) -> str | None:
        """Return the id of the concept that an id or a label refers to, looking in the file and then the termbase."""
        if found := self._by_id.get(reference):
            return found
        if (stored := self.stored.get(name := self._now(reference))) and stored.entry:
            return name
        labelled = self._labelled.get(reference.casefold(), ())
        return next(iter(labelled)) if len(labelled) == 1 else None

    @cached_property
    def _labelled(self) -> dict[str, set[str]]:
        """Concept ids by case-folded label. The file's labels hide the termbase's."""
        in_file, here = dict[str, set[str]](), dict[str, set[str]]()
        for arrival, name in zip(self._arrivals, self.names, strict=True):
            in_file.setdefault((arrival.draft.label or "").casefold(), set()).add(name)
        for name, label in self._session.exec(select(Concept.name, Concept.label).where(col(Concept.label) > "")):
            here.setdefault((label or "").casefold(), set()).add(name)
        return here | in_file

    def _now(self, name: str) -> str:
        """Return the id that a concept has after any merges."""
        return self._redirects.get(name, name)

    def _name(self, arrival: Arrival) -> str:
        """Choose the concept id for an entry, and mark it as claimed."""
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
        """Return the id of the concept that matches an entry by its terms, unless none or several do.

        The terms of one must include all those of the other, and their definitions must not clash.
        """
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
    """Return whether two entries share a term or a definition."""
    return ours == theirs.entry or not _marks(unpack(ours)).isdisjoint(_marks(theirs.unpacked()))


def _marks(entry: Entry) -> set[str]:
    return {one.text.casefold() for one in entry.terms} | {one.text for one in entry.definitions}


def _made_up(entry: Entry) -> str:
    """Return an id hashed from the entry's terms and definitions."""
    terms = sorted((term.language, term.text) for term in entry.terms)
    return f"c{term_id(ascii([terms, sorted(one.text for one in entry.definitions)])):015x}"
