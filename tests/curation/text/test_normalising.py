import json

import pytest

from curation import Workspace
from curation.settings import write_setting
from curation.text.folding import WORD, lemma
from curation.text.normalising import normalise
from curation.text.search import has_words
from tests.files import rows_in


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("FAILURE TO TEST THE EDG FUEL PUMP", "failure to test the EDG fuel pump"),
        ("OIL LEAK", "oil leak"),
        ("FAILURE OF EDGs TO RUN ON 4 kV BUS", "failure of EDGs to run on 4 kV bus"),
        ("A LEAK IN THE A TRAIN; TRAIN A WAS OFF", "a leak in the A train; train A was off"),
        ("THE RISK ACHIEVEMENT WORTH (RAW) ROSE", "the risk achievement worth (RAW) rose"),
        ("CONTROL ROOM COOLING (CRHVAC) FAILED", "control room cooling (CRHVAC) failed"),
        ("THERMOWELL CRACK", "thermowell crack"),
        ("The tag said DANGER on it.", "The tag said danger on it."),
        ("THE PILOT'S RADIO DIDN'T WORK", "the pilot's radio did not work"),
        ("İSTANBUL PUMPING STATION", "İSTANBUL pumping station"),
        ("non\u2011cited\tviolation", "non-cited violation"),
        ("pres\u00adsure and tem\u00ad\nperature", "pressure and temperature"),
        ("the pres-\n  sure of the motor-\noperated valve", "the pressure of the motor-operated valve"),
        ("We can’t say why it's off; they've left.", "We can not say why it is off; they have left."),
        ("They recieved the modificaiton.", "They received the modification."),
        ("CABLE SEPERATION", "cable separation"),
    ],
)
def test_what_the_models_read(text, expected):
    assert normalise(text).text == expected


@pytest.mark.parametrize(
    "text",
    [
        "The LED on the RCS panel was lit, as IN 97-01 says.",
        "The RAM, LED and CAN bus failed.",
        "The Air Conditioning (CRHVAC) System stopped, so CRHVAC and the MDAFWP/TDAFWP were checked.",
        "Both pre-\nand post-trip checks, and low- and high-speed runs.",
        "A dash-\n\nthen a paragraph.",
        "The inerted drywell, its eductor, stellite seats, borating, derating and the setpoint.",
        "The recieved signal is called recieved here.",
        "See https://example.org/recieved and seperation.txt.",
        "\u00ad",
    ],
)
def test_what_is_left_alone(text):
    assert normalise(text).text == text


def test_every_word_points_at_what_was_written():
    text = "\ufeffIt didn't hold pres-\nsure, nor the modificaiton of façades."
    normalised = normalise(text)
    written = [
        text[normalised.starts[w.start()] : normalised.ends[w.end() - 1]] for w in WORD.finditer(normalised.text)
    ]
    assert "|".join(written) == "It|didn't|didn't|hold|pres-\nsure|,|nor|the|modificaiton|of|façades|."


def test_lemmas_join_a_verb_s_forms_but_not_an_acronym():
    assert {lemma(form) for form in ("Leaks", "leaked", "leaking", "leak")} == {"leak"}
    assert lemma("LED") != lemma("led")


REPORTS = [
    {"title": "Gauge failure", "text": "The pres-\nsure gauge didn't move. Cable seperation was poor at Acme Works."},
    {"text": "The cable seperation was checked, and a flow trans\u00admitter at Acme Works. See www.example.org/x."},
    {"text": "Cable separations were restored. The old widget works."},
    {"text": "\u00ad"},
]


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    folder = tmp_path_factory.mktemp("normalised")
    (folder / "reports.jsonl").write_text("".join(json.dumps(report) + "\n" for report in REPORTS))
    write_setting(folder, "stop_words", "widgets, Acme Works")
    workspace = Workspace.open(folder)
    workspace.ingest([folder / "reports.jsonl"])
    yield workspace
    workspace.close()


def test_a_misspelling_is_a_variant_that_is_not_shown(found, answer):
    term = found.term("cable seperation")
    assert (term.term, term.count) == ("Cable separations", 3)
    assert {"Cable seperation", "cable seperation"} < set(term.variants)
    answer(found, "Cable seperation", "accept")
    assert [accepted.id for accepted in found.terms(status="accepted")] == [term.id]


def test_a_broken_word_is_shown_whole_and_found_either_way(found):
    gauge = found.term("pres- sure gauge")
    assert (gauge.term, gauge.variants) == ("pressure gauge", ["pres- sure gauge"])
    assert found.term("flow transmitter").term == "flow transmitter"


def test_a_context_stays_in_its_paragraph(found):
    (title,), (text,) = found.term("gauge failure").contexts, found.term("pressure gauge").contexts
    assert (title.before, title.after) == ("", "")
    assert (text.before, text.term) == ("The ", "pres- sure gauge")


def test_no_term_holds_a_stop_word_a_contraction_or_a_link(found):
    words = {word for term in found.terms() for word in term.term.lower().split()}
    assert "works" in words
    assert not words & {"widget", "acme", "didn't", "www.example.org/x"}


def test_capitals_yield_the_same_candidates(empty, workspace, sample, write):
    reports = rows_in(sample[0])
    empty.ingest([write("capitals.jsonl", [{k: str(v).upper() for k, v in report.items()} for report in reports])])
    ordinary, capitals = ({term.id for term in one.terms()} for one in (workspace, empty))
    assert len(ordinary & capitals) > 0.97 * len(ordinary | capitals)


@pytest.mark.parametrize("search", ["pressure", "separations", "leaking", "transmitter", "facade"])
def test_search_sees_the_same_words(search):
    assert has_words("The pres-\nsure trans\u00admitter leaked on the façade. Seperation was poor.", search)
