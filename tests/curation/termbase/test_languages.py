"""Terms of several languages in one workspace. English and French reports both have "cavitation"."""

import json
import re
from io import BytesIO

import pytest
from openpyxl import load_workbook
from sqlmodel import col, delete, update
from starlette.testclient import TestClient

from api.access.tokens import create_token
from api.access.users import add_user
from api.jobs import studio_state
from api.jobs.client import Jobs
from api.web.app import create_app
from curation import InputError, Kind, Status, Workspace
from curation.review.decision_files import review_sheet
from curation.termbase import profiles
from curation.termbase.cues import Sentence, defining_cue, kinds
from curation.termbase.requests import Edit, TermEdit
from curation.terms.options import TermFilters
from models.tables import Fact, Report
from models.termbase import Designation
from models.vocabulary import Role


@pytest.fixture
def termbase(multilingual):
    return multilingual.termbase


def terms_of(termbase, concept):
    return {(term.language, term.text) for term in termbase.concept(concept).entry.terms}


def of_kind(termbase, concept, kind):
    return [one for one in termbase.suggestions(concept) if one.kind == kind]


def test_a_reviewer_takes_only_the_languages_that_they_read(multilingual, termtide):
    listed = termtide(
        multilingual.folder, "terms", "list", "--language", "fr", "--language", "German", "--format", "jsonl"
    )
    assert {row["language"] for row in listed.rows} == {"fr", "de"}
    terms = multilingual.terms(status=Status.PENDING, filters=TermFilters(language=("de",)), limit=5)
    headings, *rows = load_workbook(BytesIO(review_sheet(terms))).active.values
    assert [row[headings.index("language")] for row in rows] == ["de"] * 5
    with pytest.raises(InputError, match="'Klingon' is not one of en, de"):
        multilingual.terms(filters=TermFilters(language=("Klingon",)))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ({"term": "cavitation"}, r"is a candidate in English \(en\) and French \(fr\). Give its id or its language"),
        ({"term": "zeppelin"}, "No report has 'zeppelin', so give its language"),
        ({"term": "cavitation", "language": "xx"}, "'xx' is not one of"),
    ],
)
def test_a_language_is_never_guessed(multilingual, write, row, cause):
    with pytest.raises(InputError, match=f"said.csv.*{cause}"):
        multilingual.decide(Kind.TERM, write("said.csv", [row | {"decision": "accept"}]))
    assert not multilingual.decisions()


def test_a_verdict_holds_for_one_language_and_makes_an_entry_in_it(multilingual, termbase, write):
    rows = "cavitation,fr,accept,\ncavitation,English,reject,\nRückschlagventilen,,accept,\ngazole,,,gazole routier\n"
    multilingual.decide(Kind.TERM, write("said.csv", f"term,language,decision,corrected\n{rows}"))
    assert [multilingual.term("cavitation", language=one).status for one in ("en", "fr")] == ["rejected", "accepted"]
    assert [(one.term, one.languages) for one in termbase.concepts().items] == [
        ("cavitation", ["fr"]),
        ("gazole routier", ["fr"]),
        ("Rückschlagventil", ["de"]),
    ]
    assert not termbase.conflicts()
    exported = termbase.exported("tbx", contexts=1).decode()
    assert '<langSec xml:lang="en"' not in exported
    assert "Report FR-11" in exported


def test_an_edit_without_a_language_is_in_the_concepts_own(termbase, editor, add):
    french, english = add(TermEdit("cavitation", "fr")), add("cavitation")
    with pytest.raises(InputError, match=r"several concepts.*\(cavitation, fr\)"):
        termbase.concept("cavitation")
    editor.edit(french, Edit([TermEdit("cavitation", status="deprecated"), TermEdit("bulles")], definition="Un bruit."))
    assert terms_of(termbase, french) == {("fr", "cavitation"), ("fr", "bulles")}
    assert termbase.concept(french).entry.definition.language == "fr"
    assert not termbase.concept(english).homographs


def test_a_concordance_is_of_one_language_and_names_the_others(termbase):
    found = termbase.concordance("cavitation", language="French")
    assert {line.report_id for line in found.lines.items} == {"FR-11"}
    assert found.languages.keys() == {"en", "fr"}
    assert termbase.concordance("groupes électrogènes").language == "fr"


