"""Combining two entries for the same concept into one."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, one_line
from curation.text.languages import ENGLISH
from models.vocabulary import TermStatus


class Clash(NamedTuple):
    """A field to which two entries give different values."""

    field: str
    ours: str
    theirs: str


def combined(ours: Entry, theirs: Entry, *, theirs_wins: bool = False) -> tuple[Entry, list[Clash]]:
    """Return our entry with all that theirs adds, and the clashes between them.

    Nothing is dropped except a value that loses a clash.
    """
    clashes: list[Clash] = []

    def one_of[T](field: str, our: T, their: T) -> T:
        if our and their and our != their:
            clashes.append(Clash(field, str(our), str(their)))
        return (their or our) if theirs_wins else (our or their)

    terms = [replace(term) for term in ours.terms]
    winners = {term.language: term for term in reversed(terms) if term.status is TermStatus.PREFERRED}
    promoted = []
    for ours_too, term in _paired(terms, theirs.terms):
        was_preferred = ours_too is not None and ours_too.status is TermStatus.PREFERRED
        if ours_too is None:
            terms.append(ours_too := replace(term))
        else:
            for name in ("status", "type", "part_of_speech"):
                field = f"{name.replace('_', ' ')} of {term.text!r}"
                setattr(ours_too, name, one_of(field, getattr(ours_too, name), getattr(term, name)))
            ours_too.contexts = _quotes(ours_too.contexts, term.contexts)
            ours_too.notes, ours_too.extras = union(ours_too.notes, term.notes), _extras(ours_too.extras, term.extras)
            ours_too.id, ours_too.attributes = ours_too.id or term.id, ours_too.attributes or term.attributes
        if ours_too.status is TermStatus.PREFERRED and not was_preferred:
            promoted.append(ours_too)
    for term in promoted:
        if (rival := winners.get(term.language)) and rival.status is TermStatus.PREFERRED:
            one_of(f"preferred term ({term.language})", rival.text, term.text)
            (rival if theirs_wins else term).status = TermStatus.ADMITTED
    definitions = list(ours.definitions)
    for language in dict.fromkeys(map(_language, theirs.definitions)):
        our, their = ([one for one in entry.definitions if _language(one) == language] for entry in (ours, theirs))
        if our and set(map(_identity, our)).isdisjoint(map(_identity, their)):
            one_of(f"definition ({language})", our[0].text, their[0].text)
            definitions = [one for one in definitions if one not in our] + their if theirs_wins else definitions
        else:
            definitions = _quotes(definitions, their)
    lists = {name: union(getattr(ours, name), getattr(theirs, name)) for name in ("notes", "broader", "topics")}
    subject = one_of("subject field", ours.subject_field, theirs.subject_field)
    return Entry(ours.id, terms, definitions, subject, **lists, extras=_extras(ours.extras, theirs.extras)), clashes


def union[T](first: list[T], second: list[T]) -> list[T]:
    """Return the first list, followed by the items of the second that it lacks."""
    return first + [one for one in second if one not in first]


def _paired(ours: list[EntryTerm], theirs: list[EntryTerm]) -> Iterator[tuple[EntryTerm | None, EntryTerm]]:
    """Pair each of their terms with the one of ours that is spelled alike, if any. Exact matches are paired first."""
    free, pairs = dict(enumerate(ours)), dict[int, EntryTerm]()
    for key in (
        lambda term: (term.language, term.text, term.part_of_speech),
        lambda term: (term.language, term.text),
        lambda term: (term.language, term.text.casefold()),
    ):
        for at, term in enumerate(theirs):
            if at not in pairs and (found := [n for n, other in free.items() if key(other) == key(term)]):
                pairs[at] = free.pop(found[0])
    return ((pairs.get(at), term) for at, term in enumerate(theirs))


def _extras(ours: list[Extra], theirs: list[Extra]) -> list[Extra]:
    """Return our fields, followed by those of theirs that say something more."""
    return ours + [one for one in theirs if not any(_covers(our, one) for our in ours)]


def _covers(ours: Extra, theirs: Extra) -> bool:
    """Return whether our field says all that theirs does. MultiTerm keeps no element's name, attributes or order."""

    def said(field: Extra) -> tuple[str, str | None, str | None]:
        text = field.text or (field.attributes or {}).get("target")
        return (field.category or field.element).casefold(), text and one_line(text), field.language

    return (
        said(ours) == said(theirs)
        and theirs.attributes in (None, ours.attributes)
        and all(any(_covers(our, one) for our in ours.group or ()) for one in theirs.group or ())
    )


def _quotes(ours: list[Quote], theirs: list[Quote]) -> list[Quote]:
    """Return our quotes, with missing sources taken from theirs, followed by those that only they have."""
    sources, had = {_identity(one): one.source for one in theirs}, set(map(_identity, ours))
    sourced = [replace(one, source=one.source or sources.get(_identity(one))) for one in ours]
    return sourced + [one for one in theirs if _identity(one) not in had]


def _identity(quote: Quote) -> tuple[str, str]:
    """Return the key by which quotes are compared. It ignores spacing, which spreadsheets and editors change."""
    return _language(quote), one_line(quote.text)


def _language(quote: Quote) -> str:
    return quote.language or ENGLISH
