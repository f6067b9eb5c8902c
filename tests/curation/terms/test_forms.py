"""Asking about a concept once, and in its citation form."""

import json
import shutil
from collections import Counter

import pytest
from openpyxl import Workbook

from curation import InputError, Status, Workspace
from curation.ids import term_id
from curation.termbase.requests import Edit, Side
from curation.terms.citation import citation_form
from curation.text.corpus import spelled_out_words
from curation.text.folding import fold
from curation.text.stored import read_reports
from curation.topics.phrases import read_phrases
from curation.topics.seeds import Mention, find_mentions
from models.tables import Term

LONG = "emergency diesel generator"
REPORTS = [
    "The Emergency Diesel Generator (EDG) tripped. The EDG was shut down after the scram.",
    "A SCRAM followed the shutdown. The emergency diesel generator was tested, and the HYD pump leaked.",
    "Planned maintenance (PM) was late. Planned maintenance (PM) found a leak in the hydraulic pump.",
    "The project manager (PM) ordered new Fire Dampers. A loss of offsite power (LOOP) isolated the loop.",
    "The relief valve lifted, and the valve stuck. HYD fluid was low in the hydraulic system.",
]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("forms")
    (file := scratch / "reports.jsonl").write_text("".join(json.dumps({"text": text}) + "\n" for text in REPORTS))
    workspace = Workspace.open(scratch / "workspace")
    workspace.ingest([file])
    workspace.close()
    return workspace.folder


@pytest.fixture
def plant(tmp_path, folder):
    workspace = Workspace.open(shutil.copytree(folder, tmp_path / "plant"))
    yield workspace
    workspace.close()


def queue(workspace):
    return [term.citation_form for term in workspace.terms(status=Status.PENDING)]


def concepts(workspace):
    return [(one.term, one.synonyms) for one in workspace.termbase.concepts().items]


def statuses(workspace, *texts):
    return " ".join(workspace.term(text).status for text in texts)