def test_the_check_follows_inflection_and_elision_and_keeps_to_its_language(termbase, add):
    def replaced(good, bad, language):
        add("unused", TermEdit(good, language), TermEdit(bad, language, status="deprecated"))

    replaced("servomoteur", "actionneurs électriques", "fr")
    replaced("calibrage", "certificat d’étalonnage", "fr-CA")
    replaced("Rückflussverhinderer", "Rückschlagventil", "de")
    replaced("bubbling", "cavitation", "en")
    uses = termbase.check().items
    assert {(use.report_id[:2], use.language) for use in uses} == {("MR", "en"), ("FR", "fr"), ("DE", "de")}
    assert {(use.term, use.use_instead) for use in uses} >= {
        ("actionneur électrique", "servomoteur"),
        ("certificat d'étalonnage", "calibrage"),
        ("Rückschlagventilen", "Rückflussverhinderer"),
    }
    assert "FR-11" not in {use.report_id for use in uses}


def test_english_cues_are_not_tried_on_other_languages():
    dutch = Sentence("", "Klep", " is an de leiding gelast.")
    assert (defining_cue(dutch, "en"), bool(kinds(dutch, "en"))) == ("is a", True)
    assert (defining_cue(dutch, "nl"), kinds(dutch, "nl")) == (None, [])


@pytest.mark.parametrize(
    ("term", "head", "language"), [("vanne motorisée", "vanne", "fr"), ("Rückschlagventil", "Ventil", "de")]
)
def test_suggestions_keep_to_the_language_and_know_its_heads(termbase, add, term, head, language):
    add(TermEdit(head, language)), add("valve"), add("motorised valve")
    concept = add(TermEdit(term, language))
    assert of_kind(termbase, concept, "broader")[0].text == head
    assert {one.language for one in termbase.suggestions(concept) if one.kind != "equivalent"} == {language}


def test_an_equivalent_is_added_or_merged_by_one_answer_and_taken_back(multilingual, termbase, editor, add):
    concept, french = add("pump"), add(TermEdit("pompe", "fr"))
    best = {one.language: one for one in reversed(of_kind(termbase, concept, "equivalent"))}
    assert (best["fr"].concept, best["de"].text, best["de"].concept) == (french, "Pumpe", None)
    assert [(one.report_id[:2], one.term.lower()[:4]) for one in best["fr"].contexts] == [
        ("MR", "pump"),
        ("FR", "pomp"),
    ]
    for one in best.values():
        editor.answer(concept, one.id, "take")
    assert terms_of(termbase, french) == {
        ("en", "pump"),
        ("fr", "pompe"),
        ("de", "Pumpe"),
    }
    assert multilingual.term("Pumpe").status is Status.ACCEPTED
    assert not of_kind(termbase, concept, "equivalent")
    for one in reversed(best.values()):
        editor.answer(concept, one.id, "withdraw")
    assert terms_of(termbase, french) == {("fr", "pompe")}
    assert multilingual.term("Pumpe").status is Status.PENDING
    editor.answer(concept, best["fr"].id, "refuse")
    assert concept not in {one.concept for one in of_kind(termbase, french, "equivalent")}


def test_the_gaps_say_which_concepts_lack_which_language(termbase, add):
    add("pump", TermEdit("pompe", "fr"), TermEdit("Pumpe", "de"))
    add("valve", TermEdit("vanne", "fr"), TermEdit("Klappe", "de", status="deprecated"))
    add(TermEdit("roulement", "fr"))
    assert {gap.term: gap.lacks for gap in termbase.gaps("no-equivalent").items} == {
        "valve": ["de"],
        "roulement": ["en", "de"],
    }
    assert [gap.term for gap in termbase.gaps("no-equivalent", language="en").items] == ["roulement"]


def test_an_imported_termbase_teaches_the_ranking_in_each_of_its_languages(multilingual, editor, write):
    french = ["pompe", "vanne", "roulement", "capteur", "actionneur", "moteur diesel"]
    german = ["Pumpe", "Ventil", "Lager", "Sensor", "Anlasser", "Dieselmotor"]
    editor.import_file(
        write("terms.csv", [{"fr": one, "de": other} for one, other in zip(french, german, strict=True)])
    )
    assert {term.language for term in multilingual.terms(status=Status.ACCEPTED)} == {"fr", "de"}
    assert multilingual.retrain()[0].ranking == "termbase"


