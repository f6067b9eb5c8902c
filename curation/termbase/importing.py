"""Importing a file's concepts into the termbase, in one transaction."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.files import limits
from curation.files.grids import Quoting
from curation.files.tables import SUFFIXES, File
from curation.messages import a_few, counted
from curation.reports.choosing import TERMBASES, Memory, recall, remember
from curation.termbase import store
from curation.termbase.combining import combined, union
from curation.termbase.entries import Entry, report_source, unpack
from curation.termbase.formats.contents import Cited, Fault, ImportOptions, Incoming, Placed
from curation.termbase.formats.language_names import UNDETERMINED, languages_in
from curation.termbase.formats.picklists import unknown_statuses
from curation.termbase.formats.table_reading import read_termbase_table
from curation.termbase.formats.tbx_fields import BROADER
from curation.termbase.formats.tbx_reading import read_tbx
from curation.termbase.formats.xml_files import opened, root_name
from curation.termbase.identities import Arrival, Identities
from curation.termbase.results import Conflict, Imported
from curation.terms.lookup import id_of, term_languages
from curation.topics.lookup import accepted_names
from models.database import Database
from models.tables import Report
from models.termbase import Action, Change

_XML, _TURTLE, _TEXT = (".tbx", ".tbxm", ".xml", ".mtf", ".rdf", ".skos", ".owl"), (".ttl", ".nt"), (".txt", ".utf8")
FILE_ENDINGS = (*_XML, *_TURTLE, *_TEXT, *SUFFIXES)
_LONGEST_ID = 200
_FAULTS_NAMED = 5


class _Read(NamedTuple):
    arrivals: list[Arrival]
    incoming: Incoming
    skipped: list[str]
    doubt: str


def import_file(
    database: Database, file: File, author: str, options: ImportOptions, *, preview: bool, prefer_file: bool
) -> Imported:
    """Import a termbase file as one change, and return the counts and conflicts.

    A preview stores nothing. With `prefer_file`, the file's value wins a conflict.
    """
    arrivals, incoming, skipped, doubt = _read(database, file, _checked(options))
    with database.read() if preview else database.write() as session:
        plan = _Plan(Identities(session, arrivals), prefer_file)
        for arrival, name in zip(arrivals, plan.identities.names, strict=True):
            plan.take(arrival, name)
        added, updated, unchanged = map(Counter(plan.outcomes.values()).__getitem__, ("added", "updated", "unchanged"))
        imported = Imported(added, updated, unchanged, plan.conflicts(), None, doubt, incoming.columns, skipped)
        if not preview:
            remember(session, incoming.chosen, TERMBASES)
        if preview or not plan.drafts:
            return imported
        change = store.commit(session, Action.IMPORT, author, f"Imported {file.name!r}", plan.drafts)
        change.back_matter = incoming.back_matter or None
        return replace(imported, change=change.id)


def back_matter(session: Session) -> list[Cited]:
    """Return the TBX back matter of the imports that were not undone. Of two items with one id, the later wins."""
    query = select(Change.back_matter).where(Change.action == Action.IMPORT, col(Change.undone_by).is_(None))
    brought = (cited for some in session.exec(query.order_by(col(Change.id))) for cited in some or ())
    return list({cited["id"] or str(cited): cited for cited in brought}.values())


def _checked(options: ImportOptions) -> ImportOptions:
    """Return the options with their languages as tags, or refuse one that cannot be."""
    if not 0 <= (options.header_row or 0) <= limits.ROWS:
        raise InputError(f"--header-row takes a row's number, or 0 for no header, not {options.header_row}.")
    if options.quoting not in {None, *Quoting}:
        raise InputError(f"--quoting takes {' or '.join(Quoting)}, not {options.quoting!r}.")
    quoting = options.quoting and Quoting(options.quoting)
    return replace(options, languages=languages_in(options.languages), quoting=quoting)


def _read(database: Database, file: File, options: ImportOptions) -> _Read:
    """Read and check the file's entries, leaving out the topics and contexts that this workspace derives itself."""
    with database.read() as session:
        reports = set(map(report_source, session.exec(select(Report.name))))
        topics, remembered = set(accepted_names(session).values()), recall(session, TERMBASES)
        options = replace(options, usual_language=term_languages(session)[0])
    incoming, arrivals, faults = _incoming(file, options, remembered), list[Arrival](), list[str]()
    unknown, undetermined = dict[str, list[str]](), list[str]()
    for found in _with_usable_ids(incoming.entries):
        if isinstance(found, Fault):
            faults.append(f"{found.place}: {found.message}")
            continue
        place, entry = found
        for word in dict.fromkeys(unknown_statuses(entry)):
            unknown.setdefault(word, []).append(entry.label)
        undetermined += [repr(term.text) for term in entry.terms if term.language == UNDETERMINED]
        # An export of this workspace has these, which follow the reports and must not be stored.
        entry.topics = [topic for topic in entry.topics if topic not in topics]
        for term in entry.terms:
            term.contexts = [context for context in term.contexts if context.source not in reports]
        arrivals.append(Arrival.of(place, entry))
    if faults and not (options.skip_faulty and arrivals):
        more = f" Further faulty entries: {len(faults) - _FAULTS_NAMED:,}." if faults[_FAULTS_NAMED:] else ""
        offer = f" To import the rest, {counted(len(arrivals), 'concept')}, choose --skip-faulty." * bool(arrivals)
        raise InputError(" ".join(faults[:_FAULTS_NAMED]) + more + offer)
    if not arrivals:
        raise InputError(f"{file}: It holds no terms.")
    kept = f"These terms' language is not known, so they are kept under {UNDETERMINED}: {a_few(undetermined, 10)}."
    doubts = incoming.doubt, _told_of(unknown), kept * bool(undetermined)
    return _Read(arrivals, incoming, faults, " ".join(filter(None, doubts)))


