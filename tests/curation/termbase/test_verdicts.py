import pytest

from curation import Answer, Kind, Verdict
from curation.termbase.requests import Edit
from curation.termbase.verdicts import part_of_speech

FORMS = ["PM", "planned maintenance", "project manager"]
BOTH_MEANINGS = [("planned maintenance", ["PM"]), ("project manager", ["PM"])]


def concepts(workspace):
    return [(one.term, one.synonyms) for one in workspace.termbase.concepts().items]


@pytest.fixture
def defined(empty, write):
    empty.import_abbreviations(write("list.csv", "short,long\nPM,planned maintenance\nPM,project manager\n"))
    return empty


@pytest.mark.parametrize("rounds", [[[0, 1, 2]], [[0], [1], [2]], [[1], [0], [2]], [[2, 1], [0]]])
def test_an_abbreviation_shares_a_concept_with_each_accepted_meaning(defined, rounds):
    for some in rounds:
        defined.record(Answer(kind=Kind.TERM, verdict=Verdict.ACCEPT, reviewer="first", term=FORMS[n]) for n in some)
    assert concepts(defined) == BOTH_MEANINGS


def test_a_term_leaves_with_its_verdict_and_comes_back_under_its_id(defined, answer):
    for form in FORMS:
        answer(defined, form, "accept")
    id_ = defined.termbase.concept("project manager").entry.id
    answer(defined, "project manager", "reject", "second")
    assert concepts(defined) == BOTH_MEANINGS[:1]
    answer(defined, "project manager", "accept", "second")
    assert (concepts(defined), defined.termbase.concept("project manager").entry.id) == (BOTH_MEANINGS, id_)
    assert defined.termbase.history().items[0].author == "second"


def test_verdicts_leave_a_terminologists_work_alone(defined, answer):
    answer(defined, "project manager", "accept")
    defined.termbase.by("editor").edit("project manager", Edit(definition="Who leads the work."))
    answer(defined, "PM", "accept")
    answer(defined, "project manager", "reject")
    assert concepts(defined) == [("PM", []), ("project manager", [])]


def test_a_reports_terms_enter_with_their_type_and_part_of_speech(workspace, answer):
    answer(workspace, "EDG", "accept")
    answer(workspace, "emergency diesel generator", "accept")
    found = workspace.termbase.concept("EDG")
    assert [(term.text, term.status, term.type, term.part_of_speech) for term in found.entry.terms] == [
        ("emergency diesel generator", "preferred", "full form", "noun"),
        ("EDG", "admitted", "acronym", "noun"),
    ]
    assert all(one.contexts[0].report_id.startswith("MR-") for one in found.usage)


@pytest.mark.parametrize(
    ("tags", "part"),
    [("JJ NN", "noun"), ("NN IN JJ", "noun"), ("VB RP", "verb"), ("NN VBN", "adjective"), ("IN IN NN", "other")],
)
def test_parts_of_speech(tags, part):
    assert part_of_speech(tags.split()) == part
