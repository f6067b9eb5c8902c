"""MultiTerm XML. It is TBX under other names, so an entry is read by rewriting it as TBX."""

from collections.abc import Iterator
from functools import cache
from html import escape
from itertools import count
from typing import Any

from lxml import etree

from curation.termbase.entries import Entry, EntryTerm, Extra, Quote, is_tag, prose
from curation.termbase.formats.contents import Outgoing
from curation.termbase.formats.language_names import english_name
from curation.termbase.formats.picklists import squeezed
from curation.termbase.formats.tbx_fields import TOPIC
from curation.termbase.formats.xml_files import XML_LANG

# MultiTerm numbers its entries, so any other id needs a field.
_OUR_ID = "Termtide ID"
# Its numbers have 32 bits, and those that we hand out must fit above the largest.
_LARGEST_NUMBER = 10**9
# Users name the fields themselves. These are the usual names, with the TBX element and category of each.
_FIELDS = {
    **dict.fromkeys(["definition", "définition", "definición", "definizione"], ("descrip", "definition")),
    **dict.fromkeys(["context", "example", "kontext", "contexte", "contexto"], ("descrip", "context")),
    **dict.fromkeys(["subject", "subjectfield", "domain", "fachgebiet", "domaine"], ("descrip", "subjectField")),
    **dict.fromkeys(["source", "quelle", "fuente"], ("admin", "source")),
    **dict.fromkeys(["note", "notes", "comment", "anmerkung", "remarque"], ("note", "")),
    "projectsubset": ("admin", "projectSubset"),
    "broaderconcept": ("ref", "broaderConcept"),
}


def as_tbx(entry: Any) -> None:
    """Rewrite a `conceptGrp` element, in place, as the TBX entry that says the same."""
    for number in entry.findall("concept"):
        entry.set("id", number.text or "")
        entry.remove(number)
    for section in entry.findall("languageGrp"):
        section.tag = "langSet"
        for language in section.findall("language"):
            code = language.get("lang") or language.get("locale") or ""
            section.set(XML_LANG, code if is_tag(code) else language.get("type") or language.get("name") or code)
            section.remove(language)
        for term in section.findall("termGrp"):
            term.tag = "tig"
    for transaction in list(entry.iter("transac")):
        who = etree.Element("transacNote", type="responsibility")
        who.text, transaction.text = transaction.text, transaction.get("type")
        transaction.set("type", "transactionType")
        if who.text:
            transaction.addnext(who)
    for field in list(entry.iter("descrip")):
        _rewrite_field(field)


def _rewrite_field(field: Any) -> None:
    name, group = field.get("type", ""), field.getparent()
    if name == _OUR_ID and (owner := group.getparent()) is not None and group.tag == "descripGrp":
        # It stands in the entry, or under a broader concept.
        if owner.tag == "conceptGrp":
            owner.set("id", _said(field))
        else:
            owner[0].set("target", _said(field))
        owner.remove(group)
    elif known := _FIELDS.get(squeezed(name)):
        field.tag, field.attrib["type"] = known
        if field.tag == "note":
            del field.attrib["type"]
        elif field.tag == "ref":
            field.set("target", _said(field))


def _said(field: Any) -> str:
    return "".join(field.itertext()).strip()


def write_multiterm(outgoing: Outgoing) -> Iterator[str]:
    """Yield the termbase as MultiTerm XML. A concept whose id is a number keeps it, and the others follow those."""
    numbers = {id_ for id_ in outgoing.labels if _is_number(id_)}
    free, name = count(max(map(int, numbers), default=0) + 1), cache(english_name)
    yield '<?xml version="1.0" encoding="UTF-8"?>\n<mtf>\n'
    for entry in outgoing.entries():
        languages = entry.by_language()
        written_in = {one.language for one in entry.definitions} | {one.language for one in entry.extras}
        parts = [f"<conceptGrp><concept>{entry.id if entry.id in numbers else next(free)}</concept>"]
        parts += [_field(_OUR_ID, None if entry.id in numbers else entry.id), _field("Subject", entry.subject_field)]
        parts += _said_in(entry, written_in - languages.keys())
        parts += [_field("Broader concept", outgoing.labels[id_], _field(_OUR_ID, id_)) for id_ in entry.broader]
        parts += [_field("Project subset", TOPIC + topic) for topic in entry.topics]
        parts += [_field("Note", note) for note in entry.notes]
        for language, terms in languages.items():
            parts.append(f'\n  <languageGrp><language type="{escape(name(language))}" lang="{language.upper()}"/>')
            parts += [*_said_in(entry, {language}), *map(_term, terms), "</languageGrp>"]
        yield "".join([*parts, "\n</conceptGrp>\n"])
    yield "</mtf>\n"


def _is_number(id_: str) -> bool:
    return id_.isascii() and id_.isdigit() and not id_.startswith("0") and int(id_) < _LARGEST_NUMBER


def _said_in(entry: Entry, languages: set[str | None]) -> Iterator[str]:
    yield from (_quote("Definition", one) for one in entry.definitions if one.language in languages)
    yield from (_extra(one) for one in entry.extras if one.language in languages)


def _term(term: EntryTerm) -> str:
    picked = {"Status": term.status, "Term type": term.type, "Part of speech": term.part_of_speech}
    fields = [_field(name, value) for name, value in picked.items()]
    fields += [*(_quote("Context", one) for one in term.contexts), *(_field("Note", note) for note in term.notes)]
    return f"\n    <termGrp><term>{_text(term.text)}</term>{''.join([*fields, *map(_extra, term.extras)])}</termGrp>"


def _quote(name: str, quote: Quote) -> str:
    return _field(name, quote.text, _field("Source", quote.source), *map(_extra, quote.extras or ()))


def _extra(extra: Extra) -> str:
    members = extra.group or []
    if extra.element != "transac":
        text = extra.text or (extra.attributes or {}).get("target")
        return _field(extra.category or extra.element.title(), text, *map(_extra, members))
    who, when = (next((one.text for one in members if one.element == kind), "") for kind in ("transacNote", "date"))
    date = when and f"<date>{_text(when)}</date>"
    return f'<transacGrp><transac type="{escape(prose(extra.text))}">{_text(who)}</transac>{date}</transacGrp>'


def _field(name: str, text: str | None, *members: str) -> str:
    if not text:
        return ""
    return f'<descripGrp><descrip type="{escape(prose(name))}">{_text(text)}</descrip>{"".join(members)}</descripGrp>'


def _text(text: str) -> str:
    return escape(prose(text), quote=False)
