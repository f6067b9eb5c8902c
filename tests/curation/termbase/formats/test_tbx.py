import pytest
from lxml import etree
from translate.storage.tbx import tbxfile

from curation import InputError
from curation.termbase.entries import Extra, Quote
from curation.termbase.formats.tbx_fields import Level, is_allowed, plain_id, xml_id

SPACE = {"t": "urn:iso:std:iso:30042:ed-2"}
DCT = """<tbx style="dct" xmlns="urn:iso:std:iso:30042:ed-2" xmlns:m="urn:example:min"><text><body>
<conceptEntry id="1"><m:subjectField>Valves</m:subjectField>
<langSec xml:lang="fr"><termSec><term>clapet</term></termSec></langSec>
<langSec xml:lang="en"><descripGrp><m:definition>One way.</m:definition><m:source>Guide</m:source></descripGrp>
<termSec><term>check valve</term><m:administrativeStatus>supersededTerm-admn-sts</m:administrativeStatus></termSec>
</langSec></conceptEntry></body></text></tbx>"""
MARTIF = """<!DOCTYPE martif SYSTEM "absent.dtd"><martif type="TBX"><text><body>
<termEntry id="1"><descrip type="subjectField">Valves</descrip>
<langSet xml:lang="FR"><tig><term>clapet</term></tig></langSet>
<langSet xml:lang="nl"><tig><term/></tig></langSet>
<langSet xml:lang="en"><ntig><termGrp><term>check valve</term>
<termNote type="normativeAuthorization">supersededTerm</termNote></termGrp>
<descripGrp><descrip type="definition">One way.</descrip><admin type="source">Guide</admin></descripGrp></ntig>
</langSet></termEntry></body></text></martif>"""


def test_an_entry_is_read_whole(editor, termbase, plant):
    editor.import_file(plant)
    entry = termbase.concept("EDG").entry
    assert (entry.id, entry.label, entry.subject_field) == ("edg", "emergency diesel generator", "Power")
    assert [(term.language, term.text, term.status) for term in entry.terms] == [
        ("de", "Notstromdiesel", None),
        ("en", "standby diesel", "deprecated"),
        ("en", "emergency diesel generator", "preferred"),
        ("en", "EDG", "admitted"),
    ]
    assert entry.definitions == [Quote("An engine that gives power when the grid fails.", "Manual", "en")]
    assert (entry.broader, entry.notes) == (["gen"], ["Two & a spare"])


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (DCT, "utf-8"),
        (MARTIF, "utf-8"),
        (MARTIF, "utf-16"),
        (f'<?xml version="1.0" encoding="UTF-16"?>{MARTIF}', "utf-8-sig"),
        (MARTIF.replace("check ", '<bpt i="1">&lt;b&gt;</bpt><hi>check</hi><ept i="1">&lt;/b&gt;</ept> '), "utf-8"),
        (MARTIF.replace("check ", "check <ph>&lt;br/&gt;</ph>"), "utf-8"),
    ],
    ids=["dct", "martif", "utf-16", "misdeclared", "inline markup", "placeholder"],
)
def test_other_styles_and_versions_give_the_same(editor, termbase, write, text, encoding):
    editor.import_file(write("valves.tbx", text.encode(encoding)))
    entry = termbase.concept("1").entry
    terms = [(term.language, term.text, term.status) for term in entry.terms]
    assert terms == [("fr", "clapet", None), ("en", "check valve", "superseded")]
    assert (entry.subject_field, entry.definitions) == ("Valves", [Quote("One way.", "Guide", "en")])


@pytest.mark.parametrize(("name", "form"), [("a.tbx", None), ("a.tbx", "tbx-2008"), ("a.csv", None), ("a.xlsx", None)])
def test_an_export_brings_everything_back(editor, termbase, elsewhere, entries, plant, tmp_path, name, form):
    editor.import_file(plant)
    termbase.export(tmp_path / name, form)
    elsewhere.by("other").import_file(tmp_path / name)
    assert entries(elsewhere) == entries(termbase)
    assert editor.import_file(tmp_path / name).change is None


def test_the_2019_export_keeps_to_tbx_basic(editor, termbase, plant, write):
    editor.import_file(plant)
    editor.import_file(write("more.csv", "id,term,Owner\n7 a,<pump> & \x0bco,Stores\n"))
    editor.import_file(write("same ids.tbx", MARTIF.replace("<tig>", '<tig id="t1">', 1)))
    root = etree.fromstring(termbase.exported("tbx"))
    ids = root.xpath("//@id")
    assert ids == ["edg", "t1", "gen", "_x0037__x0020_a", "_x0031_", "desk"]
    assert sorted(root.xpath("//@target")) == ["desk", "gen", "t1"]
    assert set(root.xpath("//t:descrip/@type", namespaces=SPACE)) == {"subjectField", "definition", "context"}
    notes = root.xpath("//t:note/text()", namespaces=SPACE)
    assert {"[descrip:explanation] Tested monthly", "[column:owner] Stores"} <= set(notes)


def test_translate_toolkit_reads_the_2008_export_and_meets_the_good_term_first(editor, termbase, plant):
    editor.import_file(plant)
    first, second = tbxfile.parsestring(termbase.exported("tbx-2008")).units
    assert (first.getid(), first.source, first.target) == ("edg", "emergency diesel generator", "Notstromdiesel")
    assert second.source == "generator"


