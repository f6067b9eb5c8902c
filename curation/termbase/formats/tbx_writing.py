"""Writing TBX-Basic 2019 in the DCA style, and TBX 2008."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from html import escape
from itertools import groupby

from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, is_tag, prose
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.picklists import PART_OF_SPEECH, STATUS, TBX_STATUSES, TBX_TYPES, TYPE
from curation.termbase.formats.tbx_fields import BROADER, TOPIC, Level, as_notes, is_allowed, xml_id

_FILE = "<fileDesc><sourceDesc><p>Exported from Termtide</p></sourceDesc></fileDesc>"
_OPENING_2019 = (
    '<tbx type="TBX-Basic" style="dca" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2">\n'
    f"<tbxHeader>{_FILE}</tbxHeader>"
)
_OPENING_2008 = (
    '<martif type="TBX" xml:lang="en">\n'
    f'<martifHeader>{_FILE}<encodingDesc><p type="XCSURI">TBXXCSV02.xcs</p></encodingDesc></martifHeader>'
)
_ATTRIBUTES = {"note": ("id", "xml:lang"), "date": ("id",), "term": ("id",), "xref": ("id", "target")}
_USUAL_ATTRIBUTES = ("id", "xml:lang", "target", "datatype")


def write_tbx(outgoing: Outgoing, *, basic: bool) -> Iterator[str]:
    """Yield the termbase as XML, an entry at a time: TBX-Basic 2019 if `basic`, and else TBX 2008."""
    writer = _Writer(outgoing, basic)
    yield f'<?xml version="1.0" encoding="UTF-8"?>\n{_OPENING_2019 if basic else _OPENING_2008}\n<text>\n'
    # TBX 2019 allows no empty body.
    if outgoing.labels or not basic:
        yield "<body>\n"
        yield from map(writer.entry, outgoing.entries())
        yield "</body>\n"
    if outgoing.back_matter:
        yield "".join(["<back>\n", *writer.back_matter(), "</back>\n"])
    yield f"</text>\n</{'tbx' if basic else 'martif'}>\n"


class _Writer:
    """Writes entries and back matter as XML, keeping each id unique in the file."""

    def __init__(self, outgoing: Outgoing, basic: bool) -> None:
        self._outgoing, self._basic = outgoing, basic
        self._names = ("conceptEntry", "langSec", "termSec") if basic else ("termEntry", "langSet", "tig")
        self._cited = {cited["id"] for cited in outgoing.back_matter if cited["items"]} - outgoing.labels.keys()
        self._taken = {"", *outgoing.labels, *self._cited}

    def entry(self, entry: Entry) -> str:
        (name, section, _), languages = self._names, entry.by_language()
        lines = [f'<{name} id="{xml_id(entry.id)}">']
        if entry.subject_field:
            lines.append(f'  <descrip type="subjectField">{_text(entry.subject_field)}</descrip>')
        lines += self._said_in(entry, lambda language: language not in languages, Level.CONCEPT, "  ")
        for id_ in entry.broader:
            label = _text(BROADER + self._outgoing.labels[id_])
            lines.append(f'  <ref type="crossReference" target="{xml_id(id_)}">{label}</ref>')
        lines += [f'  <admin type="projectSubset">{_text(TOPIC + topic)}</admin>' for topic in entry.topics]
        lines += [f"  <note>{_text(note)}</note>" for note in entry.notes]
        for language, terms in languages.items():
            lines.append(f'  <{section} xml:lang="{language}">')
            lines += self._said_in(entry, {language}.__contains__, Level.LANGUAGE, "    ")
            for term in terms:
                lines += self._term(term)
            lines.append(f"  </{section}>")
        return "\n".join([*lines, f"</{name}>\n"])

    def back_matter(self) -> Iterator[str]:
        name = "refObjectSec" if self._basic else "refObjectList"
        listed = (cited for cited in self._outgoing.back_matter if cited["items"])
        for section, of_section in groupby(listed, lambda cited: cited["section"]):
            yield f'<{name} type="{escape(section or "other")}">\n'
            for cited in of_section:
                id_ = f' id="{xml_id(cited["id"])}"' if cited["id"] in self._cited - {""} else ""
                self._cited.discard(cited["id"])
                items = (f"<item{_type(type_)}>{_text(text)}</item>" for type_, text in cited["items"])
                yield f"  <refObject{id_}>{''.join(items)}</refObject>\n"
            yield f"</{name}>\n"

    def _said_in(self, entry: Entry, wanted: Callable[[str | None], bool], level: Level, indent: str) -> list[str]:
        """Return the lines for the entry's definitions and extras in the wanted languages.

        Those in a language that has no term are written at the concept's level.
        """
        quotes = (one for one in entry.definitions if wanted(one.language))
        fields = [_as_field(one, "definition", one.language if level is Level.CONCEPT else None) for one in quotes]
        return self._fields(fields + [one for one in entry.extras if wanted(one.language)], level, indent)

    def _term(self, term: EntryTerm) -> list[str]:
        name, indent = self._names[2], "      "
        lines = [
            f"    <{name}{self._attributes('term', (term.id and {'id': term.id}) or None)}>",
            f"{indent}<term{self._attributes('term', term.attributes)}>{_text(term.text)}</term>",
        ]
        status, type_ = term.status and TBX_STATUSES[term.status], term.type and TBX_TYPES[term.type]
        for category, value in ((STATUS, status), (TYPE, type_), (PART_OF_SPEECH, term.part_of_speech)):
            if value:
                lines.append(f'{indent}<termNote type="{category}">{value}</termNote>')
        fields = [_as_field(context, "context", None) for context in term.contexts]
        if term.extras:
            # The schema wants every termNote before anything else.
            fields = sorted(fields + term.extras, key=lambda one: one.element != "termNote" or not self._fits(one))
        lines += self._fields(fields, Level.TERM, indent)
        return [*lines, *(f"{indent}<note>{_text(note)}</note>" for note in term.notes), f"    </{name}>"]

    def _fields(self, fields: Iterable[Extra], level: Level, indent: str, group: str | None = None) -> list[str]:
        """Return the lines for these fields. One that TBX does not allow here is written as notes."""
        lines = []
        for field in fields:
            if not self._fits(field, level, group):
                lines += [self._element(note, indent) for note in as_notes(field)]
            elif field.group or field.element == "transac":
                members = self._fields(field.group or (), level, f"{indent}  ", field.element)
                name = f"{field.element}Grp"
                lines += [f"{indent}<{name}>", self._element(field, f"{indent}  "), *members, f"{indent}</{name}>"]
            else:
                lines.append(self._element(field, indent))
        return lines

    def _fits(self, field: Extra, level: Level = Level.TERM, group: str | None = None) -> bool:
        """Return whether TBX allows the field here, and the file has any id that it points to."""
        target = field.attributes.get("target") if field.attributes and field.element != "xref" else None
        if target and target not in self._taken and target not in self._inner_ids:
            return False
        return is_allowed(field, level, group, self._basic)

    def _element(self, field: Extra, indent: str) -> str:
        name = field.element
        type_ = "" if name in {"note", "date"} else _type(field.category)
        return f"{indent}<{name}{type_}{self._attributes(name, field.attributes)}>{_text(field.text)}</{name}>"

    def _attributes(self, element: str, attributes: dict[str, str] | None) -> str:
        """Return the element's allowed attributes as XML.

        An id that is already in use is left out, since entries from several files may have brought the same one.
        """
        written = ""
        for name in _ATTRIBUTES.get(element, _USUAL_ATTRIBUTES) if attributes else ():
            if not (value := (attributes or {}).get(name)) or (name == "xml:lang" and not is_tag(value)):
                continue
            if name == "id":
                if value in self._taken:
                    continue
                self._taken.add(value)
            is_id = name == "id" or (name == "target" and element != "xref")
            written += f' {name}="{xml_id(value) if is_id else escape(prose(value))}"'
        return written

    @cached_property
    def _inner_ids(self) -> set[str | None]:
        """The ids of terms and fields. They cost a pass over the termbase, so they are read only on demand."""
        ids = set[str | None]()
        for entry in self._outgoing.entries():
            quotes = [*entry.definitions, *(context for term in entry.terms for context in term.contexts)]
            extras = [*entry.extras, *(extra for term in entry.terms for extra in term.extras)]
            ids.update(term.id for term in entry.terms)
            ids.update(
                one.attributes.get("id") for some in (entry.terms, quotes, extras) for one in some if one.attributes
            )
        return ids


def _as_field(quote: Quote, category: str, language: str | None) -> Extra:
    members = [Extra("admin", "source", quote.source)] if quote.source else []
    attributes = (quote.attributes or {}) | {"xml:lang": language} if language else quote.attributes
    return Extra("descrip", category, quote.text, attributes, members + (quote.extras or []))


def _type(category: str | None) -> str:
    return f' type="{escape(prose(category))}"' if category else ""


def _text(text: str) -> str:
    return escape(prose(text), quote=False)
