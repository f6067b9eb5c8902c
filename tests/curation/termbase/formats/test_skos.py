import pytest
from rdflib import SKOS, Graph, URIRef
from rdflib.compare import isomorphic

from curation import InputError
from curation.termbase.formats import rdf_reading
from curation.termbase.requests import TermEdit

PREFIXES = """\
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xl: <http://www.w3.org/2008/05/skos-xl#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .
@prefix : <urn:example:> .
"""
THESAURUS = f"""{PREFIXES}
:all a skos:ConceptScheme ; skos:prefLabel "Fasteners"@en .
:nut a skos:Concept ; skos:prefLabel "nut"@en, "écrou"@fr ; skos:hiddenLabel "nutt"@en ; skos:narrower :wing .
:wing xl:prefLabel :one ; xl:altLabel [ xl:literalForm "fly nut"@en ; :status :obsolete ] ;
  skos:definition [ rdf:value "Turned by hand."@en ] .
:one xl:literalForm "wing nut"@en .
:old a skos:Concept ; skos:prefLabel "burr" ; owl:deprecated true .
"""
RDF = """<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://www.w3.org/2004/02/skos/core#">
<Concept rdf:about="#a">{}</Concept></rdf:RDF>"""


@pytest.mark.parametrize(("name", "form"), [("a.ttl", None), ("a.rdf", "xml"), ("a.xml", "pretty-xml"), ("a.nt", "nt")])
def test_a_thesaurus(read, termbase, name, form):
    content = Graph().parse(data=THESAURUS, format="turtle").serialize(format=form) if form else THESAURUS
    assert sorted(sorted(concept.split(", ")) for concept in read(name, content)) == [
        ["en burr deprecated"],
        ["en fly nut superseded", "en wing nut preferred"],
        ["en nut preferred", "en nutt deprecated", "fr écrou preferred"],
    ]
    wing = termbase.concept("wing").entry
    assert (wing.broader, wing.definition.text) == (["nut"], "Turned by hand.")


def test_entities_may_abbreviate_namespaces(read, termbase):
    entities = f'<!DOCTYPE rdf:RDF [<!ENTITY skos "{SKOS}"><!ENTITY own "urn:own:"><!ENTITY size "M8">]>'
    concept = RDF.replace(str(SKOS), "&skos;").replace("#a", "&own;a").format("<prefLabel>&size; nut</prefLabel>")
    read("a.rdf", entities + concept)
    assert termbase.concept("a").entry.label == "M8 nut"


def test_only_concepts_are_taken_and_each_way_of_withdrawing_one_counts(read):
    thesaurus = """@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
    :acme a :Organization ; skos:prefLabel "Acme" . :elsewhere a skos:Concept .
    :Part rdfs:subClassOf skos:Concept . :a a :Part ; rdfs:label "forbidden" ; skos:exactMatch :elsewhere .
    :b a skos:Concept, owl:DeprecatedClass ; skos:prefLabel "burr" .
    :c a skos:Concept ; skos:prefLabel "cock" ; :isReplacedBy :a .
    :d a skos:Concept ; skos:prefLabel "dog" ; :status :statusRetired ."""
    assert read("a.ttl", PREFIXES + thesaurus) == [
        "en burr deprecated",
        "en cock superseded",
        "en dog superseded",
        "en forbidden preferred",
    ]


@pytest.mark.parametrize("name", ["out.ttl", "out.rdf"])
def test_an_export_comes_back(editor, termbase, elsewhere, entries, add, plant, write, tmp_path, name):
    editor.import_file(plant)
    editor.import_file(write("odd.csv", 'id,term\na/b #1,"6"" <pipe> & \\"\n'))
    add(TermEdit("cutout", status="superseded"), TermEdit("cut-out", status="deprecated", notes=["Rare"]))
    termbase.export(file := tmp_path / name)
    assert editor.import_file(file).change is None
    elsewhere.by("other").import_file(file)
    assert elsewhere.exported("skos") == termbase.exported("skos")
    assert [term.status for term in entries(elsewhere)["edg"].terms] == ["admitted", None, "preferred", "deprecated"]


def test_both_syntaxes_say_the_same_and_name_the_top_concepts(editor, termbase, plant):
    editor.import_file(plant)
    turtle, xml = (
        Graph().parse(data=termbase.exported(form, base="urn:x:"), format=syntax)
        for form, syntax in (("skos", "turtle"), ("skos-xml", "xml"))
    )
    assert isomorphic(turtle, xml)
    assert [*xml.objects(None, SKOS.hasTopConcept)] == [*xml.subjects(SKOS.topConceptOf)] == [URIRef("urn:x:gen")]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        *(
            ("a.rdf", f"<!DOCTYPE x [{entities}]>" + RDF.format("<prefLabel>&e;</prefLabel>"), "declares XML entities")
            for entities in ('<!ENTITY d "nut"><!ENTITY e "&d;&d;">', '<!ENTITY e SYSTEM "a.rdf">')
        ),
        ("a.rdf", '<!DOCTYPE x SYSTEM "absent.dtd">' + RDF.format("<prefLabel>&e;</prefLabel>"), "'e' not defined"),
        ("a.rdf", RDF.format("<broader><Concept>" * 200 + "</Concept></broader>" * 200), "depth"),
        ("a.rdf", RDF.format('<broader rdf:resource="a" rdf:nodeID="b"/>'), "This is not RDF/XML"),
        ("a.ttl", f"{PREFIXES}:a :b {'[ :b ' * 2000}", "line 4: It is nested too deeply"),
        ("a.ttl", f'{PREFIXES}:a skos:prefLabel "nut', "line 4: This is not well-formed Turtle"),
        ("a.ttl", f'{PREFIXES}:a a skos:Concept ; :b 1 . :b skos:prefLabel "nut" .', "concept a: .* no label.*--skip"),
    ],
    ids=["nested entity", "outer entity", "dtd", "deep xml", "not rdf", "deep turtle", "cut off", "no label"],
)
def test_an_unusable_thesaurus_is_refused(read, name, content, message):
    with pytest.raises(InputError, match=message):
        read(name, content)


def test_a_typed_literal_is_only_text(read, termbase):
    markup = "<!DOCTYPE a [<!ENTITY e 'x'>]><a>&e;</a>"
    read("a.ttl", f'{PREFIXES}:a skos:prefLabel "nut" ; skos:note "{markup}"^^rdf:XMLLiteral .')
    assert termbase.concept("a").entry.notes == [markup]


def test_shared_text_counts_each_time_that_it_is_used(read, monkeypatch):
    monkeypatch.setattr(rdf_reading, "_MOST_CHARACTERS", 100_000)
    concepts = "".join(f':c{at} skos:prefLabel "nut" ; skos:definition :long .' for at in range(20))
    with pytest.raises(InputError, match="It stands for more than"):
        read("a.ttl", f'{PREFIXES}:long rdf:value "{"x" * 10_000}" . {concepts}', skip_faulty=True)
