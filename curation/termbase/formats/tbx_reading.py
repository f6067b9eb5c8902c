"""Reading TBX 2019, in both styles, and TBX 2008. A field that has no place in an `Entry` is kept as an `Extra`."""

import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from lxml import etree

from curation.errors import InputError
from curation.files.tables import File
from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, language_tag, one_line, prose, term_text
from curation.termbase.formats.contents import Cited, Incoming, Placed
from curation.termbase.formats.picklists import CATEGORIES, STATUS, heed_warnings, pick, squeezed
from curation.termbase.formats.tbx_fields import BASIC, BROADER, ELEMENTS, TOPIC, add_note, plain_id

_ENTRIES = ("{*}conceptEntry", "{*}termEntry")
_ROOTS = ("tbx", "martif")
_PROLOG = 2**16
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_LANGUAGE_SECTIONS, _TERM_SECTIONS = {"langSec", "langSet"}, {"termSec", "tig", "ntig"}
_STRUCTURE = {*_LANGUAGE_SECTIONS, *_TERM_SECTIONS, "term", "termGrp"}
# These hold another format's tags, and not the text.
_CODES = {"bpt", "ept", "sc", "ec", "ph"}
_PLAIN = ELEMENTS - {"note"}
_GROUPS = {"adminGrp", "descripGrp", "termNoteGrp", "transacGrp"}
_BROADER = {"broaderconceptgeneric", "superordinateconceptgeneric", "superordinateconcept", "broaderconcept"}
# Of the DCT elements that are not TBX-Basic's, those that are said of a term.
_TERM_NOTES = {"usageStatus", "normativeAuthorization", "grammaticalNumber", "register", "transferComment"}


def read_tbx(file: File) -> Incoming:
    """Return the entries and back matter of a TBX file, which is parsed as the entries are iterated."""
    back_matter: list[Cited] = []
    return Incoming(_entries(file, back_matter), back_matter)


def _entries(file: File, back_matter: list[Cited]) -> Iterator[Placed]:
    try:
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.read_bytes()) as stream:
            _check_opening(stream)
            parser, name = _parser(stream, "end", (*_ENTRIES, "{*}refObject")), str(file)
            for _, element in parser:
                _refuse_warnings(parser)
                if _is_cited(element.tag):
                    back_matter.append(_cited(element))
                    continue
                yield Placed(f"{name}, line {element.sourceline}", read_entry(element))
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            _refuse_warnings(parser)
            for stray in parser.root.iter("{*}term"):
                raise MisplacedError(stray.sourceline, "This term is not inside a conceptEntry or termEntry.")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror or error}.") from error
    except etree.XMLSyntaxError as error:
        line = error.lineno or 1
        hint = " If that line names an encoding, see that the file is saved in it." * (line == 1)
        raise InputError(f"{file}, line {line}: This is not well-formed XML ({error.msg}).{hint}") from error
    except MisplacedError as error:
        raise InputError(f"{file}, line {error.args[0]}: {error.args[1]}") from error


def _parser(stream: IO[bytes], event: Any, tags: tuple[str, ...] | None) -> Any:
    stream.seek(0)
    return etree.iterparse(
        stream, (event,), tag=tags, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )


def _check_opening(stream: IO[bytes]) -> None:
    """Refuse a file that is not TBX or that declares entities.

    This comes before any entry is read, since lxml expands entities in attributes whatever it is told.
    """
    _, root = next(_parser(stream, "start", None))
    if (dtd := root.getroottree().docinfo.internalDTD) is not None and dtd.entities():
        stream.seek(0)
        before, found, _ = stream.read(_PROLOG).replace(b"\0", b"").partition(b"<!ENTITY")
        line = before.count(b"\n") + 1 if found else 1
        raise MisplacedError(line, "The file declares XML entities, which are never expanded. Write their text out.")
    if (name := root.tag.rpartition("}")[2]) not in _ROOTS:
        raise MisplacedError(root.sourceline, f"This is not TBX: it opens with <{name}>, and not <tbx> or <martif>.")


def _refuse_warnings(parser: Any) -> None:
    """Raise on an undeclared entity. If the file names a DTD, lxml only warns, and the text would be missing."""
    for warning in parser.error_log:
        if warning.type_name.endswith("UNDECLARED_ENTITY"):
            raise MisplacedError(warning.line, f"{warning.message}, and no DTD is ever fetched. Write its text out.")


@lru_cache(maxsize=16)
def _is_cited(tag: str) -> bool:
    return tag.endswith("refObject")


def _cited(element: Any) -> Cited:
    return {
        "section": element.getparent().get("type", ""),
        "id": one_line(plain_id(element.get("id", ""))),
        "items": [[item.get("type"), text_of(item)] for item in element.iter("{*}item")],
    }


class MisplacedError(Exception):
    """A fault in a TBX file. Its arguments are the line number and the message."""


def read_entry(element: Any) -> Entry:
    """Convert a `conceptEntry` or `termEntry` element to an `Entry`."""
    entry = Entry(one_line(plain_id(element.get("id", ""))))
    fields, sections = _parts(element, _LANGUAGE_SECTIONS)
    for field in fields:
        _add_to_concept(entry, field)
    for section in sections:
        language = _language(section, section.get(_LANGUAGE) or section.get("lang"))
        fields, terms = _parts(section, _TERM_SECTIONS)
        for field in fields:
            if _is(field, "definition"):
                entry.definitions.append(_quote(field, language))
            else:
                field.language = language
                entry.extras.append(field)
        for term in terms:
            _add_term(entry, term, language)
    if not entry.terms:
        raise MisplacedError(element.sourceline, "The entry has no term.")
    heed_warnings(entry.terms, entry.extras)
    return entry


