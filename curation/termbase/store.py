"""Reading stored concepts, and committing changes to them."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import batched, count
from typing import Any, NamedTuple

from sqlmodel import Session, and_, col, delete, func, select

from curation.errors import InputError
from curation.ids import term_id
from curation.termbase.entries import SHORTENED, Entry, EntryTerm, one_line, pack, unpack
from curation.termbase.redaction import masked_entry, texts_in
from curation.terms.listed import mark_listed
from curation.terms.lookup import id_of
from curation.text.folding import fold
from curation.text.languages import LANGUAGES
from curation.text.masking import Mask
from models.bulk import ROWS_AT_ONCE, among, insert_all, select_in, update_all
from models.database import Database
from models.tables import Fact
from models.termbase import Action, Broader, Change, Concept, Designation, Revision
from models.vocabulary import TermStatus

# Enough for a phrase, and under what PostgreSQL can index.
_LONGEST_LABEL = 200
_LONGEST_BARE_ACRONYM = 3
# A migration leaves this fact where `keys_of` has come to give other keys than are stored.
_INDEX_OUTDATED = "termbase index outdated"


class Key(NamedTuple):
    """A term as the index has it: the id and text of its folded form, its spelling, status and language."""

    term_id: int
    key: str
    text: str
    status: TermStatus | None
    language: str


class Draft(NamedTuple):
    """A concept's next revision, with the values to index. An empty draft removes the concept.

    The entry is kept serialised, since an import holds very many.
    """

    entry: str | None = None
    merged_into: str | None = None
    label: str | None = None
    words: str = ""
    subject_field: str | None = None
    discourages: bool = False
    keys: tuple[Key, ...] = ()
    broader: tuple[str, ...] = ()
    automatic: bool = False

    def unpacked(self) -> Entry:
        return unpack(self.entry or "")


class Stored(NamedTuple):
    """A concept's current revision. An `automatic` concept was made by verdicts, and nobody has edited it."""

    entry: str | None
    merged_into: str | None
    automatic: bool


def drafted(entry: Entry) -> Draft:
    """Return the draft that stores this entry."""
    words = "\n".join(term.text for term in entry.terms).casefold()
    discourages = any(term.discouraged for term in entry.terms)
    label, broader = entry.label, tuple(dict.fromkeys(entry.broader))
    return Draft(pack(entry), None, label, words, entry.subject_field, discourages, keys_of(entry), broader)


def keys_of(entry: Entry) -> tuple[Key, ...]:
    """Return the index keys of an entry's terms. Of spellings that fold alike, an approved one is kept."""
    keys: dict[int, Key] = {}
    for term in sorted(entry.terms, key=lambda term: term.discouraged):
        for key in folded(entry, term):
            id_ = term_id(key, term.code)
            keys.setdefault(id_, Key(id_, key, term.text, term.status, term.code))
    return tuple(keys.values())


def folded(entry: Entry, term: EntryTerm) -> list[str]:
    """Return the folded forms under which reports may have a term of the entry. A language not handled has none."""
    if term.code not in LANGUAGES:
        return []
    # In a glossary that is all capitals, PUMP is also the word.
    in_capitals = all(one.text.isupper() for one in entry.terms)
    is_word = in_capitals and len(term.text) > _LONGEST_BARE_ACRONYM and term.type not in SHORTENED
    return [key for form in (term.text, term.text.lower())[: 1 + is_word] if (key := fold(form, term.code))]


def present(*columns: Any) -> Any:
    """Return a query for these columns over each concept joined to its current revision."""
    is_present = and_(Revision.concept_id == Concept.id, Revision.change_id == Concept.change_id)
    return select(*columns).select_from(Concept).join(Revision, is_present)


def stored(session: Session, names: Iterable[str]) -> dict[str, Stored]:
    """Return the current revision of each of these concepts that exists, by id."""
    query = present(Concept.name, Revision.entry, Revision.merged_into, Revision.automatic)
    return {row[0]: Stored(*row[1:]) for row in select_in(session, query, col(Concept.name), names)}


def redirects(session: Session) -> dict[str, str]:
    """Map the id of each merged concept to that of the concept that has its terms now."""
    into = dict(session.exec(present(Concept.name, Revision.merged_into).where(col(Revision.merged_into) > "")).all())
    for name in into:
        while into[name] in into:
            into[name] = into[into[name]]
    return into


def find(session: Session, name: str) -> Entry | None:
    """Return a concept's entry, following merges, or None if it is unknown or removed."""
    found = stored(session, [name]).get(name)
    if found and found.merged_into:
        return find(session, found.merged_into)
    return unpack(found.entry) if found and found.entry else None


def get(session: Session, name: str) -> Entry:
    """Return a concept's entry as `find` does, or raise `InputError`."""
    if (entry := find(session, name)) is None:
        raise InputError(f"No concept has the id {name!r}.")
    return entry


def having(session: Session, term_ids: Iterable[int]) -> dict[int, list[str]]:
    """Map each of these term ids to the ids of the concepts that have the term, oldest first."""
    query = select(Designation.term_id, Concept.name).join(Concept).order_by(col(Concept.id))
    found: dict[int, list[str]] = {}
    for id_, name in select_in(session, query, col(Designation.term_id), term_ids):
        found.setdefault(id_, []).append(name)
    return found


