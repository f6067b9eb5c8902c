"""Keeping the termbase in step with the review: a term enters when it is accepted, and leaves when it no longer is.

Only automatic concepts, which nobody has edited, are changed. An abbreviation shares a concept with each accepted long
form that a report or an imported list gives it.
"""

from collections import Counter
from collections.abc import Mapping

from sqlmodel import Session, col, or_, select

from curation.ids import term_id
from curation.messages import a_few
from curation.termbase import store
from curation.termbase.entries import SHORTENED, Entry, EntryTerm, PartOfSpeech, TermType, one_line, unpack
from curation.terms.variants import read_variants, readings
from curation.text.folding import fold, is_acronym
from models.abbreviations import Meaning
from models.bulk import among, select_in
from models.tables import Decision, Sighting, Term
from models.termbase import Action
from models.vocabulary import TermStatus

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


def follow_verdicts(session: Session, accepted: list[int], fallen: list[int], reviewers: Mapping[int, str]) -> None:
    """Add the newly `accepted` terms to the termbase, and remove the `fallen` ones, which no longer are.

    `reviewers` says who decided each term. One change is stored for each reviewer.
    """
    for reviewer in dict.fromkeys(reviewers[id_] for id_ in [*fallen, *accepted]):
        entering, leaving = ([id_ for id_ in ids if reviewers[id_] == reviewer] for ids in (accepted, fallen))
        concepts = _Concepts(session, entering, leaving)
        left = [text for id_ in leaving if (text := concepts.leave(id_))]
        # Long forms first, so that a concept is named after one.
        entered = [text for id_ in sorted(entering, key=concepts.longs.__contains__) if (text := concepts.enter(id_))]
        if drafts := concepts.drafts():
            said = [
                f"{verb} {a_few([*map(repr, texts)])}"
                for verb, texts in (("Accepted", entered), ("Took back", left))
                if texts
            ]
            store.commit(session, Action.REVIEW, reviewer, ". ".join(said), drafts)


def regroup(session: Session, unlinked: list[tuple[int, int]], author: str, summary: str) -> None:
    """Separate each abbreviation from a long form that it no longer stands for, in automatic concepts only."""
    homes = store.having(session, {id_ for ids in unlinked for id_ in ids})
    shorts = sorted({short for short, long in unlinked if set(homes.get(short, ())) & set(homes.get(long, ()))})
    concepts = _Concepts(session, shorts, shorts)
    for short in shorts:
        if concepts.leave(short):
            concepts.enter(short)
    if drafts := concepts.drafts():
        store.commit(session, Action.REVIEW, author, summary, drafts)


