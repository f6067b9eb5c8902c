"""Reading TBX 2019 in both styles, TBX 2008, TBX-Min of 2013 and MultiTerm XML.

A field that has no place in an `Entry` is kept as an `Extra`.
"""

from collections.abc import Iterator
from typing import Any

from curation.errors import InputError
from curation.files.sources import File, check_size
from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, one_line, prose, term_text
from curation.termbase.formats.contents import Cited, Fault, Incoming, Placed
from curation.termbase.formats.language_names import UNDETERMINED, language_of
from curation.termbase.formats.multiterm import as_tbx
from curation.termbase.formats.picklists import CATEGORIES, STATUS, flagged, heed_warnings, pick, squeezed
from curation.termbase.formats.tbx_fields import BASIC, BROADER, ELEMENTS, TOPIC, add_note, plain_id
from curation.termbase.formats.xml_files import XML_LANG, MisplacedError, elements, name_of, opened, root_name

# The names of an entry, by that of the outermost element.
_ENTRIES = {
    **dict.fromkeys(["tbx", "martif"], ("conceptEntry", "termEntry")),
    "TBX": ("conceptEntry", "termEntry", "entry"),
    "mtf": ("conceptGrp",),
}
_LANGUAGE_SECTIONS, _TERM_SECTIONS = {"langSec", "langSet", "langGroup"}, {"termSec", "tig", "ntig", "termGroup"}
_STRUCTURE = {*_LANGUAGE_SECTIONS, *_TERM_SECTIONS, "term", "termGrp"}
# These hold another format's tags, and not the text.
_CODES = {"bpt", "ept", "sc", "ec", "ph"}
_PLAIN = ELEMENTS - {"note"}
_GROUPS = {"adminGrp", "descripGrp", "termNoteGrp", "transacGrp"}
# Far more levels than any tool has. A stored entry with some hundred could not be read back.
_DEEPEST = 30
_BROADER = {"broaderconceptgeneric", "superordinateconceptgeneric", "superordinateconcept", "broaderconcept"}
# Of the DCT elements that are not TBX-Basic's, those that are said of a term.
_TERM_NOTES = {"usageStatus", "normativeAuthorization", "grammaticalNumber", "register", "transferComment"}


def read_tbx(file: File) -> Incoming:
    """Return the entries and back matter of a TBX or MultiTerm file, which is parsed as the entries are iterated."""
    back_matter: list[Cited] = []
    return Incoming(_entries(file, back_matter), back_matter)


def _entries(file: File, back_matter: list[Cited]) -> Iterator[Placed | Fault]:
    with opened(file) as stream:
        if (root := root_name(stream)) not in _ENTRIES:
            raise MisplacedError(1, f"This is not TBX, MultiTerm XML or RDF/XML: it opens with <{root}>.")
        if root == "mtf":
            check_size(file, stream.seek(0, 2))
        for element in elements(stream, *_ENTRIES[root], "refObject", root):
            if element.getparent() is None:
                for stray in element.iter("{*}term"):
                    raise MisplacedError(stray.sourceline, "This term is not inside an entry.")
            elif name_of(element.tag) == "refObject":
                back_matter.append(_cited(element))
            elif name_of(element.tag) != root:
                yield _placed(file, element)
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]


def _placed(file: File, element: Any) -> Placed | Fault:
    if element.tag == "conceptGrp":
        as_tbx(element)
    try:
        return Placed(f"{file}, line {element.sourceline}", read_entry(element))
    except MisplacedError as error:
        line, message = error.args
        name = plain_id(element.get("id", "")) or element.findtext(".//{*}term")
        return Fault(f"{file}, line {line}", f"{message} The entry is {name[:60]!r}." if name else message)


def _cited(element: Any) -> Cited:
    return {
        "section": element.getparent().get("type", ""),
        "id": one_line(plain_id(element.get("id", ""))),
        "items": [[item.get("type"), text_of(item)] for item in element.iter("{*}item")],
    }


