"""Importing a file's concepts into the termbase, in one transaction."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files.tables import SUFFIXES, File
from curation.ids import term_id
from curation.messages import a_few
from curation.termbase import store
from curation.termbase.combining import combined, union
from curation.termbase.entries import Entry, report_source, unpack
from curation.termbase.formats.contents import Cited, Incoming
from curation.termbase.formats.picklists import unknown_statuses
from curation.termbase.formats.tbx_fields import BROADER
from curation.termbase.identities import Arrival, Identities
from curation.termbase.results import Conflict, Imported
from curation.text.folding import fold
from curation.topics.lookup import accepted_names
from models.database import Database
from models.tables import Report
from models.termbase import Action, Change

_TBX_SUFFIXES = (".tbx", ".xml")
_LONGEST_ID = 200


class _Read(NamedTuple):
    arrivals: list[Arrival]
    back_matter: list[Cited]
    doubt: str


def import_file(
    database: Database, file: File, author: str, *, preview: bool, prefer_file: bool, encoding: str | None
) -> Imported:
    """Import a TBX file or a table as one change, and return the counts and conflicts.

    A preview stores nothing. With `prefer_file`, the file's value wins a conflict.
    """
    arrivals, back_matter, doubt = _read(database, file, encoding)
    with database.read() if preview else database.write() as session:
        plan = _Plan(Identities(session, arrivals), prefer_file)
        for arrival, name in zip(arrivals, plan.identities.names, strict=True):
            plan.take(arrival, name)
        counts = Counter(plan.outcomes.values())
        imported = Imported(counts["added"], counts["updated"], counts["unchanged"], plan.conflicts(), None, doubt)
        if preview or not plan.drafts:
            return imported
        change = store.commit(session, Action.IMPORT, author, f"Imported {file.name!r}", plan.drafts)
        change.back_matter = back_matter or None
        return replace(imported, change=change.id)


def back_matter(session: Session) -> list[Cited]:
    """Return the TBX back matter of the imports that were not undone. Of two items with one id, the later wins."""
    query = select(Change.back_matter).where(Change.action == Action.IMPORT, col(Change.undone_by).is_(None))
    brought = (cited for some in session.exec(query.order_by(col(Change.id))) for cited in some or ())
    return list({cited["id"] or str(cited): cited for cited in brought}.values())


def _read(database: Database, file: File, encoding: str | None) -> _Read:
    """Read and check the file's entries, leaving out the topics and contexts that this workspace derives itself."""
    with database.read() as session:
        reports = set(map(report_source, session.exec(select(Report.name))))
        topics = set(accepted_names(session).values())
    incoming, arrivals, places = _incoming(file, encoding), [], dict[str, str]()
    unknown: dict[str, list[str]] = {}
    for place, entry in incoming.entries:
        if len(entry.id) > _LONGEST_ID:
            raise InputError(f"{place}: The id is longer than {_LONGEST_ID} characters.")
        if entry.id in places:
            raise InputError(f"{place}: The id {entry.id!r} is used at {places[entry.id]} too.")
        if entry.id:
            places[entry.id] = place
        for word in dict.fromkeys(unknown_statuses(entry)):
            unknown.setdefault(word, []).append(entry.label)
        # An export of this workspace has these, which follow the reports and must not be stored.
        entry.topics = [topic for topic in entry.topics if topic not in topics]
        for term in entry.terms:
            term.contexts = [context for context in term.contexts if context.source not in reports]
        arrivals.append(Arrival.of(place, entry))
    if not arrivals:
        raise InputError(f"{file}: It holds no terms.")
    return _Read(arrivals, incoming.back_matter, f"{incoming.doubt} {_told_of(unknown)}".strip())


def _told_of(unknown: dict[str, list[str]]) -> str:
    """Return a warning about unknown statuses, or "" if there are none.

    They are not refused, since another tool's status field may well be about its workflow.
    """
    said = a_few([f"{word[:40]!r} (of {a_few([*map(repr, terms)])})" for word, terms in unknown.items()], 10)
    remedy = "If one forbids its term, write deprecated in its place and import the file again."
    return said and f"These statuses are not known, and leave their terms with none: {said}. {remedy}"


