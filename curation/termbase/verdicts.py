"""Keeping the termbase in step with the review: a term enters when it is accepted, and leaves when it no longer is.

A term leaves or is respelled only in an automatic concept, which nobody has edited. `conflicts` finds the others. An
abbreviation shares a concept with each of its accepted long forms, and a variant with the term that it varies.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from sqlmodel import Session, col, select

from curation.learning.verdicts import CITED, covered_by
from curation.messages import a_few
from curation.termbase import store
from curation.termbase.entries import SHORTENED, Entry, EntryTerm, PartOfSpeech, TermType, one_line, unpack
from curation.terms.abbreviations import read_links
from curation.terms.citation import citation_forms
from curation.terms.forms import variants_of
from curation.terms.lookup import id_of
from curation.terms.variants import read_variants, readings
from curation.text.folding import is_acronym
from curation.text.languages import ENGLISH, language_of
from models.abbreviations import Meaning
from models.bulk import select_in
from models.tables import Decision, Report, Sighting, Term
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
        entered = [text for id_ in concepts.in_order(entering) if (text := concepts.enter(id_))]
        if drafts := concepts.drafts():
            said = [
                f"{verb} {a_few([*map(repr, texts)])}"
                for verb, texts in (("Accepted", entered), ("Took back", left))
                if texts
            ]
            store.commit(session, Action.REVIEW, reviewer, ". ".join(said), drafts)


def follow_spellings(session: Session, reviewers: Mapping[int, str]) -> None:
    """Spell some accepted terms in their automatic concepts as their decisions now do. `reviewers` says whose."""
    for reviewer in dict.fromkeys(reviewers.values()):
        ids = [id_ for id_ in reviewers if reviewers[id_] == reviewer]
        concepts = _Concepts(session, ids, [])
        if texts := [text for id_ in ids if (text := concepts.respell(id_))]:
            store.commit(session, Action.REVIEW, reviewer, f"Respelled {a_few([*map(repr, texts)])}", concepts.drafts())


def regroup(session: Session, changed: list[tuple[int, int]], author: str, summary: str, *, linked: bool) -> None:
    """Join or separate the abbreviations and long forms that were `linked` or unlinked, in automatic concepts."""
    homes = store.having(session, {id_ for ids in changed for id_ in ids})
    both = [(short, long) for short, long in changed if short in homes and long in homes]
    shorts = sorted({short for short, long in both if set(homes[short]).isdisjoint(homes[long]) == linked})
    concepts = _Concepts(session, shorts, shorts)
    for short in shorts:
        # A term that an edited concept has would not enter again.
        if concepts.is_automatic(short) and concepts.leave(short):
            concepts.enter(short)
    if drafts := concepts.drafts():
        store.commit(session, Action.REVIEW, author, summary, drafts)


def join_defined(session: Session, batch_id: int) -> None:
    """Join the concepts of the abbreviations and long forms that a batch is the first to define."""
    defined = select(Meaning.short_id, Meaning.long_id).join(Report, col(Report.id) == Meaning.report_id)
    pairs = [(short, long) for short, long in session.exec(defined.where(Report.batch_id == batch_id))]
    regroup(session, pairs, "Termtide", "Joined the abbreviations that new reports define", linked=True)


class _Concepts:
    """A working copy of the concepts that some verdicts affect.

    An automatic one is held as its terms by id. Any other is held as its entry, and can only gain a term.
    """

    def __init__(self, session: Session, entering: list[int], leaving: list[int]) -> None:
        self._session, self._longs, self._shorts = session, dict[int, list[int]](), dict[int, list[int]]()
        self._new, self._changed = accepted_terms(session, entering), dict[str, None]()
        rows = select_in(session, select(Term.id, Term.text, Term.count), col(Term.id), entering)
        texts, self._counts = {id_: text for id_, text, _ in rows}, {id_: count for id_, _, count in rows}
        self._variants = variants_of(session, texts)
        for short, long in _abbreviations(session, texts):
            if short in texts or long in texts:
                self._longs.setdefault(short, []).append(long)
                self._shorts.setdefault(long, []).append(short)
        related = {*self._longs, *self._shorts}.union(*self._variants.values())
        self._homes = store.having(session, {*entering, *leaving, *related})
        self._stored = store.stored(session, {name for names in self._homes.values() for name in names})
        self._stored |= store.stored(session, (next(store.names_for(id_)) for id_ in entering))
        self._terms: dict[str, dict[int, EntryTerm]] = {}
        self._edited: dict[str, Entry] = {}
        for name, found in self._stored.items():
            if found.entry and found.automatic:
                self._terms[name] = {id_of(term.text, term.code): term for term in unpack(found.entry).terms}
            elif found.entry:
                self._edited[name] = unpack(found.entry)
        self._homes |= store.having(session, {id_ for terms in self._terms.values() for id_ in terms})

    def in_order(self, ids: list[int]) -> list[int]:
        """Return the terms with those first that a concept is best named after: long, in lower case, and common."""
        capitals = {id_ for id_, term in self._new.items() if not term.text.islower()}
        return sorted(ids, key=lambda id_: (id_ in self._longs, id_ in capitals, -self._counts.get(id_, 0)))

    def is_automatic(self, id_: int) -> bool:
        """Tell whether every concept that has this term is automatic."""
        return self._automatic(id_) == self._homes.get(id_)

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
        """Add a term to a new concept or to those of its other forms, and return its text.

        Returns None if the termbase has it already, or if it has no decision.
        """
        if self._homes.get(id_) or (term := self._new.get(id_)) is None:
            return None
        if id_ in self._longs:
            term.type = type_of_short(term.text)
            names = [name for long in self._longs[id_] for name in self._homes.get(long, ())]
            for name in dict.fromkeys(names or [self._new_concept(id_)]):
                self._put(name, id_, term)
            return term.text
        shorts = [(short, name) for short in self._shorts.get(id_, ()) for name in self._automatic(short)]
        if home := next((name for one in self._variants.get(id_, ()) for name in self._homes.get(one, ())), None):
            term.type = TermType.VARIANT
        else:
            alone = (name for _, name in shorts if all(self._is_short(name, one, id_) for one in self._terms[name]))
            home = next(alone, None) or self._new_concept(id_)
        self._put(home, id_, term)
        for short, name in shorts:
            text, part = self._terms[name][short].text, self._terms[name][short].part_of_speech
            copy = EntryTerm(text, term.language, type=type_of_short(text), part_of_speech=part)
            if home not in self._edited or home not in self._homes[short]:
                self._put(home, short, copy)
        return term.text

    def respell(self, id_: int) -> str | None:
        """Give a term its decision's spelling in its automatic concepts, and return that if it changed any."""
        text = self._new[id_].text if id_ in self._new else None
        names = [name for name in self._automatic(id_) if text and self._terms[name][id_].text != text]
        for name in names:
            self._put(name, id_, replace(self._terms[name][id_], text=text or ""))
        return text if names else None

    def drafts(self) -> dict[str, store.Draft]:
        """Return a draft for each concept that has changed."""
        return {
            name: _drafted(name, [*self._terms[name].values()])
            if name in self._terms
            else store.drafted(self._edited[name])
            for name in self._changed
        }

    def _is_short(self, name: str, id_: int, long: int) -> bool:
        return id_ in self._shorts[long] or self._terms[name][id_].type in SHORTENED

    def _automatic(self, id_: int) -> list[str]:
        """Return the ids of the automatic concepts that have this term."""
        return [name for name in self._homes.get(id_, ()) if id_ in self._terms.get(name, ())]

    def _put(self, name: str, id_: int, term: EntryTerm) -> None:
        if name in self._edited:
            self._edited[name].terms.append(replace(term, status=TermStatus.ADMITTED))
        else:
            self._terms[name][id_] = term
        self._changed[name] = None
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


