"""Writing SKOS, as Turtle or RDF/XML."""

import re
from collections.abc import Iterable, Iterator
from html import escape
from json.encoder import encode_basestring
from typing import NamedTuple
from urllib.parse import quote

from curation.errors import InputError
from curation.termbase.entries import Entry, EntryTerm, prose
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.tbx_fields import TOPIC
from models.vocabulary import TermStatus

DEFAULT_BASE = "urn:termtide:concept:"
PREFIXES = {
    "dcterms": "http://purl.org/dc/terms/",
    "owl": "http://www.w3.org/2002/07/owl#",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "skos": "http://www.w3.org/2004/02/skos/core#",
    "skosxl": "http://www.w3.org/2008/05/skos-xl#",
    "termtide": "urn:termtide:field:",
}
# The status that each kind of label stands for, unless the label has one of its own.
LABELS = {"prefLabel": TermStatus.PREFERRED, "altLabel": TermStatus.ADMITTED, "hiddenLabel": TermStatus.DEPRECATED}
NO_STATUS = "none"
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\\ud800-\udfff\ufffe\uffff]*")


class _Text(NamedTuple):
    text: str
    language: str | None = None


# A predicate with a text, an IRI, a truth value, or what is said of a blank node.
type _Statement = tuple[str, _Text | str | bool | list[_Statement]]


def write_turtle(outgoing: Outgoing) -> Iterator[str]:
    """Yield the termbase as a SKOS concept scheme in Turtle, one concept at a time."""
    yield "".join(f"@prefix {prefix}: <{iri}> .\n" for prefix, iri in PREFIXES.items())
    for iri, kind, statements in _resources(outgoing):
        said = " ;\n  ".join(dict.fromkeys(map(_as_turtle, statements)))
        yield f"\n<{iri}> a {kind} ;\n  {said} .\n"


def write_rdf_xml(outgoing: Outgoing) -> Iterator[str]:
    """Yield the same statements as `write_turtle`, in RDF/XML."""
    prefixes = "".join(f'\n  xmlns:{prefix}="{iri}"' for prefix, iri in PREFIXES.items())
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n<rdf:RDF{prefixes}>\n'
    for iri, kind, statements in _resources(outgoing):
        said = "\n  ".join(dict.fromkeys(map(_as_xml, statements)))
        yield f'<{kind} rdf:about="{escape(iri)}">\n  {said}\n</{kind}>\n'
    yield "</rdf:RDF>\n"


def _resources(outgoing: Outgoing) -> Iterator[tuple[str, str, Iterable[_Statement]]]:
    """Yield the IRI, class and statements of each concept, and last of their scheme."""
    if not _IRI.fullmatch(base := outgoing.base):
        raise InputError(f"{base!r} cannot be the start of a concept's IRI. Give one like https://example.org/terms/.")
    base += "" if base.endswith(("/", "#", ":")) else "/"
    scheme: list[_Statement] = [("dcterms:title", _Text("Termbase", "en"))]
    for entry in outgoing.entries():
        yield _address(base, entry.id), "skos:Concept", _statements(entry, base)
        if not entry.broader:
            scheme.append(("skos:hasTopConcept", _address(base, entry.id)))
    yield base, "skos:ConceptScheme", scheme


def _statements(entry: Entry, base: str) -> Iterator[_Statement]:
    yield "skos:inScheme", base
    if not entry.broader:
        yield "skos:topConceptOf", base
    yield "skos:notation", _Text(entry.id)
    for terms in entry.by_language().values():
        yield from _labels(terms)
    if all(term.discouraged for term in entry.terms):
        yield "owl:deprecated", True
    for definition in entry.definitions:
        yield "skos:definition", _Text(definition.text, definition.language)
        if definition.source:
            yield "dcterms:source", _Text(definition.source, definition.language)
    if entry.subject_field:
        yield "dcterms:subject", _Text(entry.subject_field)
    yield from (("skos:broader", _address(base, id_)) for id_ in entry.broader)
    yield from (("skos:scopeNote", _Text(TOPIC + topic)) for topic in entry.topics)
    yield from (("skos:note", _Text(note)) for note in entry.notes)


def _labels(best_first: list[EntryTerm]) -> Iterator[_Statement]:
    """Yield the labels, examples and history notes of one language's terms.

    A deprecated term is a hidden label, which finds the concept and is never shown. No text is labelled twice. What a
    plain label cannot say of its term is said of a SKOS-XL label beside it.
    """
    labelled: set[str] = set()
    for term in best_first:
        if term.text not in labelled:
            kind = "hiddenLabel" if term.discouraged else "altLabel" if labelled else "prefLabel"
            yield f"skos:{kind}", (text := _Text(term.text, term.language))
            if details := list(_details(term, LABELS[kind])):
                yield f"skosxl:{kind}", [("skosxl:literalForm", text), *details]
            labelled.add(term.text)
        if term.discouraged:
            yield "skos:historyNote", _Text(history_note(term))
        else:
            yield from (("skos:example", _Text(context.text, term.language)) for context in term.contexts)


def history_note(term: EntryTerm) -> str:
    """Return the note that tells readers of plain SKOS why a term is hidden."""
    return f"{str(term.status).capitalize()} term: {term.text}"


def _details(term: EntryTerm, implied: TermStatus) -> Iterator[_Statement]:
    if term.status is not implied:
        yield "termtide:status", _Text(term.status or NO_STATUS)
    picked = {"termtide:termType": term.type, "termtide:partOfSpeech": term.part_of_speech}
    yield from ((name, _Text(value)) for name, value in picked.items() if value)
    for context in term.contexts:
        source: list[_Statement] = [("dcterms:source", _Text(context.source))] if context.source else []
        yield "skos:example", [("rdf:value", _Text(context.text, term.language)), *source]
    yield from (("skos:note", _Text(note)) for note in term.notes)


def _address(base: str, id_: str) -> str:
    return base + quote(id_, safe="")


def _as_turtle(statement: _Statement) -> str:
    predicate, value = statement
    if isinstance(value, _Text):
        # JSON's encoder serves, since Turtle has all of its escapes.
        return f"{predicate} {encode_basestring(value.text)}{f'@{value.language}' if value.language else ''}"
    if isinstance(value, list):
        return f"{predicate} [ {' ; '.join(map(_as_turtle, value))} ]"
    return f"{predicate} true" if value is True else f"{predicate} <{value}>"


def _as_xml(statement: _Statement) -> str:
    predicate, value = statement
    if isinstance(value, _Text):
        attribute, content = (
            f' xml:lang="{value.language}"' if value.language else "",
            escape(prose(value.text), quote=False),
        )
    elif isinstance(value, list):
        attribute, content = ' rdf:parseType="Resource"', "".join(map(_as_xml, value))
    elif isinstance(value, bool):
        attribute, content = ' rdf:datatype="http://www.w3.org/2001/XMLSchema#boolean"', "true"
    else:
        return f'<{predicate} rdf:resource="{escape(value)}"/>'
    return f"<{predicate}{attribute}>{content}</{predicate}>"
