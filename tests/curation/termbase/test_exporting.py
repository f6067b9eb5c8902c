import json

import pytest
import spacy
from rdflib import OWL, SKOS, Graph, Literal, URIRef

from curation import InputError
from curation.termbase.requests import TermEdit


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


def test_contexts_from_reports_are_exported_but_never_stored(workspace, answer, tmp_path):
    answer(workspace, "fire door", "accept")
    workspace.termbase.export(file := tmp_path / "out.tbx")
    assert '<admin type="source">Report MR-' in file.read_text()
    assert b"Report MR-" not in workspace.termbase.exported("tbx", contexts=0)
    assert workspace.termbase.by("editor").import_file(file).change is None


def test_a_failed_export_leaves_the_earlier_file(termbase, write):
    file = write("out/terms.ttl", "earlier")
    with pytest.raises(InputError, match="cannot open a concept's address"):
        termbase.export(file, base="no address")
    assert {one.name: one.read_text() for one in file.parent.iterdir()} == {"terms.ttl": "earlier"}
    with pytest.raises(InputError, match=r"End its name in one of \.tbx"):
        termbase.export(file.with_suffix(".doc"))
