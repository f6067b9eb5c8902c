"""Writing SKOS as Turtle."""

import re
from collections.abc import Iterator
from json.encoder import encode_basestring
from urllib.parse import quote

from curation.errors import InputError
from curation.termbase.entries import Entry, EntryTerm
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.tbx_fields import TOPIC

DEFAULT_BASE = "urn:termtide:concept:"
_IRI = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:[^\x00-\x20<>\"{}|^`\\\ud800-\udfff]*")
_PREFIXES = """\
@prefix dcterms: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> .
"""


def write_skos(outgoing: Outgoing) -> Iterator[str]:
    """Yield the termbase as a SKOS concept scheme in Turtle, one concept at a time."""
    if not _IRI.fullmatch(base := outgoing.base):
        raise InputError(f"{base!r} cannot be the start of a concept's IRI. Give one like https://example.org/terms/.")
    base += "" if base.endswith(("/", "#", ":")) else "/"
    yield f'{_PREFIXES}\n<{base}> a skos:ConceptScheme ;\n  dcterms:title "Termbase"@en .\n'
    for entry in outgoing.entries():
        said = " ;\n  ".join(dict.fromkeys(_statements(entry, base)))
        yield f"\n{_address(base, entry.id)} a skos:Concept ;\n  {said} .\n"


def _statements(entry: Entry, base: str) -> Iterator[str]:
    yield f"skos:inScheme <{base}>"
    yield f"skos:notation {_literal(entry.id)}"
    for language, terms in entry.by_language().items():
        yield from _labels(terms, language)
    if all(term.discouraged for term in entry.terms):
        yield "owl:deprecated true"
    for definition in entry.definitions:
        yield f"skos:definition {_literal(definition.text, definition.language)}"
        if definition.source:
            yield f"dcterms:source {_literal(definition.source)}"
    if entry.subject_field:
        yield f"dcterms:subject {_literal(entry.subject_field)}"
    yield from (f"skos:broader {_address(base, id_)}" for id_ in entry.broader)
    yield from (f"skos:scopeNote {_literal(TOPIC + topic)}" for topic in entry.topics)
    yield from (f"skos:note {_literal(note)}" for note in entry.notes)


def _labels(best_first: list[EntryTerm], language: str) -> Iterator[str]:
    """Yield the labels, examples and history notes of one language's terms.

    A deprecated term is a hidden label, which finds the concept and is never shown. No text is labelled twice.
    """
    labelled: set[str] = set()
    for term in best_first:
        if term.text not in labelled:
            kind = "hiddenLabel" if term.discouraged else "altLabel" if labelled else "prefLabel"
            yield f"skos:{kind} {_literal(term.text, language)}"
            labelled.add(term.text)
        if term.discouraged:
            yield f"skos:historyNote {_literal(f'{str(term.status).capitalize()} term: {term.text}')}"
        else:
            yield from (f"skos:example {_literal(context.text, language)}" for context in term.contexts)


def _address(base: str, id_: str) -> str:
    return f"<{base}{quote(id_, safe='')}>"


def _literal(text: str, language: str | None = None) -> str:
    """Return a Turtle string literal. JSON's encoder serves, since Turtle has all of its escapes."""
    return encode_basestring(text) + (f"@{language}" if language else "")