def _incoming(file: File, encoding: str | None) -> Incoming:
    if file.suffix.lower() in _TBX_SUFFIXES:
        from curation.termbase.formats.tbx_reading import read_tbx

        return read_tbx(file)
    if file.suffix.lower() not in SUFFIXES:
        raise InputError(f"{file}: A termbase's name must end in one of {', '.join([*_TBX_SUFFIXES, *SUFFIXES])}.")
    from curation.termbase.formats.table_reading import read_termbase_table

    return read_termbase_table(file, encoding)


@dataclass
class _Plan:
    """The drafts, outcomes and conflicts of an import, gathered before anything is stored."""

    identities: Identities
    prefer_file: bool

    def __post_init__(self) -> None:
        self.drafts, self.outcomes = dict[str, store.Draft](), dict[str, str]()
        self._clashes, self._shared = list[Conflict](), list[tuple[Arrival, str, str, str]]()

    def take(self, arrival: Arrival, name: str) -> None:
        """Plan what one entry does to the concept `name`: add it, update it or leave it unchanged."""
        stored, draft = self.identities.stored.get(name), self._placed(arrival, name)
        before = self.drafts[name].entry if name in self.drafts else stored and stored.entry
        if arrival.id != name and self.identities.is_taken(arrival) and not before:
            theirs = self.identities.label(arrival.id)
            self._clashes.append(
                Conflict(arrival.place, arrival.id, "id", theirs, draft.label or "", f"added as {name}")
            )
        if before == draft.entry:
            self.outcomes.setdefault(name, "unchanged")
            return
        if before:
            ours = unpack(before)
            entry = self._combined(arrival, ours, draft.unpacked(), bool(stored and stored.automatic))
            if entry == ours:
                self.outcomes.setdefault(name, "unchanged")
                return
            draft = store.drafted(entry)
        self.outcomes[name] = "updated" if stored and stored.entry else "added"
        self.drafts[name] = self._absorbing(arrival, name, draft)

    def conflicts(self) -> list[Conflict]:
        """Return the clashes, and the terms that are left in two concepts.

        Shared terms are checked only now, since a later entry may have absorbed the other concept.
        """
        return self._clashes + [
            Conflict(arrival.place, name, f"term {text!r}", f"in {other}", f"in {name}", "both concepts have it")
            for arrival, name, other, text in self._shared
            if other not in self.drafts or self.drafts[other].entry
        ]

    def _placed(self, arrival: Arrival, name: str) -> store.Draft:
        """Return the entry's draft with the ids that it and its broader concepts have in this termbase.

        A broader concept that cannot be found becomes a note.
        """
        found = {one: self.identities.broader(one) for one in arrival.draft.broader}
        if name == arrival.id and all(one == id_ != name for one, id_ in found.items()):
            return arrival.draft
        entry = arrival.draft.unpacked()
        entry.id, entry.broader = name, list(dict.fromkeys(id_ for id_ in found.values() if id_ and id_ != name))
        entry.notes = union(entry.notes, [BROADER + one for one, id_ in found.items() if not id_])
        return store.drafted(entry)

    def _combined(self, arrival: Arrival, ours: Entry, theirs: Entry, automatic: bool) -> Entry:
        """Combine the stored entry with the file's, and record their clashes.

        An automatic concept holds only defaults, so the file wins over it without a conflict.
        """
        entry, clashes = combined(ours, theirs, theirs_wins=self.prefer_file or automatic)
        outcome = "the file's is taken" if self.prefer_file else "the termbase's is kept"
        self._clashes += [Conflict(arrival.place, ours.id, *clash, outcome) for clash in clashes if not automatic]
        return entry

    def _absorbing(self, arrival: Arrival, name: str, draft: store.Draft) -> store.Draft:
        """Merge into the draft each automatic concept whose full form it has, and note other shared terms."""
        for key in draft.keys:
            for other in self.identities.homes.get(key.term_id, ()):
                found = self.identities.stored[other]
                if other in self.identities.claimed:
                    continue
                entry = unpack(found.entry or "")
                if found.automatic and other not in self.drafts and store.keys_of(entry)[0].term_id == key.term_id:
                    imported, had = draft.unpacked(), {one.term_id for one in draft.keys}
                    imported.terms += [term for term in entry.terms if term_id(fold(term.text)) not in had]
                    draft, self.drafts[other] = store.drafted(imported), store.Draft(merged_into=name)
                else:
                    self._shared.append((arrival, name, other, key.text))
        return draft