def _abbreviations(session: Session, terms: Mapping[int, str]) -> list[tuple[int, int]]:
    """Return the ids of the abbreviations and long forms that these terms, and perhaps others, have a part in.

    No report defines a corrected long form, so it takes over the abbreviations that its decision covers.
    """
    query = select(Term.id, Decision.shown).join(Decision, col(Decision.id) == Term.decision_id)
    rows = select_in(session, query.where(Decision.candidate_id == Term.id), col(Term.id), terms)
    covered = {id_: covered_by(shown) for id_, shown in rows}
    forms = {id_: text for some in covered.values() for id_, text in some.items()}
    pairs = {(link.short_id, link.long_id) for link in read_links(session, {**forms, **terms})}
    shorts = {short for short, _ in pairs}
    return sorted(pairs | {(one, id_) for id_ in covered.keys() - shorts for one in shorts.intersection(covered[id_])})


def _drafted(name: str, terms: list[EntryTerm]) -> store.Draft:
    """Return the draft of an automatic concept, which prefers its first full form and admits the other terms."""
    terms = sorted(terms, key=lambda term: term.type in SHORTENED)
    if terms and terms[0].type is TermType.VARIANT:
        terms[0] = replace(terms[0], type=type_of_short(terms[0].text, TermType.FULL_FORM))
    statuses = [TermStatus.PREFERRED] + [TermStatus.ADMITTED] * len(terms)
    rewritten = [
        EntryTerm(term.text, term.language, status, term.type, term.part_of_speech)
        for term, status in zip(terms, statuses, strict=False)
    ]
    return (store.drafted(Entry(name, rewritten)) if terms else store.Draft())._replace(automatic=True)


