"""Editing, merging and splitting entries. The public functions change no argument and know no database."""

from copy import deepcopy
from dataclasses import replace

from curation.errors import InputError
from curation.termbase.combining import combined, union
from curation.termbase.entries import (
    Entry,
    EntryTerm,
    PartOfSpeech,
    Quote,
    TermType,
    language_tag,
    one_line,
    prose,
    term_text,
)
from curation.termbase.requests import Edit, TermEdit
from curation.text.languages import ENGLISH
from models.vocabulary import TermStatus


def edited(entry: Entry, edit: Edit, usual_language: str = ENGLISH) -> Entry:
    """Return a copy of the entry with the edit applied. `edit.broader` must already be resolved to ids.

    A first term is in the `usual_language`, unless it is given one.
    """
    entry = deepcopy(entry)
    for change in edit.terms:
        _edit_term(entry, change, usual_language)
    if not entry.terms:
        raise InputError("A concept needs a term. To take away its last one, remove the concept.")
    if edit.definition is not None or edit.definition_source is not None:
        language = language_tag(edit.language) if edit.language else None
        _define(entry, edit.definition, edit.definition_source, language)
    if edit.subject_field is not None:
        entry.subject_field = one_line(edit.subject_field) or None
    if edit.notes is not None:
        entry.notes = _notes(edit.notes)
    if edit.broader is not None:
        entry.broader = list(dict.fromkeys(edit.broader))
    return entry


def merged(first: Entry, second: Entry) -> Entry:
    """Return the two entries as one, in which the first wins any clash.

    Every definition is kept, and a term that either entry discourages stays discouraged.
    """
    entry, _ = combined(first, replace(second, definitions=[]))
    # An imported concept may prefer no term, and would take the name of the other.
    named = {term.language for term in first.terms if not term.discouraged}
    for term in entry.terms[len(first.terms) :]:
        if term.status is TermStatus.PREFERRED and term.language in named:
            term.status = TermStatus.ADMITTED
    entry.definitions = union(first.definitions, second.definitions)
    if second.subject_field not in {None, entry.subject_field}:
        entry.notes = union(entry.notes, [f"Also in the subject field {second.subject_field}."])
    discouraged = {(term.language, term.text): term.status for term in second.terms if term.discouraged}
    for term in entry.terms:
        term.status = term.status if term.discouraged else discouraged.get((term.language, term.text), term.status)
    return entry


def split(entry: Entry, moved: list[str], shared: list[str]) -> tuple[Entry, Entry]:
    """Return the entry without the `moved` terms, and a new entry with those and the `shared` terms.

    The new entry has no id yet.
    """
    for text in [*moved, *shared]:
        if all(term.text != text for term in entry.terms):
            raise _no_term(entry, text)
    staying = [replace(term) for term in entry.terms if term.text not in moved or term.text in shared]
    going = [replace(term) for term in entry.terms if term.text in moved and term.text not in shared]
    # Its contexts and notes are about the meaning that stays.
    going += [EntryTerm(t.text, t.language, t.status, t.type, t.part_of_speech) for t in staying if t.text in shared]
    if not (staying and going):
        raise InputError("A split leaves a term in each concept. Name some of the terms, and not all.")
    for language in {term.language for term in entry.terms if term.status is TermStatus.PREFERRED}:
        for terms in (staying, going):
            good = [term for term in terms if term.language == language and not term.discouraged]
            if good and all(term.status is not TermStatus.PREFERRED for term in good):
                good[0].status = TermStatus.PREFERRED
    return replace(entry, terms=staying), Entry("", going, [], entry.subject_field, [], list(entry.broader))


def _edit_term(entry: Entry, change: TermEdit, usual_language: str) -> None:
    """Add, change or remove one term of the entry, in place."""
    text = term_text(change.text)
    # Of two terms that are spelled alike, the one in the concept's own language comes first.
    tags = entry.by_language()
    having = [tag for tag, terms in tags.items() if any(term.text == text for term in terms)]
    language = language_tag(change.language or next(iter(having or tags), usual_language))
    theirs = [term for term in entry.terms if term.language == language]
    if (term := next((term for term in theirs if term.text == text), None)) is None:
        if change.remove or change.new_text:
            raise _no_term(entry, text)
        status = TermStatus.PREFERRED if all(term.discouraged for term in theirs) else TermStatus.ADMITTED
        entry.terms.append(term := EntryTerm(text, language, status))
    if change.remove:
        entry.terms.remove(term)
        return
    if change.new_text and (new_text := term_text(change.new_text)) != text:
        if any(other.text == new_text for other in theirs):
            raise InputError(f"The concept has the term {new_text!r} already.")
        term.text = new_text
    if change.status == TermStatus.PREFERRED and term.status is not TermStatus.PREFERRED:
        for other in theirs:
            other.status = TermStatus.ADMITTED if other.status is TermStatus.PREFERRED else other.status
    term.status = TermStatus(change.status) if change.status else term.status
    term.type = TermType(change.type) if change.type else term.type
    term.part_of_speech = PartOfSpeech(change.part_of_speech) if change.part_of_speech else term.part_of_speech
    term.notes = term.notes if change.notes is None else _notes(change.notes)
    if context := prose(change.context or ""):
        term.contexts = union(term.contexts, [Quote(context, one_line(change.context_source or "") or None)])


def _define(entry: Entry, text: str | None, source: str | None, language: str | None) -> None:
    """Set or clear the entry's first definition in a language, or by default the one that it is shown with, in place.

    A new wording does not inherit the old one's source.
    """
    old = entry.definition_in(language) if language else entry.definition
    unchanged = old.text if old else ""
    text, source = unchanged if text is None else prose(text), source and one_line(source)
    if old and old.text == text:
        old.source = old.source if source is None else source or None
    elif old:
        at = entry.definitions.index(old)
        entry.definitions[at : at + 1] = [Quote(text, source or None, old.language)] if text else []
    elif text:
        entry.definitions.append(Quote(text, source or None, language or entry.language))
    elif source:
        raise InputError("There is no definition for that source.")


def _notes(texts: list[str]) -> list[str]:
    return list(filter(None, map(prose, texts)))


def _no_term(entry: Entry, text: str) -> InputError:
    terms = ", ".join(f"{term.text!r} ({term.language})" for term in entry.terms)
    return InputError(f"The concept has no term {text!r}. It has: {terms or 'none'}.")
