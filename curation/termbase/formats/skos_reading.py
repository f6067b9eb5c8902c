"""Reading a SKOS thesaurus, with plain or SKOS-XL labels."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any
from urllib.parse import unquote

from rdflib import RDF, RDFS, SKOS, BNode, Literal

from curation.errors import InputError
from curation.files.sources import File
from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, language_tag, one_line, prose, term_text
from curation.termbase.formats.contents import Fault, Incoming, Placed
from curation.termbase.formats.picklists import CATEGORIES, YES, heed_warnings, pick, squeezed
from curation.termbase.formats.rdf_reading import Statements, TooLargeError
from curation.termbase.formats.skos_writing import LABELS, NO_STATUS, PREFIXES, history_note
from curation.termbase.formats.tbx_fields import TOPIC
from models.vocabulary import TermStatus

_LABELS = {PREFIXES[prefix] + kind: status for prefix in ("skosxl", "skos") for kind, status in LABELS.items()}
_NOTES = {"note", "scopeNote", "historyNote", "editorialNote", "changeNote", "comment"}
# These follow from the others, or are about the file.
_IMPLIED = {"inScheme", "topConceptOf", "narrower", "broaderTransitive", "narrowerTransitive", "literalForm"}
_TYPE, _NARROWER = str(RDF.type), str(SKOS.narrower)
_NO_CONCEPTS = (SKOS.ConceptScheme, SKOS.Collection, SKOS.OrderedCollection)
_LABEL, _SUBCLASS = str(RDFS.label), str(RDFS.subClassOf)
_OF_CONCEPTS = {str(SKOS[name]) for name in ("broader", "narrower", "related", "topConceptOf", "inScheme")}


def read_skos(file: File, statements: Statements, language: str) -> Incoming:
    """Return the concepts among a file's statements. `language` is that of labels which name none."""
    return Incoming(_Thesaurus(statements, language).entries(str(file)))