@pytest.mark.parametrize(
    ("extra", "level", "group", "allowed"),
    [
        (Extra("descrip", "context", "x"), Level.CONCEPT, None, False),
        (Extra("termNote", "grammaticalGender", "neuter"), Level.TERM, None, True),
        (Extra("termNote", "grammaticalGender", "common"), Level.TERM, None, False),
        (Extra("xref", "xGraphic", "x", {"target": "https://example.org/a.png"}), Level.CONCEPT, None, True),
        (Extra("xref", "xGraphic", "x", {"target": "a.png"}), Level.CONCEPT, None, False),
        (Extra("date", None, "2020-02-30"), Level.CONCEPT, "transac", False),
        (Extra("admin", "source", "x"), Level.TERM, "transac", False),
    ],
)
def test_what_tbx_basic_allows(extra, level, group, allowed):
    assert is_allowed(extra, level, group, basic=True) is allowed


@pytest.mark.parametrize("id_", ["c1", "12", "a b/é", "_x0031_", "a_x", "😀"])
def test_any_id_survives_xml(id_):
    assert plain_id(etree.QName(xml_id(id_)).text) == id_


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("</langSet></termEntry>", "</termEntry>", "line 8: This is not well-formed"),
        ("</body></text></martif>", "", "line 8: This is not well-formed"),
        (' xml:lang="FR"', "", "line 3: <langSet> has no language"),
        ("supersededTerm", "dubious", "line 5: The status 'dubious' of 'check valve' is none of"),
        ("<tig><term>clapet</term></tig>", "<term>clapet</term>", "line 3: <term> cannot stand in <langSet>"),
        ("</body>", "\n<termEntry/></body>", "line 9: The entry has no term"),
        ("</body>", "\n<entry><term>lost</term></entry></body>", "line 9: This term is not inside"),
        (
            "<body>",
            '<body><termEntry id="1"><langSet lang="en"><tig><term>a</term></tig></langSet></termEntry>',
            "line 2: The id '1' is used at",
        ),
        pytest.param(
            "clapet</term>",
            "clapet</term>" + "<descripGrp><descrip>a</descrip>" * 150 + "</descripGrp>" * 150,
            "line 3: Its fields are nested too deeply",
            id="deep",
        ),
        ("martif", "html", "line 1: This is not TBX"),
        ("clapet", "&nbsp;", "line 3: Entity 'nbsp' not defined"),
    ],
)
def test_a_malformed_file_is_refused_whole_with_the_line(editor, termbase, write, old, new, message):
    with pytest.raises(InputError, match=f"bad.tbx, {message}"):
        editor.import_file(write("bad.tbx", MARTIF.replace(old, new)))
    assert termbase.history().total == 0


@pytest.mark.parametrize("declaration", ['"words"', 'SYSTEM "{}"'])
def test_entities_are_never_expanded_or_fetched(editor, termbase, write, declaration):
    declaration = declaration.format(write("private.txt", "words").as_uri())
    text = MARTIF.replace('SYSTEM "absent.dtd"', f"[\n<!ENTITY e {declaration}>]").replace("clapet", "&e;")
    with pytest.raises(InputError, match="line 2: The file declares XML entities"):
        editor.import_file(write("entities.tbx", text))
    assert termbase.concepts().total == 0


def test_a_dtd_is_not_read(editor, write):
    text = MARTIF.replace("absent.dtd", write("own.dtd", '<!ENTITY e "words">').as_uri()).replace("clapet", "&e;")
    with pytest.raises(InputError, match="line 3: Entity 'e' not defined"):
        editor.import_file(write("entities.tbx", text))


@pytest.mark.parametrize(
    ("after", "field", "statuses"),
    [
        ("clapet</term>", '<descrip type="Usage">Do not use</descrip>', ["deprecated", "superseded"]),
        ("clapet</term>", '<descrip type="Usage">Informal</descrip>', [None, "superseded"]),
        ('"FR">', '<termNote type="administrativeStatus">deprecatedTerm</termNote>', ["deprecated", "superseded"]),
        ('"en">', '<descrip type="Status">forbidden</descrip>', [None, "superseded"]),
        ('id="1">', '<descrip type="Status">obsolete</descrip>', ["superseded", "superseded"]),
    ],
)
def test_a_tool_s_own_field_can_forbid_a_term(editor, termbase, write, after, field, statuses):
    editor.import_file(write("valves.tbx", MARTIF.replace(after, after + field)))
    assert [term.status for term in termbase.concept("1").entry.terms] == statuses


@pytest.mark.parametrize(
    ("after", "field", "is_told"),
    [
        ("clapet</term>", '<descrip type="Status">Gesperrt</descrip>', True),
        ('id="1">', '<descrip type="Entry status">Gesperrt</descrip>', True),
        ('"en">', '<descrip type="Status">Gesperrt</descrip>', False),
        ("clapet</term>", '<descrip type="Status">Approved</descrip>', False),
        ("clapet</term>", '<termNote type="processStatus">finalized</termNote>', False),
    ],
)
def test_an_unknown_word_in_a_tool_s_status_is_told_of(editor, write, after, field, is_told):
    imported = editor.import_file(write("valves.tbx", MARTIF.replace(after, after + field)), preview=True)
    assert (bool(imported.doubt), "'Gesperrt' (of 'check valve')" in imported.summary) == (is_told, is_told)


def test_mending_an_unknown_status_and_importing_again_marks_the_term(editor, termbase, write):
    for word in ("Gesperrt", "deprecated"):
        field = f'clapet</term><descrip type="Status">{word}</descrip>'
        editor.import_file(write("valves.tbx", MARTIF.replace("clapet</term>", field)))
    assert [term.status for term in termbase.concept("1").entry.terms] == ["deprecated", "superseded"]


def test_a_file_that_is_not_in_its_declared_encoding_is_refused_with_that_hint(editor, write):
    with pytest.raises(InputError, match=r"line 1: .* names an encoding"):
        editor.import_file(write("valves.tbx", f'<?xml version="1.0" encoding="UTF-16"?>{MARTIF}'))
