"""A newly accepted term's part of speech and type."""

from collections import Counter

from sqlmodel import Session, col, select

from curation.termbase.entries import PartOfSpeech, TermType
from curation.text.folding import is_acronym
from models.bulk import select_in
from models.tables import Sighting, Term

_PLACES_READ = 3
_BY_TAG = {
    "NN": PartOfSpeech.NOUN,
    "VBG": PartOfSpeech.NOUN,
    "XX": PartOfSpeech.NOUN,
    "JJ": PartOfSpeech.ADJECTIVE,
    "VBN": PartOfSpeech.ADJECTIVE,
    "VB": PartOfSpeech.VERB,
    "RB": PartOfSpeech.ADVERB,
}


def type_of_short(text: str, otherwise: TermType = TermType.ABBREVIATION) -> TermType:
    return TermType.ACRONYM if " " not in text and is_acronym(text.removesuffix("s")) else otherwise


def part_of_speech(tags: list[str]) -> PartOfSpeech:
    """A phrase has that of its head: the word before any preposition, or a verb that a particle follows."""
    head = tags[: tags.index("IN")] if "IN" in tags else tags
    if head and head[0].startswith("VB") and tags[1:] in (["IN"], ["RP"]):
        return PartOfSpeech.VERB
    known = [_BY_TAG[tag] for tag in head if tag in _BY_TAG]
    return known[-1] if known else PartOfSpeech.OTHER


def parts_of_speech(session: Session, term_ids: list[int]) -> dict[int, PartOfSpeech]:
    """As the tagger mostly read each term in its latest batch."""
    from curation.terms.places import PLACE, read_places

    latest = select(Sighting.term_id, Sighting.places).join(Term).where(Sighting.batch_id == Term.batch_id)
    rows = select_in(session, latest, col(Term.id), term_ids)
    if not (places := {id_: packed[: _PLACES_READ * PLACE.itemsize] for id_, packed in rows if packed}):
        return {}
    found = read_places(session, list(places.values()), word_vectors=False)
    votes = [Counter[PartOfSpeech]() for _ in places]
    for owner, pattern in zip(found.owners.tolist(), found.spans.patterns(found.corpus), strict=True):
        votes[owner][part_of_speech(pattern.split())] += 1
    return {id_: counted.most_common(1)[0][0] for id_, counted in zip(places, votes, strict=True)}
