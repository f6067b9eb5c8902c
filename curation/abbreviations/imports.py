"""The imported lists of abbreviations: storing one, and taking one back."""

from sqlmodel import Session, col, func, select

from curation.abbreviations.meanings import Meanings, stored_meanings
from curation.errors import InputError
from curation.keeping.masking import Mask
from curation.results import ImportedAbbreviations, ImportedList
from curation.termbase.verdicts import regroup
from models.abbreviations import AbbreviationList, ListedMeaning, Meaning
from models.bulk import insert_all, select_in


def add_list(session: Session, name: str, meanings: Meanings) -> ImportedAbbreviations:
    """Store a file's meanings as a new list, unless the lists of that name have them all."""
    Mask.read(session).refuse(f"{meaning.short}: {meaning.long}" for meaning in meanings.values())
    stored, list_id = stored_meanings(session, meanings), None
    for ids, meaning in meanings.items():
        if known := stored.get(ids):
            known.source = known.source or name
        else:
            session.add(meaning)
    listed = select(ListedMeaning.short_id, ListedMeaning.long_id).join(AbbreviationList)
    if meanings.keys() - set(map(tuple, session.exec(listed.where(AbbreviationList.name == name)))):
        session.add(new := AbbreviationList(name=name))
        session.flush()
        list_id = new.id
        insert_all(session, ListedMeaning, ({"list_id": list_id, "short_id": s, "long_id": t} for s, t in meanings))
    return ImportedAbbreviations(len(meanings.keys() - stored), len(meanings.keys() & stored), list_id=list_id)


def imported_lists(session: Session) -> list[ImportedList]:
    """Return the lists, newest first."""
    query = select(AbbreviationList.id, AbbreviationList.name, func.count()).join(ListedMeaning)
    query = query.group_by(col(AbbreviationList.id)).order_by(col(AbbreviationList.id).desc())
    return [ImportedList(*row) for row in session.exec(query)]


def remove_list(session: Session, list_id: int, author: str) -> int:
    """Take a list back, and return how many meanings went. One that a report or another list has stays."""
    if not 0 < list_id < 2**31 or (found := session.get(AbbreviationList, list_id)) is None:
        raise InputError(f"No list of abbreviations has the id {list_id}.")
    is_listed = (col(ListedMeaning.short_id) == Meaning.short_id) & (col(ListedMeaning.long_id) == Meaning.long_id)
    meanings = session.exec(
        select(Meaning).join(ListedMeaning, is_listed).where(ListedMeaning.list_id == list_id)
    ).all()
    session.delete(found)
    session.flush()
    sources, gone = _first_sources(session, {meaning.short_id for meaning in meanings}), []
    for meaning in meanings:
        meaning.source = sources.get((meaning.short_id, meaning.long_id))
        if not (meaning.source or meaning.count):
            gone.append((meaning.short_id, meaning.long_id))
            session.delete(meaning)
    regroup(session, gone, author, f"Took back the abbreviations of {found.name}")
    return len(gone)


def _first_sources(session: Session, short_ids: set[int]) -> dict[tuple[int, int], str]:
    """Return the name of the oldest list that has each meaning of these abbreviations."""
    query = select(ListedMeaning.short_id, ListedMeaning.long_id, AbbreviationList.name).join(AbbreviationList)
    rows = select_in(session, query.order_by(col(AbbreviationList.id).desc()), col(ListedMeaning.short_id), short_ids)
    return {(short_id, long_id): name for short_id, long_id, name in rows}