def names_for(number: int) -> Iterator[str]:
    """Yield ids to try for a new concept, from a term's id or another hash.

    Workspaces that share a term thus give its concept the same id.
    """
    name = f"c{number:015x}"[:11]
    return (name if n == 1 else f"{name}-{n}" for n in count(1))


def free_name(session: Session, entry: Entry) -> str:
    """Return an unused id for a new concept, derived from its label."""
    return next(name for name in names_for(id_of(entry.label, entry.language)) if not stored(session, [name]))


def name_of_equal(session: Session, entry: Entry) -> str | None:
    """Return the id of a concept that differs from the entry in nothing but its id, if there is one."""
    alike = present(Concept.name, Revision.entry).where(Concept.sorted_as == entry.label.casefold()[:_LONGEST_LABEL])
    rows = session.execute(alike.order_by(Concept.id))
    return next((name for name, packed in rows if unpack(packed) == replace(entry, id=name)), None)


def commit(session: Session, action: Action, author: str, summary: str, drafts: Mapping[str, Draft]) -> Change:
    """Store the drafts as one change, update the indexes, and return the change. Erased wording is refused."""
    if not one_line(author):
        raise InputError("The author's name is empty.")
    mask = Mask.read(session)
    mask.refuse(text for draft in drafts.values() for text in texts_in(draft.entry))
    summary = mask.text(summary)
    session.add(change := Change(action=action, author=one_line(author), summary=summary, concepts=len(drafts)))
    session.flush()
    new_ids, terms = count((session.exec(select(func.max(Concept.id))).one() or 0) + 1), set[int]()
    for names in batched(drafts, ROWS_AT_ONCE):
        known = dict(select_in(session, select(Concept.name, Concept.id), col(Concept.name), names))
        terms.update(_unindex(session, list(known.values())))
        ids = {name: known.get(name) or next(new_ids) for name in names}
        values = {name: _columns(drafts[name], change.id) for name in names}
        insert_all(session, Concept, ({"id": ids[n], "name": n, **values[n]} for n in names if n not in known))
        update_all(session, Concept, ((ids[name], values[name]) for name in known))
        _write(session, change.id, [(ids[name], drafts[name]) for name in names])
        terms.update(key.term_id for name in names for key in drafts[name].keys)
    mark_listed(session, terms)
    return change


def mask_revisions(session: Session, mask: Mask) -> None:
    """Take erased wording out of every revision. A concept that is left with no term is gone as of that revision."""
    revisions = session.exec(select(Revision.concept_id, Revision.change_id, Revision.entry))
    for concept_id, change_id, packed in [row for row in revisions if any(map(mask.finds, texts_in(row[2])))]:
        entry = masked_entry(packed or "", mask)
        draft = drafted(entry) if entry.terms else Draft()
        session.get_one(Revision, (concept_id, change_id)).entry = draft.entry
        if (concept := session.get_one(Concept, concept_id)).change_id == change_id:
            terms = _unindex(session, [concept_id])
            concept.sqlmodel_update(_columns(draft, change_id))
            _index(session, [(concept_id, draft)])
            mark_listed(session, terms)


def renew_index(database: Database) -> None:
    """Index every concept's terms again, if an upgrade has asked for that."""
    with database.read() as session:
        if session.get(Fact, _INDEX_OUTDATED) is None:
            return
    with database.write() as session:
        live = present(Concept.id, Revision.entry).where(col(Revision.entry).is_not(None)).order_by(Concept.id)
        for rows in batched(session.execute(live).all(), ROWS_AT_ONCE):
            drafts = [(id_, drafted(unpack(packed))) for id_, packed in rows]
            terms = _unindex(session, [id_ for id_, _ in drafts])
            _index(session, drafts)
            mark_listed(session, {*terms, *(key.term_id for _, draft in drafts for key in draft.keys)})
        session.exec(delete(Fact).where(col(Fact.name) == _INDEX_OUTDATED))


def _columns(draft: Draft, change_id: int) -> dict[str, Any]:
    shown = {"label": draft.label, "subject_field": draft.subject_field, "discourages": draft.discourages}
    sorted_as = draft.label and draft.label.casefold()[:_LONGEST_LABEL]
    return {"change_id": change_id, "words": draft.words, "sorted_as": sorted_as, **shown}


def _unindex(session: Session, ids: list[int]) -> list[int]:
    """Delete these concepts' index rows, and return the ids of the terms that they had."""
    theirs = among(session, col(Designation.concept_id), ids)
    terms = list(session.exec(select(Designation.term_id).where(theirs)))
    session.exec(delete(Designation).where(theirs))
    session.exec(delete(Broader).where(among(session, col(Broader.concept_id), ids)))
    return terms


def _write(session: Session, change_id: int, drafts: list[tuple[int, Draft]]) -> None:
    revisions = (
        {"concept_id": id_, "change_id": change_id}
        | {"entry": draft.entry, "merged_into": draft.merged_into, "automatic": draft.automatic}
        for id_, draft in drafts
    )
    insert_all(session, Revision, revisions)
    _index(session, drafts)


def _index(session: Session, drafts: list[tuple[int, Draft]]) -> None:
    insert_all(session, Designation, ({"concept_id": id_, **key._asdict()} for id_, one in drafts for key in one.keys))
    insert_all(session, Broader, ({"concept_id": id_, "name": name} for id_, one in drafts for name in one.broader))