class _Concepts:
    """A working copy of the automatic concepts that some verdicts affect, each as its terms by id."""

    def __init__(self, session: Session, entering: list[int], leaving: list[int]) -> None:
        self._session, self.longs, self._shorts = session, dict[int, list[int]](), dict[int, list[int]]()
        ends = (among(session, col(end), entering) for end in (Meaning.short_id, Meaning.long_id))
        for short, long in sorted(session.exec(select(Meaning.short_id, Meaning.long_id).where(or_(*ends)))):
            if short != long:
                self.longs.setdefault(short, []).append(long)
                self._shorts.setdefault(long, []).append(short)
        self._homes = store.having(session, {*entering, *leaving, *self.longs, *self._shorts})
        self._stored = store.stored(session, {name for names in self._homes.values() for name in names})
        self._stored |= store.stored(session, (next(store.names_for(id_)) for id_ in entering))
        self._terms = {
            name: {term_id(fold(term.text)): term for term in unpack(found.entry).terms}
            for name, found in self._stored.items()
            if found.entry and found.automatic
        }
        self._homes |= store.having(session, {id_ for terms in self._terms.values() for id_ in terms})
        self._new, self._changed = _accepted_terms(session, entering), dict[str, None]()

    def leave(self, id_: int) -> str | None:
        """Remove a term from its automatic concepts, and return its text, or None if it was in none."""
        text = None
        for name in self._automatic(id_):
            text = self._take(name, id_).text
            # An abbreviation that has another meaning needs no concept to itself.
            if all(term.type in SHORTENED for term in self._terms[name].values()):
                for short in [short for short in self._terms[name] if len(self._homes.get(short, ())) > 1]:
                    self._take(name, short)
        return text

    def enter(self, id_: int) -> str | None:
        """Add a term to a new concept or to that of its long or short form, and return its text.

        Returns None if the termbase has it already, or if it has no decision.
        """
        if self._homes.get(id_) or (term := self._new.get(id_)) is None:
            return None
        if id_ in self.longs:
            term.type = type_of_short(term.text)
            names = [name for long in self.longs[id_] for name in self._automatic(long)]
            for name in names or [self._new_concept(id_)]:
                self._put(name, id_, term)
            return term.text
        shorts = [(short, name) for short in self._shorts.get(id_, ()) for name in self._automatic(short)]
        alone = next((name for _, name in shorts if len(self._terms[name]) == 1), None)
        self._put(home := alone or self._new_concept(id_), id_, term)
        for short, name in shorts:
            text, part = self._terms[name][short].text, self._terms[name][short].part_of_speech
            self._put(home, short, EntryTerm(text, type=type_of_short(text), part_of_speech=part))
        return term.text

    def drafts(self) -> dict[str, store.Draft]:
        """Return a draft for each concept that has changed."""
        return {name: _drafted(name, list(self._terms[name].values())) for name in self._changed}

    def _automatic(self, id_: int) -> list[str]:
        """Return the ids of the automatic concepts that have this term."""
        return [name for name in self._homes.get(id_, ()) if id_ in self._terms.get(name, ())]

    def _put(self, name: str, id_: int, term: EntryTerm) -> None:
        self._terms[name][id_], self._changed[name] = term, None
        self._homes[id_] = list(dict.fromkeys([*self._homes.get(id_, ()), name]))

    def _take(self, name: str, id_: int) -> EntryTerm:
        self._homes[id_].remove(name)
        self._changed[name] = None
        return self._terms[name].pop(id_)

    def _new_concept(self, id_: int) -> str:
        """Start an empty concept for a term, and return its id. A term accepted again gets its earlier id back."""
        for tried, name in enumerate(store.names_for(id_)):
            found = (store.stored(self._session, [name]) if tried else self._stored).get(name)
            if name not in self._terms and (found is None or (found.automatic and not found.entry)):
                break
        self._terms[name] = {}
        return name


def _drafted(name: str, terms: list[EntryTerm]) -> store.Draft:
    """Return the draft of an automatic concept, which prefers its first full form and admits the other terms."""
    terms = sorted(terms, key=lambda term: term.type in SHORTENED)
    statuses = [TermStatus.PREFERRED] + [TermStatus.ADMITTED] * len(terms)
    rewritten = [
        EntryTerm(term.text, term.language, status, term.type, term.part_of_speech)
        for term, status in zip(terms, statuses, strict=False)
    ]
    return (store.drafted(Entry(name, rewritten)) if terms else store.Draft())._replace(automatic=True)


def _accepted_terms(session: Session, ids: list[int]) -> dict[int, EntryTerm]:
    """Return the spelling, type and part of speech with which each term enters the termbase, by id."""
    query = select(Term.id, Term.text, Term.variants, Decision.text).join(
        Decision, col(Decision.id) == Term.decision_id
    )
    parts, terms = parts_of_speech(session, ids) if ids else {}, {}
    for id_, shown, variants, corrected in select_in(session, query, col(Term.id), ids):
        # A termbase has capitals only where a term always does.
        written = shown.lower() if shown.lower() in read_variants(shown, variants, 1) else shown
        # Reports may have it only in capitals or misspelt, which would be another term.
        text = one_line(next((one for one in readings(corrected or written) if term_id(fold(one)) == id_), written))
        terms[id_] = EntryTerm(text, type=type_of_short(text, TermType.FULL_FORM), part_of_speech=parts.get(id_))
    return terms


def type_of_short(text: str, otherwise: TermType = TermType.ABBREVIATION) -> TermType:
    """Return the type "acronym" if the text is written as one, and else `otherwise`."""
    return TermType.ACRONYM if " " not in text and is_acronym(text.removesuffix("s")) else otherwise


def part_of_speech(tags: list[str]) -> PartOfSpeech:
    """Return a phrase's part of speech, given its words' tags.

    It is that of the head: the last word before any preposition, or a verb that a particle follows.
    """
    head = tags[: tags.index("IN")] if "IN" in tags else tags
    if head and head[0].startswith("VB") and tags[1:] in (["IN"], ["RP"]):
        return PartOfSpeech.VERB
    known = [_BY_TAG[tag] for tag in head if tag in _BY_TAG]
    return known[-1] if known else PartOfSpeech.OTHER


def parts_of_speech(session: Session, term_ids: list[int]) -> dict[int, PartOfSpeech]:
    """Return each term's part of speech, by a majority of its first few places in its latest batch."""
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