def test_spacy_patterns_are_those_of_one_language(termbase, add):
    add("valve", TermEdit("vanne d'isolement", "fr"))

    def patterns(**language):
        return [
            token["LOWER"]
            for line in termbase.exported("spacy", **language).splitlines()
            for token in json.loads(line)["pattern"]
        ]

    assert patterns(languages=["fr"]) == ["vanne", "d'", "isolement"]
    assert "vanne" not in patterns()


def test_an_upgrade_indexes_the_terms_of_other_languages(multilingual, termbase, add):
    add("valve", TermEdit("vanne", "fr"))
    with multilingual.database.write() as session:
        session.exec(delete(Designation).where(Designation.language == "fr"))
        session.add(Fact(name="termbase index outdated", value=True))
    Workspace.open(multilingual.folder).close()
    assert termbase.concept("vannes").entry.label == "valve"


def test_a_few_stray_reports_do_not_stop_a_table_of_terms_alone(multilingual, write):
    with multilingual.database.write() as session:
        others = col(Report.language) != "en", col(Report.name) != "FR-11"
        session.exec(update(Report).where(*others).values(language="en"))
    with pytest.raises(InputError, match="'cavitation' is a candidate in English"):
        multilingual.decide(Kind.TERM, write("french.csv", "term,decision\nvanne,accept\ncavitation,accept\n"))
    multilingual.decide(Kind.TERM, write("english.csv", "term,decision\nvalve,accept\ncavitation,accept\n"))
    assert [one.language for one in multilingual.decisions()] == ["en", "en"]
    assert multilingual.term("cavitation").status is Status.ACCEPTED


def test_lists_tell_two_terms_of_one_spelling_apart(multilingual, termtide, write):
    multilingual.decide(Kind.TERM, write("said.csv", "term,language,decision\npain,fr,accept\npain,en,reject\n"))
    assert re.search(
        rb"pain +fr +accept.*pain +en +reject", termtide(multilingual.folder, "decisions", "list").output, re.DOTALL
    )
    assert re.search(rb"pain +fr", termtide(multilingual.folder, "termbase", "list").output)


def test_a_noun_with_its_adjective_behind_is_a_noun(multilingual, termbase, write):
    multilingual.decide(Kind.TERM, write("said.csv", "term,decision\ngroupe électrogène,accept\n"))
    assert termbase.concept("groupe électrogène").entry.terms[0].part_of_speech == "noun"


def test_a_new_concept_is_in_the_language_whose_reports_use_it(termbase, add):
    assert [termbase.concept(add(text)).entry.language for text in ("roulement", "zeppelin")] == ["fr", "en"]


def test_each_listed_abbreviation_is_in_the_language_of_its_long_form(multilingual, termtide, write):
    listed = write("list.csv", "short,long\nRSV,Rückschlagventil\nGE,groupe électrogène\n")
    termtide(multilingual.folder, "abbreviations", "import", listed)
    assert [multilingual.term(one).abbreviations for one in ("Rückschlagventil", "groupe électrogène")] == [
        ["RSV"],
        ["GE"],
    ]


def test_the_overview_starts_on_the_terms_of_each_language(multilingual):
    studio_state.note(multilingual.database, urls={"term": "/english", "French term": "/french"})
    user, _ = add_user(multilingual.database, "curator@example.org", Role.CURATOR)
    headers = {"Authorization": f"Bearer {create_token(multilingual.database, user.email, 'test')[1]}"}
    page = TestClient(create_app(multilingual, Jobs(multilingual))).get("/", headers=headers).text
    starts = {name: url for url, name in re.findall(r'href="([^"]+)">Start on (\w+) terms', page)}
    assert (starts["English"], starts["French"], "language=de" in starts["German"]) == ("/english", "/french", True)


def test_the_reports_are_read_for_suggestions_once_until_they_change(multilingual, termbase, editor, add, monkeypatch):
    concept = add("pump")
    first = of_kind(termbase, concept, "equivalent")[0]
    with monkeypatch.context() as patched:
        patched.delattr(profiles, "read_places")
        editor.answer(concept, first.id, "take")
        assert of_kind(termbase, concept, "equivalent")
    quoted = of_kind(termbase, concept, "context")[0].report_id
    multilingual.keeping.remove_reports([quoted])
    assert quoted not in {one.report_id for one in termbase.suggestions(concept)}
