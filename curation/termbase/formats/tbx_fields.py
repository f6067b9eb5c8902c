"""Where TBX allows which field, and the note that carries a field where it is not allowed."""

import re
from collections.abc import Iterator
from datetime import datetime
from enum import Flag, auto
from urllib.parse import parse_qsl, quote, unquote, urlencode

from curation.termbase.entries import Extra

BROADER = "Broader concept: "
TOPIC = "Topic: "


class Level(Flag):
    """The levels of a TBX entry at which a field may stand."""

    CONCEPT = auto()
    LANGUAGE = auto()
    TERM = auto()
    ANY = CONCEPT | LANGUAGE | TERM


# TBX-Basic's data categories: the element that each has in the DCA style, and its levels.
BASIC = {
    "customerSubset": ("admin", Level.CONCEPT | Level.TERM),
    "projectSubset": ("admin", Level.CONCEPT | Level.TERM),
    "source": ("admin", Level.ANY),
    "subjectField": ("descrip", Level.CONCEPT),
    "context": ("descrip", Level.TERM),
    "definition": ("descrip", Level.CONCEPT | Level.LANGUAGE),
    "crossReference": ("ref", Level.CONCEPT | Level.TERM),
    "externalCrossReference": ("xref", Level.ANY),
    "xGraphic": ("xref", Level.CONCEPT | Level.LANGUAGE),
    "transactionType": ("transac", Level.ANY),
    "responsibility": ("transacNote", Level.ANY),
    **dict.fromkeys(
        ["administrativeStatus", "partOfSpeech", "termType", "geographicalUsage", "grammaticalGender", "termLocation"],
        ("termNote", Level.TERM),
    ),
}
_LOCATIONS = """
    checkBox comboBox comboBoxElement dialogBox groupBox informativeMessage interactiveMessage menuItem progressBar
    pushButton radioButton slider spinBox tab tableText textBox toolTip user-definedType
"""
_VALUES = {
    "grammaticalGender": {"masculine", "feminine", "neuter", "other"},
    "termLocation": set(_LOCATIONS.split()),
    "transactionType": {"origination", "modification"},
    # A value of these that TBX-Basic has is never an extra.
    **{category: set[str]() for category in ("administrativeStatus", "partOfSpeech", "termType")},
}
# What may stand in each kind of group, after its head. None is outside any group.
_MEMBERS = {
    None: {"admin", "descrip", "note", "ref", "termNote", "transac", "xref"},
    "admin": {"adminNote", "note", "ref", "xref"},
    "descrip": {"admin", "descripNote", "note", "ref", "xref"},
    "termNote": {"admin", "note", "ref", "xref"},
    "transac": {"date", "note", "ref", "transacNote", "xref"},
}
ELEMENTS = set().union(*_MEMBERS.values())
_CARRIED = re.compile(rf"\[(\+*)({'|'.join([*ELEMENTS, 'column', 'termCompList'])}):([^]?]*)(?:\?([^]]*))?\] ?")
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:T\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-](?:0\d|1[0-3]):\d\d)?)?", re.ASCII)
_URL_PART = r"(?:[^%#\[\]\n]|%[0-9A-Fa-f]{2})*"
_WEB_ADDRESS = re.compile(rf"https?://[\w.-]+(?::[0-9]{{1,5}})?(?:[/?]{_URL_PART})?(?:#{_URL_PART})?")
_NOT_IN_ID = re.compile(r"^[^A-Za-z_]|[^A-Za-z0-9_.\-]|_(?=x[0-9A-F]{4})")
_IN_ID = re.compile(r"_x(?!D[89A-F]|00[01]|FFF[EF])([0-9A-F]{4}|(?:10|[1-9A-F])[0-9A-F]{4})_")


def is_allowed(extra: Extra, level: Level, group: str | None, basic: bool) -> bool:
    """Return whether TBX allows the field at this level and in this group.

    `basic` means TBX-Basic 2019, and otherwise TBX 2008, whose categories are open. A target inside the file is not
    checked.
    """
    element, category = extra.element, extra.category
    if element not in _MEMBERS[group] or (extra.group and (group or element not in _MEMBERS)):
        return False
    if element in {"note", "date"}:
        return element == "note" or _is_date(extra.text)
    target = (extra.attributes or {}).get("target")
    if not category or (element == "xref" and not target):
        return False
    if not basic:
        return element != "termNote" or (level is Level.TERM and not extra.group)
    if element == "xref" and (group or not _WEB_ADDRESS.fullmatch(target or "")):
        return False
    its_element, levels = BASIC.get(category, (None, level))
    return its_element == element and level in levels and extra.text in _VALUES.get(category, [extra.text])


def _is_date(text: str) -> bool:
    try:
        return bool(_DATE.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def as_notes(extra: Extra, depth: int = 0) -> Iterator[Extra]:
    """Yield the notes that carry a field where TBX does not allow it.

    The first is like `[descrip:explanation] text`. One like `[+admin:source] text` follows for each member of its
    group.
    """
    attributes = dict(extra.attributes or {})
    own = {"id": attributes.pop("id")} if "id" in attributes else None
    label = quote(extra.category or "", safe=" ") + (f"?{urlencode(attributes, safe=':/')}" if attributes else "")
    yield Extra("note", None, f"[{'+' * depth}{extra.element}:{label}] {extra.text}".strip(), own)
    for member in extra.group or ():
        yield from as_notes(member, depth + 1)


def add_note(extras: list[Extra], note: Extra) -> None:
    """Append the field that `as_notes` encoded in the note, or the note itself if it is an ordinary one."""
    if found := _CARRIED.match(note.text):
        attributes = dict(parse_qsl(found[4] or "")) | (note.attributes or {})
        note = Extra(found[2], unquote(found[3]) or None, note.text[found.end() :], attributes or None)
        for _ in found[1][: len(_MEMBERS)]:
            if extras:
                extras[-1].group = extras[-1].group or []
                extras = extras[-1].group
    extras.append(note)


def xml_id(id_: str) -> str:
    """Return a valid XML id, escaping characters such as a space or a leading digit as SQL/XML does."""
    return _NOT_IN_ID.sub(lambda found: f"_x{ord(found[0]):04X}_", id_)


def plain_id(id_: str) -> str:
    """Return an id as it was before `xml_id`."""
    return _IN_ID.sub(lambda found: chr(int(found[1], 16)), id_) if "_x" in id_ else id_