class _Thesaurus:
    """The concepts of one file. A concept's id is the end of its IRI, or all of it if another's ends alike."""

    def __init__(self, statements: Statements, language: str) -> None:
        self._about, self._language = statements.about, language
        self._concepts = list(_concepts(statements))
        times = Counter(map(_last_part, self._concepts))
        self._ids = {one: name if times[name := _last_part(one)] == 1 else str(one) for one in self._concepts}
        self._above = defaultdict(list)
        for concept in self._concepts:
            for predicate, value in statements.said[concept]:
                if predicate == _NARROWER:
                    self._above[value].append(self._ids[concept])

    def entries(self, file: str) -> Iterator[Placed | Fault]:
        for number, concept in enumerate(self._concepts, 1):
            id_ = "" if isinstance(concept, BNode) else one_line(self._ids[concept])
            place = f"{file}, concept {id_[:200] or number}"
            try:
                yield Placed(place, self._entry(concept, id_))
            except TooLargeError:
                raise
            except InputError as error:
                yield Fault(place, str(error))

    def _entry(self, concept: Any, id_: str) -> Entry:
        said = self._about(concept)
        entry = Entry(id_, self._terms(said))
        # Our own export says these twice, once for readers of plain SKOS.
        repeated = {("example", context.text) for term in entry.terms for context in term.contexts}
        repeated |= {("label", term.text) for term in entry.terms}
        repeated |= {("historyNote", history_note(term)) for term in entry.terms}
        for predicate, value in said:
            name = _last_part(predicate)
            if predicate == _TYPE:
                # As owl:DeprecatedClass, or a thesaurus's own DeprecatedConcept.
                if _last_part(value).startswith("Deprecated"):
                    self._add(entry, "deprecated", Literal("true"))
            elif predicate not in _LABELS and (name, str(value)) not in repeated:
                self._add(entry, name, value)
        entry.broader = list(dict.fromkeys(entry.broader + self._above.get(concept, [])))
        # A concept that is withdrawn takes even its preferred labels with it.
        heed_warnings([whole := EntryTerm("")], entry.extras)
        for term in entry.terms if whole.status else ():
            term.status = term.status if term.discouraged else whole.status
        entry.extras = [extra for extra in entry.extras if extra.category != "deprecated"]
        return entry

    def _terms(self, said: list[tuple[str, Any]]) -> list[EntryTerm]:
        """Return a concept's terms. A SKOS-XL label says more than the plain one with its text, and replaces it."""
        terms: dict[tuple[str, str], EntryTerm] = {}
        labels = _LABELS if any(predicate in _LABELS for predicate, _ in said) else {_LABEL: TermStatus.PREFERRED}
        for predicate, label in said:
            if status := labels.get(predicate):
                details = [] if isinstance(label, Literal) else self._about(label)
                text = next((value for name, value in details if name.endswith("literalForm")), label)
                if isinstance(text, Literal) and text.strip():
                    term = self._term(text, status, details)
                    if details or (term.text, term.language) not in terms:
                        terms[term.text, term.language] = term
        if not terms:
            raise InputError("The concept has no label.")
        return list(terms.values())

    def _term(self, text: Literal, implied: TermStatus, details: list[tuple[str, Any]]) -> EntryTerm:
        term, has_none = EntryTerm(term_text(text), language_tag(text.language or self._language)), False
        for predicate, value in details:
            if (name := _last_part(predicate)) in _IMPLIED or predicate == _TYPE:
                continue
            quote, category = self._quote(value), CATEGORIES.get(squeezed(name))
            word = quote.text if isinstance(value, Literal) else _last_part(value)
            if name == "example":
                term.contexts.append(Quote(quote.text, quote.source))
            elif name in _NOTES:
                term.notes.append(quote.text)
            elif (name, word) == ("status", NO_STATUS):
                has_none = True
            elif not (category and pick(term, category, word, strict=False)):
                term.extras.append(Extra("termNote", name, quote.text))
        heed_warnings([term], term.extras)
        term.status = term.status or (None if has_none else implied)
        return term

    def _add(self, entry: Entry, name: str, value: Any) -> None:
        if name == "broader":
            entry.broader.append(self._ids.get(value, str(value)))
            return
        if name in _IMPLIED or not (text := (quote := self._quote(value)).text):
            return
        if name == "definition":
            entry.definitions.append(quote)
        elif name == "source" and entry.definitions and not entry.definitions[-1].source:
            entry.definitions[-1].source = text
        elif name == "example":
            term = min(entry.terms, key=lambda term: (term.language != quote.language, term.discouraged))
            term.contexts.append(Quote(text, quote.source))
        elif name == "subject" and isinstance(value, Literal) and not entry.subject_field:
            entry.subject_field = one_line(text)
        elif name == "scopeNote" and text.startswith(TOPIC):
            entry.topics.append(text.removeprefix(TOPIC))
        elif name in _NOTES:
            entry.notes.append(text)
        elif name == "status":
            word = text if isinstance(value, Literal) else _last_part(value).removeprefix("status")
            entry.extras.append(Extra("descrip", name, word))
        elif (name, text) != ("notation", entry.id) and (name != "deprecated" or text.lower() in YES):
            entry.extras.append(Extra("descrip", name, text))

    def _quote(self, value: Any) -> Quote:
        """Return a value's text. A note may be a resource of its own, with an `rdf:value` and a source."""
        parts = {} if value in self._ids else {_last_part(name): part for name, part in self._about(value)}
        text = parts.get("value", "" if isinstance(value, BNode) else value)
        language = language_tag(text.language) if isinstance(text, Literal) and text.language else None
        return Quote(prose(str(text)), prose(str(parts.get("source", ""))) or None, language)


def _concepts(statements: Statements) -> Iterator[Any]:
    """Yield the resources that are concepts. Many files leave that to be inferred from labels and relations.

    A file's publisher and properties may have labels too, and another thesaurus's concept may be only named.
    """
    classes = {SKOS.Concept, *(one for one, said in statements.said.items() if (_SUBCLASS, SKOS.Concept) in said)}
    declares = any((_TYPE, SKOS.Concept) in said for said in statements.said.values())
    for subject, said in statements.said.items():
        kinds = {value for predicate, value in said if predicate == _TYPE}
        predicates = {predicate for predicate, _ in said} - {_TYPE}
        is_inferred = predicates & _LABELS.keys() and (not (kinds and declares) or predicates & _OF_CONCEPTS)
        if predicates and kinds.isdisjoint(_NO_CONCEPTS) and (kinds & classes or is_inferred):
            yield subject


def _last_part(iri: str) -> str:
    return unquote(re.split("[/#:]", iri.rstrip("/#"))[-1])
