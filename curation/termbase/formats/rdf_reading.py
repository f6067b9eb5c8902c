"""Parsing Turtle and RDF/XML with rdflib, which is given only the file's content, and so fetches nothing."""

from typing import Any
from xml.sax.xmlreader import Locator

from lxml.sax import saxify
from rdflib import RDF, Graph, Literal, URIRef
from rdflib.exceptions import ParserError
from rdflib.plugins.parsers.notation3 import BadSyntax, RDFSink, SinkParser
from rdflib.plugins.parsers.rdfxml import RDFXMLHandler

from curation.errors import InputError
from curation.files import limits
from curation.files.decoding import decode
from curation.files.sources import File
from curation.termbase.formats.xml_files import elements, opened, root_name

# A graph is held whole, at some ten times its file's size.
_MOST_BYTES = 100 * limits.MEGABYTE
_MOST_STATEMENTS = 3_000_000
# A prefix or a shared node repeats its text wherever it is used, so a small file can stand for a great deal.
_MOST_CHARACTERS, _MOST_FOR_EACH_BYTE, _ALLOWED_ANY_FILE = 1_000_000_000, 200, 10_000_000
_BASE = "http://termtide.invalid/"
_DATATYPE, _PARSE_TYPE = f"{{{RDF}}}datatype", f"{{{RDF}}}parseType"


class Statements(Graph):
    """A file's statements by subject, in the order of the file, which rdflib's own stores do not keep."""

    def __init__(self, file: File, size: int) -> None:
        if size > _MOST_BYTES:
            raise InputError(f"{file}: It is larger than {limits.megabytes(_MOST_BYTES)}, the limit for SKOS.")
        super().__init__()
        self._most = min(_MOST_CHARACTERS, _ALLOWED_ANY_FILE + _MOST_FOR_EACH_BYTE * size)
        self.said: dict[Any, dict[tuple[str, Any], None]] = {}
        self._file, self._statements, self._characters = file, 0, 0

    def add(self, triple: Any) -> Any:
        subject, predicate, value = triple
        self._statements += 1
        self.count(len(subject) + len(predicate) + len(value))
        self.said.setdefault(subject, {})[str(predicate), value] = None

    def bind(self, *_: Any, **__: Any) -> None:
        """Ignore a prefix, which only writing would need."""

    def about(self, subject: Any) -> list[tuple[str, Any]]:
        """Return each predicate and value that the file has for a subject."""
        said = list(self.said.get(subject, ()))
        self.count(sum(len(predicate) + len(value) for predicate, value in said))
        return said

    def count(self, characters: int) -> None:
        """Count text that has been written out, and refuse the file once it passes the limits."""
        self._characters += characters
        if self._characters > self._most or self._statements > _MOST_STATEMENTS:
            most = f"{_MOST_STATEMENTS:,} statements or {self._most:,} characters"
            raise TooLargeError(f"{self._file}: It stands for more than {most}, the limit. Split it.")


class TooLargeError(InputError):
    """The whole file is refused, and not just the concept at hand."""


class _Sink(RDFSink):
    graph: Statements

    def newSymbol(self, *args: str) -> URIRef:  # noqa: N802
        self.graph.count(len(args[0]))
        return super().newSymbol(*args)

    def newLiteral(self, s: str, dt: URIRef | None, lang: str | None) -> Literal:  # noqa: N802
        # With its datatype, rdflib would evaluate the text: as XML with entities, or as a number of any size.
        return Literal(s, lang=lang)


def read_turtle(file: File, encoding: str | None) -> Statements:
    """Return the statements in a Turtle or N-Triples file."""
    text = decode(file, encoding).text
    statements = Statements(file, len(text))
    parser = SinkParser(_Sink(statements), baseURI=_BASE, turtle=True)
    try:
        parser.loadBuf(text + "\n")
    except RecursionError as error:
        raise InputError(f"{file}, line {parser.lines + 1}: It is nested too deeply.") from error
    # rdflib meets a file that ends too soon with the last four.
    except (BadSyntax, ParserError, ValueError, AssertionError, IndexError, AttributeError, TypeError) as error:
        why = f" ({error._why})" if isinstance(error, BadSyntax) else ""
        line = min(parser.lines, text.count("\n")) + 1
        raise InputError(f"{file}, line {line}: This is not well-formed Turtle{why}.") from error
    return statements


def read_rdf_xml(file: File) -> Statements:
    """Return the statements in an RDF/XML file. lxml parses it, since rdflib's parser would expand any entity."""
    with opened(file) as stream:
        statements = Statements(file, stream.seek(0, 2))
        *_, root = elements(stream, root_name(stream))
    for element in root.xpath("//*[@rdf:datatype or @rdf:parseType]", namespaces={"rdf": str(RDF)}):
        element.attrib.pop(_DATATYPE, None)
        if element.get(_PARSE_TYPE) not in {None, "Resource", "Collection"}:
            element.text, element[:] = "".join(element.itertext()), []
            del element.attrib[_PARSE_TYPE]
    handler = RDFXMLHandler(statements)
    handler.setDocumentLocator(Locator())
    try:
        saxify(root, handler)
    except (ParserError, ValueError) as error:
        raise InputError(f"{file}: This is not RDF/XML ({str(error).removeprefix('None:-1:-1: ')[:200]}).") from error
    return statements
