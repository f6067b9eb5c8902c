import io
import json
from zipfile import ZipFile

import pytest
import spacy
from rdflib import OWL, SKOS, Graph, Literal, URIRef

from curation import InputError
from curation.termbase.requests import Edit, Form, TermEdit


def test_skos_has_one_preferred_label_a_language_and_hides_deprecated_terms(editor, termbase, add, plant, write):
    editor.import_file(plant)
    editor.import_file(write("two.csv", 'id,term,status\na b,"6"" pipe\\",preferred\na b,tube,preferred\n'))
    retired = add(TermEdit("cutout", status="superseded"))
    graph = Graph().parse(data=termbase.exported("skos", base="https://example.org/terms"), format="turtle")

    def said(id_, link):
        return set(graph.objects(URIRef(f"https://example.org/terms/{id_}"), link))

    assert said("edg", SKOS.prefLabel) == {Literal("emergency diesel generator", "en"), Literal("Notstromdiesel", "de")}
    assert said("edg", SKOS.altLabel) == {Literal("EDG", "en")}
    assert said("edg", SKOS.hiddenLabel) == {Literal("standby diesel", "en")}
    assert said("edg", SKOS.broader) == {URIRef("https://example.org/terms/gen")}
    assert said("a%20b", SKOS.prefLabel) == {Literal('6" pipe\\', "en")}
    assert (said(retired, SKOS.prefLabel), said(retired, OWL.deprecated)) == (set(), {Literal(True)})


def test_spacy_finds_the_terms_and_marks_the_deprecated(editor, termbase, add, plant):
    editor.import_file(plant)
    notice, valve = add("IN"), add("motor-operated valve")
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns(list(map(json.loads, termbase.exported("spacy").splitlines())))
    found = pipeline("The Standby Diesel in the IN is an EDG with a motor-operated valve.").ents
    assert [(one.text, one.label_, one.ent_id_) for one in found] == [
        ("Standby Diesel", "DEPRECATED_TERM", "edg"),
        ("IN", "TERM", notice),
        ("EDG", "TERM", "edg"),
        ("motor-operated valve", "TERM", valve),
    ]


def test_spacy_tells_a_deprecated_spelling_from_a_good_one_by_its_capitals(termbase, add):
    add("WiFi", TermEdit("Wifi", status="deprecated"))
    pipeline = spacy.blank("en")
    pipeline.add_pipe("entity_ruler").add_patterns(list(map(json.loads, termbase.exported("spacy").splitlines())))
    assert [one.label_ for one in pipeline("WiFi or Wifi").ents] == ["TERM", "DEPRECATED_TERM"]


def test_spacy_gets_one_label_for_a_term_that_is_deprecated_in_one_meaning(termbase, add):
    add("pig")
    add("PM")
    scraper = add("scraper", TermEdit("pig", status="deprecated"), TermEdit("pm", status="deprecated"))
    patterns = [json.loads(line) for line in termbase.exported("spacy").splitlines()]
    assert [(one["pattern"], one["label"], one["id"] == scraper) for one in patterns] == [
        ([{"LOWER": "pig"}], "DEPRECATED_TERM", True),
        ([{"ORTH": "pm"}], "DEPRECATED_TERM", True),
        ([{"ORTH": "PM"}], "TERM", False),
        ([{"LOWER": "scraper"}], "TERM", True),
    ]


@pytest.mark.parametrize("form", list(Form))
def test_an_export_quotes_no_report_unless_asked(workspace, answer, form):
    answer(workspace, "fire door", "accept")
    editor = workspace.termbase.by("editor")
    quoting = TermEdit("fire door", context="The Zorblatt door stuck.", context_source="Report MR-002")
    editor.edit("fire door", Edit([quoting], definition="A Zorblatt door.", definition_source="Report MR-002"))
    editor.add(Edit([TermEdit("shutter")], definition="It rolls.", definition_source="Report of the committee"))

    editor.edit("fire door", Edit([TermEdit("Brandschutztür", "de")]))

    def text(**options):
        content = workspace.termbase.exported(form, **options)
        return ZipFile(io.BytesIO(content)).read("xl/sharedStrings.xml") if form.endswith("xlsx") else content

    assert (b"Zorblatt" in text(), b"MR-" in text(), b"fire" in text()) == (False, False, True)
    if form not in {Form.SPACY, Form.GLOSSARY, Form.GLOSSARY_XLSX, Form.DEEPL}:
        assert (b"It rolls." in text(), b"A Zorblatt door." in text(contexts=1)) == (True, True)


def test_contexts_from_reports_are_exported_but_never_stored(workspace, answer, tmp_path):
    answer(workspace, "fire door", "accept")
    for name in ("out.tbx", "out.xml", "out.ttl", "out.rdf"):
        workspace.termbase.export(file := tmp_path / name, contexts=1)
        assert "Report MR-" in file.read_text()
        assert workspace.termbase.by("editor").import_file(file).change is None


def test_a_glossary_has_a_column_for_each_language_and_no_deprecated_term(editor, termbase, elsewhere, plant, tmp_path):
    editor.import_file(plant)
    editor.add(Edit([TermEdit("cutout", status="deprecated"), TermEdit("Sicherung", "de-CH")]))
    assert termbase.exported("glossary").decode().splitlines() == [
        "en,de,de-CH",
        "emergency diesel generator,Notstromdiesel,",
        "generator,,",
        ",,Sicherung",
    ]
    assert termbase.exported("glossary", languages=["German"]).decode().split() == ["de", "Notstromdiesel", "Sicherung"]
    termbase.export(file := tmp_path / "out.xlsx", "glossary")
    assert elsewhere.by("other").import_file(file).added == 3
    assert termbase.exported("deepl").decode().splitlines() == [
        "emergency diesel generator,Notstromdiesel,EN,DE",
        "EDG,Notstromdiesel,EN,DE",
    ]
    editor.add(Edit([TermEdit("vanne", "fr")]))
    with pytest.raises(InputError, match="the termbase has en, de, fr"):
        termbase.exported("deepl")
    assert termbase.exported("deepl", languages="de,en") == b"Notstromdiesel,emergency diesel generator,DE,EN\r\n"


def test_a_failed_export_leaves_the_earlier_file(termbase, write):
    file = write("out/terms.ttl", "earlier")
    with pytest.raises(InputError, match="cannot be the start of a concept's IRI"):
        termbase.export(file, base="no address")
    assert {one.name: one.read_text() for one in file.parent.iterdir()} == {"terms.ttl": "earlier"}
    with pytest.raises(InputError, match=r"End its name in one of \.tbx"):
        termbase.export(file.with_suffix(".doc"))