def test_the_forms_of_a_concept_name_each_other_and_take_one_place(plant):
    together = {term.citation_form: term.together_with for term in plant.terms() if term.together_with}
    assert (together[LONG], together["EDG"]) == (["EDG"], [LONG])
    assert (together["scram"], together["shutdown"]) == (["SCRAM"], ["shut down"])
    assert (together["PM"], together["project manager"]) == (["planned maintenance"], ["PM"])
    assert "loop" not in together
    order = queue(plant)
    last = set(order[-len(together) // 2 - 1 :])
    assert {"EDG", "PM", "LOOP"} <= last
    assert [len(last & pair) for pair in ({"scram", "SCRAM"}, {"shutdown", "shut down"})] == [1, 1]
    for limit in (1, 5, 20):
        assert [term.citation_form for term in plant.terms(status=Status.PENDING, limit=limit)] == order[:limit]
    assert plant.term(LONG).score >= plant.term("EDG").score
    page = plant.browse.terms(status=Status.PENDING, offset=len(order) - len(last))
    assert "EDG" in [term.term for term in page.items]


@pytest.mark.parametrize(
    ("asked", "concept"),
    [(LONG, (LONG, ["EDG"])), ("EDG", (LONG, ["EDG"])), ("SCRAM", ("scram", ["SCRAM"]))],
)
def test_one_decision_makes_one_concept(plant, answer, asked, concept):
    assert [answer(plant, asked, "accept").new for _ in range(2)] == [1, 0]
    [decision] = plant.decisions()
    assert (len(decision.together_with), concepts(plant)) == (1, [concept])
    answer(plant, asked, "withdraw")
    assert (plant.terms(status=Status.ACCEPTED), concepts(plant)) == ([], [])


@pytest.mark.parametrize(
    ("history", "outcome"),
    [
        ("a:long:reject", "rejected rejected"),
        ("a:long:accept a:long:reject", "rejected rejected"),
        ("a:long:accept b:EDG:reject", "accepted rejected"),
        ("b:EDG:reject a:long:accept", "accepted rejected"),
        ("a:long:accept b:EDG:reject b:EDG:withdraw", "accepted accepted"),
        ("a:long:accept b:long:reject", "disputed pending"),
        ("a:long:accept b:long:reopen", "pending pending"),
        ("a:long:accept b:EDG:reopen", "accepted pending"),
        ("a:long:skip", "pending pending"),
    ],
)
def test_a_form_follows_the_one_that_was_asked_unless_it_has_a_verdict_of_its_own(plant, answer, history, outcome):
    for step in history.split():
        reviewer, form, verdict = step.split(":")
        answer(plant, form.replace("long", LONG), verdict, reviewer)
    assert statuses(plant, LONG, "EDG") == outcome


def test_a_corrected_long_form_keeps_its_abbreviation(plant, answer):
    for text in ("emergency diesel generating set", "emergency diesel genset"):
        answer(plant, LONG, "correct", text=text)
        assert concepts(plant) == [(text, ["EDG"])]


def test_a_withdrawn_correction_can_be_kept_in_an_edited_concept(plant, answer):
    answer(plant, "relief valve", "correct", text="Relief Valves")
    plant.termbase.by("ed").edit("Relief Valves", Edit(definition="A valve that limits pressure."))
    answer(plant, "relief valve", "withdraw")
    plant.termbase.by("ed").resolve("relief valve", Side.TERMBASE)
    assert (plant.termbase.conflicts(), concepts(plant)) == ([], [("Relief Valves", [])])


def test_a_table_can_decide_one_form_alone(plant, write):
    def decide(name, cell):
        plant.decide("term", write(name, [{"term": LONG, "decision": "accept", "together_with": cell}]))
        return statuses(plant, LONG, "EDG")

    assert [decide("a.csv", ""), decide("b.jsonl", ["EDG"]), decide("c.jsonl", [])] == [
        "accepted pending",
        "accepted accepted",
        "accepted pending",
    ]
    with pytest.raises(InputError, match="row 2: no candidate is 'EGD'"):
        decide("d.csv", "EGD")


def test_an_empty_cell_at_the_end_of_a_workbooks_row_decides_one_form_alone(plant, tmp_path):
    book = Workbook()
    book.active.append(["term", "decision", "together_with"])
    book.active.append([LONG, "accept"])
    book.save(tmp_path / "terms.xlsx")
    plant.decide("term", tmp_path / "terms.xlsx")
    assert statuses(plant, LONG, "EDG") == "accepted pending"


def test_an_abbreviation_is_accepted_with_any_of_its_meanings(plant, answer):
    answer(plant, "project manager", "reject")
    answer(plant, "planned maintenance", "accept")
    assert concepts(plant) == [("planned maintenance", ["PM"])]


def test_an_imported_abbreviation_goes_with_its_long_form_inside_a_term_too(plant, answer, write):
    plant.import_abbreviations(write("list.csv", "short,long\nHYD,HYDRAULIC\n"))
    answer(plant, "HYD", "accept")
    answer(plant, "HYD pump", "accept")
    assert concepts(plant) == [("hydraulic", ["HYD"]), ("hydraulic pump", ["HYD pump"])]


def test_an_imported_abbreviation_goes_with_its_long_form_in_search_and_topics(plant, write):
    def found(search):
        return len(plant.reports(search=search))

    assert [found("HYD pump"), found("hydraulic fluid pump"), found("hydraulic leaks")] == [1, 0, 1]
    plant.import_abbreviations(write("list.csv", "short,long\nHYD,HYDRAULIC\nIN,inch\n"))
    assert [found("hyd pump"), found("hydraulic fluid pump"), found("hydraulic leaks"), found("inch")] == [2, 0, 2, 0]
    assert "HYD fluid" in [term.term for term in plant.terms(search="hydraulic")]
    with plant.database.read() as session:
        corpus = read_reports(session, range(1, len(REPORTS) + 1))
        phrases = read_phrases(session, corpus).of_report
        assert find_mentions(session, ["HYD pump"])["HYD pump"] == dict.fromkeys([2, 3], Mention.AFFIRMED)
    assert "hydraulic pump" in set(phrases[2]) & set(phrases[3])
    assert spelled_out_words(corpus)[1].count("hydraulic") == 4


def test_what_occurs_only_inside_an_accepted_term_goes_to_the_back(plant, answer):
    before = queue(plant)
    answer(plant, LONG, "accept")
    answer(plant, "relief valve", "accept")
    after = queue(plant)
    assert before.index("emergency diesel") < before.index("PM")
    assert set(after[after.index("emergency diesel") :]) <= {
        *(term.citation_form for term in plant.terms() if term.together_with),
        *("emergency diesel", "diesel generator", "emergency", "diesel", "generator", "relief"),
    }
    assert after.index("valve") < after.index("emergency diesel")


def test_a_fragment_is_not_recommended(plant, answer):
    def recommended():
        listed = [term.term.lower() for term in plant.terms(status=Status.PENDING) if term.recommended]
        page = plant.browse.terms(status=Status.PENDING, recommended=True, limit=200)
        assert len(listed) == page.total == plant.browse.overview().terms.recommended
        return listed

    with plant.database.write() as session:
        session.get_one(Term, term_id("emergency diesel")).score = 0.99
    assert "emergency diesel" in recommended()
    answer(plant, LONG, "accept")
    assert "emergency diesel" not in recommended()


@pytest.mark.parametrize(("one", "other"), [("PORT", "port"), ("inoperable", "in operable")])
def test_what_only_looks_like_a_variant_is_a_concept_of_its_own(plant, answer, one, other):
    with plant.database.write() as session:
        session.add_all(Term(id=term_id(fold(text)), text=text) for text in (one, other))
    answer(plant, one, "accept")
    assert statuses(plant, one, other) == "accepted pending"


def test_a_report_that_defines_two_accepted_terms_joins_their_concepts(plant, answer, write):
    for text in ("HYD", "hydraulic"):
        answer(plant, text, "accept")
    assert len(concepts(plant)) == 2
    plant.ingest([write("more.jsonl", [{"text": "A hose of the crane burst, and hydraulic (HYD) oil was spilled."}])])
    assert concepts(plant) == [("hydraulic", ["HYD"])]


def test_the_termbase_gets_the_form_that_was_shown(plant, answer):
    shown = plant.term("Fire Dampers")
    answer(plant, shown, "accept")
    assert (shown.term, shown.citation_form, concepts(plant)) == ("Fire Dampers", "fire damper", [("fire damper", [])])


@pytest.mark.parametrize(
    ("written", "cited"),
    [
        (["Fire Dampers"], "fire damper"),
        (["FIRE DAMPERS"], "fire damper"),
        (["RCS Pumps"], "RCS pump"),
        (["EDGs"], "EDG"),
        (["SCRAM"], "SCRAM"),
        (["Woodward Governors"], "Woodward governor"),
        (["Reynolds numbers"], "Reynolds number"),
        (["Nuclear Regulatory Commission"], "Nuclear Regulatory Commission"),
        (["United States"], "United States"),
        (["Browns Ferry"] * 3, "Browns Ferry"),
        (["Train A Pumps"], "train A pump"),
        (["Losses of Offsite Power", "losses of offsite power"], "loss of offsite power"),
        (["gallons per minute"], "gallons per minute"),
        (["Nine Mile Point"] * 3, "Nine Mile Point"),
        (["Dew Point"], "dew point"),
        (["National Weather Service"], "National Weather Service"),
        (["Xcel Energy"] * 3, "Xcel Energy"),
        (["Power Plant"], "power plant"),
        (["Hatch Power Plant"], "Hatch Power Plant"),
        (["Automatic Depressurization System"], "automatic depressurization system"),
        (["Steam Generator Blowdown"], "steam generator blowdown"),
        (["Reactor Drywell"], "reactor drywell"),
        (["proceeds", "proceeds", "proceed"], "proceeds"),
        (["proceeds", "proceed", "proceed"], "proceed"),
        (["Proceeds of Crime"], "proceeds of crime"),
        (["design bases"], "design bases"),
        (["picocuries"], "picocuries"),
        (["pH Meters"], "pH meter"),
        (["Motor-Operated Valves"], "motor-operated valve"),
    ],
)
def test_citation_forms(written, cited):
    assert (
        citation_form(term_id(fold(written[0])), Counter(written), {"energy", "hatch", "mile", "power", "reactor"})
        == cited
    )