def _with_usable_ids(entries: Iterable[Placed | Fault]) -> Iterator[Placed | Fault]:
    """Pass the entries on, with a fault in place of each whose id is too long or has been used."""
    places: dict[str, str] = {}
    for found in entries:
        id_ = found.entry.id if isinstance(found, Placed) else ""
        if len(id_) > _LONGEST_ID:
            yield Fault(found.place, f"The id is longer than {_LONGEST_ID} characters.")
        elif id_ and id_ in places:
            yield Fault(found.place, f"The id {id_!r} is used at {places[id_]} too.")
        else:
            places[id_] = found.place
            yield found


def _told_of(unknown: dict[str, list[str]]) -> str:
    """Return a warning about unknown statuses, or "" if there are none.

    They are not refused, since another tool's status field may well be about its workflow.
    """
    said = a_few([f"{word[:40]!r} (of {a_few([*map(repr, terms)])})" for word, terms in unknown.items()], 10)
    remedy = "If one forbids its term, write deprecated in its place and import the file again."
    return said and f"These statuses are not known, and leave their terms with none: {said}. {remedy}"


def _incoming(file: File, options: ImportOptions, remembered: Memory) -> Incoming:
    """Hand the file to the reader for its ending, and for XML its outermost element."""
    if (suffix := file.suffix.lower()) not in FILE_ENDINGS:
        raise InputError(f"{file}: A termbase's name must end in one of {', '.join(FILE_ENDINGS)}.")
    if suffix in {*_TEXT, *SUFFIXES}:
        return read_termbase_table(file, options, remembered)
    if suffix in _XML:
        with opened(file) as stream:
            if root_name(stream) != "RDF":
                return read_tbx(file)
    # rdflib is slow to import.
    from curation.termbase.formats.rdf_reading import read_rdf_xml, read_turtle
    from curation.termbase.formats.skos_reading import read_skos

    statements = read_rdf_xml(file) if suffix in _XML else read_turtle(file, options.encoding)
    return read_skos(file, statements, next(iter(options.languages), options.usual_language))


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
                    imported.terms += [term for term in entry.terms if id_of(term.text, term.code) not in had]
                    draft, self.drafts[other] = store.drafted(imported), store.Draft(merged_into=name)
                else:
                    self._shared.append((arrival, name, other, key.text))
        return draft