def accepted_terms(session: Session, ids: list[int]) -> dict[int, EntryTerm]:
    """Return the spelling, type and part of speech with which each decided term enters the termbase, by id.

    The spelling is a reviewer's correction, or else the citation form that they were shown.
    """
    query = select(Term, Decision).join(Decision, col(Decision.id) == Term.decision_id)
    rows, parts, terms = select_in(session, query, col(Term.id), ids), parts_of_speech(session, ids) if ids else {}, {}
    now = citation_forms(session, {term.id: read_variants(term.text, term.variants, term.count) for term, _ in rows})
    for term, decision in rows:
        own = decision.candidate_id == term.id
        given = (decision.text or decision.shown.get(CITED)) if own else covered_by(decision.shown).get(term.id)
        # Reports may have it only in capitals or misspelt, which would be another term.
        same = (one for one in readings(given or now[term.id]) if id_of(one, term.language) == term.id)
        text = one_line(next(same, now[term.id]))
        terms[term.id] = EntryTerm(
            text, term.language, type=type_of_short(text, TermType.FULL_FORM), part_of_speech=parts.get(term.id)
        )
    return terms


def type_of_short(text: str, otherwise: TermType = TermType.ABBREVIATION) -> TermType:
    """Return the type "acronym" if the text is written as one, and else `otherwise`."""
    return TermType.ACRONYM if " " not in text and is_acronym(text.removesuffix("s")) else otherwise


def part_of_speech(tags: list[str], language: str = ENGLISH) -> PartOfSpeech:
    """Return a phrase's part of speech, given its words' tags.

    It is that of the head: the last word before any preposition, or a verb that a particle follows. In a language
    whose adjectives follow their noun, a phrase with a noun is one.
    """
    head = tags[: tags.index("IN")] if "IN" in tags else tags
    if head and head[0].startswith("VB") and tags[1:] in (["IN"], ["RP"]):
        return PartOfSpeech.VERB
    known = [_BY_TAG[tag] for tag in head if tag in _BY_TAG]
    if language_of(language).head_first and PartOfSpeech.NOUN in known:
        return PartOfSpeech.NOUN
    return known[-1] if known else PartOfSpeech.OTHER


def parts_of_speech(session: Session, term_ids: list[int]) -> dict[int, PartOfSpeech]:
    """Return each term's part of speech, by a majority of its first few places in its latest batch."""
    from curation.terms.places import PLACE, read_places

    latest = select(Sighting.term_id, Sighting.places, Term.language).join(Term)
    latest = latest.where(Sighting.batch_id == Term.batch_id)
    rows = [row for row in select_in(session, latest, col(Term.id), term_ids) if row.places]
    if not (places := {row.term_id: row.places[: _PLACES_READ * PLACE.itemsize] for row in rows}):
        return {}
    found = read_places(session, list(places.values()), word_vectors=False)
    votes = [Counter[PartOfSpeech]() for _ in places]
    for owner, pattern in zip(found.owners.tolist(), found.spans.patterns(found.corpus), strict=True):
        votes[owner][part_of_speech(pattern.split(), rows[owner].language)] += 1
    return {id_: counted.most_common(1)[0][0] for id_, counted in zip(places, votes, strict=True)}