def read_entry(element: Any) -> Entry:
    """Convert a `conceptEntry` or `termEntry` element to an `Entry`."""
    entry = Entry(one_line(plain_id(element.get("id", ""))))
    fields, sections = _parts(element, _LANGUAGE_SECTIONS)
    for field in fields:
        _add_to_concept(entry, field)
    for section in sections:
        language = _language(section, section.get(XML_LANG) or section.get("lang"))
        fields, terms = _parts(section, _TERM_SECTIONS)
        for field in fields:
            if _is(field, "definition"):
                entry.definitions.append(_quote(field, language))
            else:
                field.language = language
                entry.extras.append(field)
        # Weblate's flag on an entry forbids the translation, which follows the source.
        is_forbidden = _is_forbidden(section) or (_is_forbidden(element) and section in (sections[1:] or sections))
        for term in terms:
            _add_term(entry, term, language, is_forbidden=is_forbidden or _is_forbidden(term))
    if not entry.terms:
        raise MisplacedError(element.sourceline, "The entry has no term.")
    heed_warnings(entry.terms, entry.extras)
    return entry


def _is_forbidden(element: Any) -> bool:
    return "forbidden" in map(str.strip, element.get("weblate-flags", "").split(","))


def text_of(element: Any) -> str:
    """Return an element's text, without its inline markup."""
    return prose(_marked_up(element) if len(element) else element.text or "")


def _marked_up(element: Any) -> str:
    parts = (("" if name_of(child.tag) in _CODES else _marked_up(child)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(parts)


def _add_to_concept(entry: Entry, field: Extra) -> None:
    category, target = squeezed(field.category or ""), (field.attributes or {}).get("target")
    # Weblate's explanation is a descrip of no type.
    if _is(field, "definition") or _is(field, ""):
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


def _add_term(entry: Entry, section: Any, language: str, *, is_forbidden: bool) -> None:
    fields, inner = _parts(section, {"term", "termGrp"})
    if len(inner) == 1 and name_of(inner[0].tag) == "termGrp":
        grouped, inner = _parts(inner[0], {"term"})
        fields = grouped + fields
    if len(inner) != 1:
        raise MisplacedError(section.sourceline, f"<{name_of(section.tag)}> must hold one <term>, not {len(inner)}.")
    # Translation tools write an empty term where there is no translation yet.
    if not (text := text_of(inner[0])):
        return
    try:
        term = EntryTerm(term_text(text), language, id=plain_id(section.get("id", "")) or None)
        term.attributes = _attributes(inner[0])
        if is_forbidden:
            pick(term, STATUS, "forbidden")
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
    elif status := flagged(name, field.text):
        pick(term, STATUS, status)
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
        if (name := name_of(child.tag)) in inner:
            sections.append(child)
        elif name in _PLAIN:
            fields.append(Extra(name, child.get("type"), text_of(child), _attributes(child)))
        elif name in _STRUCTURE:
            raise MisplacedError(child.sourceline, f"<{name}> cannot stand in <{name_of(element.tag)}>.")
        elif name == "note":
            add_note(fields, Extra(name, None, text_of(child), _attributes(child)))
        elif name == "noteGrp":
            for note in child:
                key, text = note.findtext("{*}noteKey"), prose(note.findtext("{*}noteValue") or text_of(note))
                fields.append(Extra("descrip" if key else "note", key and one_line(key), text))
        elif name in _GROUPS:
            if sum(1 for _ in child.iterancestors()) > _DEEPEST:
                raise MisplacedError(child.sourceline, "Its fields are nested too deeply.")
            if members := _parts(child, set())[0]:
                # Drafts of TBX 2019 had this word for it.
                if members[0].element == "transac" and members[0].text == "creation":
                    members[0].text = "origination"
                members[0].group = (members[0].group or []) + members[1:] or None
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
        if name == XML_LANG:
            kept["xml:lang"] = _language(element, value)
        elif name in {"id", "target", "datatype"} and value:
            kept[name] = plain_id(value)
    return kept or None


def _language(element: Any, given: str | None) -> str:
    """Return the tag for a language's tag or name. Some tools write a filler such as "---", which names none."""
    if not given:
        raise MisplacedError(element.sourceline, f"<{name_of(element.tag)}> has no language in xml:lang.")
    try:
        return language_of(given)
    except InputError:
        return UNDETERMINED