def text_of(element: Any) -> str:
    """Return an element's text, without its inline markup."""
    return prose(_marked_up(element) if len(element) else element.text or "")


def _marked_up(element: Any) -> str:
    parts = (("" if _name(child.tag) in _CODES else _marked_up(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(parts)


def _add_to_concept(entry: Entry, field: Extra) -> None:
    category, target = squeezed(field.category or ""), (field.attributes or {}).get("target")
    if _is(field, "definition"):
        entry.definitions.append(_quote(field, None))
    elif _is(field, "subjectfield") and not entry.subject_field:
        entry.subject_field = one_line(field.text)
        entry.extras += field.group or ()
    elif target and (category in _BROADER or (category == "crossreference" and field.text.startswith(BROADER))):
        entry.broader.append(target)
        entry.extras += field.group or ()
    elif category == "projectsubset" and field.text.startswith(TOPIC) and not field.group:
        entry.topics.append(field.text.removeprefix(TOPIC))
    else:
        _keep(entry, field)


def _add_term(entry: Entry, section: Any, language: str) -> None:
    fields, inner = _parts(section, {"term", "termGrp"})
    if len(inner) == 1 and _name(inner[0].tag) == "termGrp":
        grouped, inner = _parts(inner[0], {"term"})
        fields = grouped + fields
    if len(inner) != 1:
        raise MisplacedError(section.sourceline, f"<{_name(section.tag)}> must hold one <term>, not {len(inner)}.")
    # Translation tools write an empty term where there is no translation yet.
    if not (text := text_of(inner[0])):
        return
    try:
        term = EntryTerm(term_text(text), language, id=plain_id(section.get("id", "")) or None)
        term.attributes = _attributes(inner[0])
        for field in fields:
            _add_to_term(entry, term, field)
    except InputError as error:
        raise MisplacedError(section.sourceline, str(error)) from error
    heed_warnings([term], term.extras)
    entry.terms.append(term)


def _add_to_term(entry: Entry, term: EntryTerm, field: Extra) -> None:
    name = squeezed(field.category or "")
    # A field that is only called Status or Type is a tool's own, and may be about something else.
    if name in CATEGORIES and field.text and pick(term, CATEGORIES[name], field.text, strict=name != "status"):
        term.extras += field.group or ()
    elif _is(field, "context"):
        term.contexts.append(_quote(field, None))
    elif _is(field, "definition"):
        entry.definitions.append(_quote(field, term.language))
    elif name == "forbidden" and field.text.lower() in {"true", "yes", "1"}:
        pick(term, STATUS, name)
    else:
        _keep(term, field)


def _is(field: Extra, category: str) -> bool:
    return field.element == "descrip" and squeezed(field.category or "") == category and bool(field.text)


def _keep(owner: Entry | EntryTerm, field: Extra) -> None:
    """Keep a field that has no other place: a plain note as a note, and anything else as an extra."""
    if field.element == "note" and not (field.attributes or field.group):
        owner.notes += filter(None, [field.text])
    else:
        owner.extras.append(field)


def _quote(field: Extra, language: str | None) -> Quote:
    attributes, others = field.attributes or {}, field.group or []
    source = next((one for one in others if one.category == "source" and not (one.attributes or one.group)), None)
    language = attributes.pop("xml:lang", language) if field.category != "context" else None
    extras = [one for one in others if one is not source]
    return Quote(field.text, (source and source.text) or None, language, attributes or None, extras or None)


def _parts(element: Any, inner: set[str]) -> tuple[list[Extra], list[Any]]:
    """Return an element's fields, and those of its children that are the next level down."""
    fields: list[Extra] = []
    sections = []
    for child in element:
        if (name := _name(child.tag)) in inner:
            sections.append(child)
        elif name in _PLAIN:
            fields.append(Extra(name, child.get("type"), text_of(child), _attributes(child)))
        elif name in _STRUCTURE:
            raise MisplacedError(child.sourceline, f"<{name}> cannot stand in <{_name(element.tag)}>.")
        elif name == "note":
            add_note(fields, Extra(name, None, text_of(child), _attributes(child)))
        elif name in _GROUPS:
            if members := _parts(child, set())[0]:
                # Drafts of TBX 2019 had this word for it.
                if members[0].element == "transac" and members[0].text == "creation":
                    members[0].text = "origination"
                members[0].group = members[1:] or None
                fields.append(members[0])
        elif name == "termCompList":
            fields.append(Extra(name, child.get("type"), " | ".join(map(text_of, child.iter("{*}termComp")))))
        else:
            kind = BASIC[name][0] if name in BASIC else "termNote" if name in _TERM_NOTES else "descrip"
            fields.append(Extra(kind, name, text_of(child), _attributes(child)))
    return fields, sections


def _attributes(element: Any) -> dict[str, str] | None:
    kept = {}
    for name, value in element.items():
        if name == _LANGUAGE:
            kept["xml:lang"] = _language(element, value)
        elif name in {"id", "target", "datatype"} and value:
            kept[name] = plain_id(value)
    return kept or None


def _language(element: Any, tag: str | None) -> str:
    if not tag:
        raise MisplacedError(element.sourceline, f"<{_name(element.tag)}> has no language in xml:lang.")
    try:
        return language_tag(tag)
    except InputError as error:
        raise MisplacedError(element.sourceline, str(error)) from error


@lru_cache(maxsize=1024)
def _name(tag: object) -> str:
    return str(tag).rpartition("}")[2]
