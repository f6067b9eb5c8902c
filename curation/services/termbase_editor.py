"""Changing the termbase, in one person's name."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from pathlib import Path

from sqlmodel import Session

from curation.errors import InputError, TermtideError
from curation.files.grids import Quoting
from curation.files.tables import File
from curation.review.recording import record
from curation.termbase import editing, store
from curation.termbase.conflicts import answer_for_termbase, keep_verdict
from curation.termbase.entries import Entry, one_line
from curation.termbase.formats.contents import ImportOptions
from curation.termbase.history import undo
from curation.termbase.importing import import_file
from curation.termbase.reading import named, resolved, version, with_ancestors
from curation.termbase.requests import Edit, Reply, Side, TermEdit
from curation.termbase.results import Changed, Imported, PastChange, Suggested, Suggestion
from curation.terms.lookup import languages_by_use, term_languages
from models.database import Database
from models.reports import generation
from models.termbase import Action


class Editor:
    """Makes changes to the termbase in one author's name. Each call is one change, which `undo` takes back.

    A concept is given by its id, or by a term that only it has.
    """

    def __init__(self, database: Database, author: str, encoder: str) -> None:
        self._database, self._author, self._encoder = database, author, encoder

    def add(self, edit: Edit) -> Changed:
        """Add a concept, even if another has one of its terms. If one is the same in every way, return that one."""
        with self._database.write() as session:
            used = languages_by_use(session, [term.text for term in edit.terms[:1]])
            entry = editing.edited(Entry(""), _with_ids(session, edit), [*used.values(), *term_languages(session)][0])
            if same := store.name_of_equal(session, entry):
                return Changed(same, None)
            entry.id = store.free_name(session, entry)
            return self._commit(session, Action.ADD, f"Added {entry.label!r}", [entry])

    def edit(self, concept: str, edit: Edit) -> Changed:
        """Apply an edit to a concept. It is refused if `edit.version` is given and out of date."""
        with self._database.write() as session:
            before = named(session, concept)
            if edit.version not in {None, version(session, before.id)}:
                raise TermtideError(f"{before.label!r} has been changed meanwhile. Look at it again, and then edit it.")
            if (entry := editing.edited(before, _with_ids(session, edit))) == before:
                return Changed(entry.id, None)
            if edit.broader:
                _refuse_cycle(session, entry, {entry.id})
            return self._commit(session, Action.EDIT, f"Edited {entry.label!r}", [entry])

    def merge(self, concepts: Sequence[str]) -> Changed:
        """Merge concepts into the first, which keeps its id. The others' ids then lead to it."""
        with self._database.write() as session:
            return self._merge(session, concepts)

    def split(self, concept: str, terms: Sequence[str], shared: Sequence[str] = ()) -> Changed:
        """Move the `terms` to a new concept, whose id is in the result. The `shared` terms belong to both."""
        with self._database.write() as session:
            old, new = editing.split(named(session, concept), list(terms), list(shared))
            new.id = store.free_name(session, new)
            return self._commit(session, Action.SPLIT, f"Split {new.label!r} from {old.label!r}", [new, old])

    def remove(self, concept: str) -> Changed:
        """Remove a concept. The verdicts on its terms stay."""
        with self._database.write() as session:
            entry = named(session, concept)
            gone = {entry.id: store.Draft()}
            return Changed(
                entry.id, store.commit(session, Action.REMOVE, self._author, f"Removed {entry.label!r}", gone).id
            )

    def resolve(self, term: str, keep: Side, via: str = "python") -> None:
        """End the conflict about a term, given by id or spelling, by changing the side that is not kept.

        Keeping the termbase records a decision that overrules everyone's, and is no change that `undo` takes back.
        """
        with self._database.write() as session:
            if Side(keep) is Side.VERDICT:
                keep_verdict(session, term, self._author)
            else:
                record(session, [answer_for_termbase(session, term, self._author, via)])

    def answer(self, concept: str, suggestion: str, reply: Reply, *, seen: int | None = None) -> Changed:
        """Take or refuse the suggestion with this id, or withdraw the answer. Later suggestions are ranked by these.

        With `seen`, taking is refused if the concept has changed since that version.
        """
        from curation.termbase import enrichment
        from curation.termbase.vocabulary import Vocabularies

        if not one_line(self._author):
            raise InputError("The author's name is empty.")
        with self._database.read() as session:
            entry, reply = named(session, concept), Reply(reply)
            offered = enrichment.suggestions(session, Vocabularies(session, self._encoder), entry)
            read_as = generation(session), version(session, entry.id)
        found = next((one for one in offered if suggestion in one.ids), None)
        with self._database.write() as session:
            earlier = enrichment.answers_to(session, found.ids if found else [suggestion])
            if reply is Reply.WITHDRAW and (found or earlier):
                return Changed(entry.id, enrichment.withdraw_answers(session, earlier, self._author))
            is_unchanged = read_as == (generation(session), version(session, entry.id))
            # What was taken and then edited out is on offer again, and can be taken again.
            is_back = found is not None and is_unchanged and reply is Reply.TAKE
            if earlier and earlier[0].taken == (reply is Reply.TAKE) and not is_back:
                return Changed(entry.id, None)
            if found is None:
                raise InputError(f"{entry.label!r} has no suggestion {suggestion!r}, or no longer. Look at it again.")
            if reply is Reply.TAKE and not (is_unchanged and seen in {None, read_as[1]}):
                raise TermtideError(f"{entry.label!r} has been changed meanwhile. Look at it again, and then answer.")
            for answer in earlier:
                session.delete(answer)
            changed = self._take(session, entry, found.suggestion) if reply is Reply.TAKE else Changed(entry.id, None)
            asked = enrichment.worth_asking(entry, offered)
            enrichment.note_answer(session, found, suggestion, one_line(self._author), changed.change, asked)
            return changed

    def undo(self, change: int | None = None) -> PastChange:
        """Undo a change, by default the author's latest. Undoing an undo makes the change again."""
        with self._database.write() as session:
            return undo(session, change, self._author)

    def import_file(
        self,
        file: str | File,
        *,
        preview: bool = False,
        prefer_file: bool = False,
        encoding: str | None = None,
        languages: Sequence[str] = (),
        columns: Mapping[str, str] | None = None,
        header_row: int | None = None,
        quoting: Quoting | None = None,
        skip_faulty: bool = False,
    ) -> Imported:
        """Import TBX, MultiTerm XML, SKOS, a table or a list. In a conflict the termbase wins, unless `prefer_file`.

        `languages` are those that the file does not name, in its order. `columns` says what a table's columns hold, as
        in `{"Wort": "term (de)"}`, and is remembered for that header. `header_row` is 0 for a table with no header.
        With `skip_faulty`, entries that cannot be read are left out and listed.
        """
        file = Path(file) if isinstance(file, str) else file
        options = ImportOptions(encoding, languages, columns or {}, header_row, quoting, skip_faulty)
        return import_file(self._database, file, self._author, options, preview=preview, prefer_file=prefer_file)

    def _merge(self, session: Session, concepts: Sequence[str]) -> Changed:
        found = {entry.id: entry for entry in (named(session, concept) for concept in concepts)}
        if len(found) <= 1:
            raise InputError("A merge takes two different concepts, or more.")
        first, *others = found.values()
        entry = reduce(editing.merged, others, first)
        entry.broader = [one.id for one in resolved(session, entry.broader) if one.id not in found]
        _refuse_cycle(session, entry, set(found))
        summary = f"Merged {', '.join(repr(one.label) for one in others)} into {first.label!r}"
        gone = {other.id: store.Draft(merged_into=entry.id) for other in others}
        return self._commit(session, Action.MERGE, summary, [entry], gone)

    def _take(self, session: Session, entry: Entry, suggestion: Suggestion) -> Changed:
        """Apply a suggestion, as one change. A broader term that is no concept yet becomes one."""
        from curation.termbase.enrichment import edit_for

        if suggestion.kind in {Suggested.SYNONYM, Suggested.EQUIVALENT} and suggestion.concept:
            return self._merge(session, [entry.id, suggestion.concept])
        if suggestion.kind is not Suggested.BROADER:
            entries = [editing.edited(entry, edit_for(entry, suggestion))]
        elif suggestion.concept:
            entries = [replace(entry, broader=[*entry.broader, store.get(session, suggestion.concept).id])]
            _refuse_cycle(session, entries[0], {entry.id})
        else:
            new = editing.edited(Entry(""), Edit([TermEdit(suggestion.text, suggestion.language)]))
            new.id = store.name_of_equal(session, new) or store.free_name(session, new)
            entries = [replace(entry, broader=[*entry.broader, new.id]), new]
        return self._commit(session, Action.EDIT, f"Took a suggestion for {entry.label!r} ({suggestion.kind})", entries)

    def _commit(
        self,
        session: Session,
        action: Action,
        summary: str,
        entries: list[Entry],
        gone: dict[str, store.Draft] | None = None,
    ) -> Changed:
        drafts = {entry.id: store.drafted(entry) for entry in entries} | (gone or {})
        return Changed(entries[0].id, store.commit(session, action, self._author, summary, drafts).id)


def _with_ids(session: Session, edit: Edit) -> Edit:
    """Return the edit with its broader concepts resolved to ids."""
    if edit.broader is None:
        return edit
    return replace(edit, broader=[named(session, concept).id for concept in edit.broader if concept.strip()])


def _refuse_cycle(session: Session, entry: Entry, its_ids: set[str]) -> None:
    """Raise `InputError` if the entry would become broader than itself."""
    for id_ in entry.broader:
        if its_ids & with_ancestors(session, id_):
            raise InputError(f"{entry.label!r} would be broader than itself, by way of the concept {id_}.")
