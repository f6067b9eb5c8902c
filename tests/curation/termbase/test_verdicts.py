import re

import pytest

from curation import Answer, InputError, Kind, Verdict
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


def test_an_abbreviation_joins_an_edited_concept_whose_edit_can_still_be_undone(defined, answer):
    answer(defined, "project manager", "accept")
    defined.termbase.by("editor").edit("project manager", Edit(definition="Who leads the work."))
    answer(defined, "PM", "accept")
    assert concepts(defined) == BOTH_MEANINGS[1:]
    defined.termbase.by("editor").undo()
    assert (concepts(defined), defined.termbase.concept("PM").entry.definition) == (BOTH_MEANINGS[1:], None)


def test_an_imported_abbreviation_joins_concepts_that_were_apart(empty, answer, write):
    answer(empty, "HYD", "accept")
    answer(empty, "hydraulic", "accept")
    imported = empty.import_abbreviations(write("list.csv", "short,long\nHYD,hydraulic\n"))
    assert concepts(empty) == [("hydraulic", ["HYD"])]
    empty.remove_abbreviation_list(imported.list_id)
    assert concepts(empty) == [("HYD", []), ("hydraulic", [])]


@pytest.mark.parametrize(
    ("history", "listed"),
    [
        ("a:accept a:correct:Gate Valves", ["Gate Valves"]),
        ("a:correct:Gate Valves b:accept", ["Gate Valves"]),
        ("a:correct:Gate Valves a:correct:gate valves", ["gate valves"]),
        ("a:correct:Gate Valves a:accept", ["gate valve"]),
        ("b:accept a:correct:Gate Valves a:withdraw", ["gate valve"]),
        ("a:correct:globe valve a:correct:Globe Valve", ["Globe Valve"]),
        ("a:correct:globe valve a:withdraw", []),
    ],
)
def test_the_termbase_has_the_correction_that_counts(empty, answer, history, listed):
    for step in re.split(r" (?=\w:)", history):
        reviewer, verdict, *text = step.split(":")
        answer(empty, "gate valve", verdict, reviewer, text="".join(text))
    assert [term for term, _ in concepts(empty)] == listed
    assert empty.termbase.conflicts() == []


def test_a_word_can_be_corrected_to_an_acronym(empty, answer):
    answer(empty, "loop", "correct", text="LOOP")
    assert concepts(empty) == [("LOOP", [])]


@pytest.mark.parametrize(
    ("verdict", "problem", "by_verdict"),
    [
        ("reject", "is rejected in review", []),
        ("withdraw", "is no longer accepted", []),
        ("correct", "the review spells it 'Gate Valve'", [("Gate Valve", [])]),
    ],
)
@pytest.mark.parametrize("side", ["verdict", "termbase"])
def test_a_verdict_that_changes_on_an_edited_concept_is_a_conflict(empty, answer, verdict, problem, by_verdict, side):
    answer(empty, "gate valve", "accept")
    empty.termbase.by("editor").edit("gate valve", Edit(definition="It closes by a sliding plate."))
    [told] = answer(empty, "gate valve", verdict, text="Gate Valve").conflicts
    assert problem in told
    assert [one.sentence for one in empty.termbase.conflicts(concept="gate valve")] == [told]
    empty.termbase.by("editor").resolve("gate valve", side)
    assert concepts(empty) == (by_verdict if side == "verdict" else [("gate valve", [])])
    assert empty.termbase.conflicts() == []
    with pytest.raises(InputError, match="do not differ on 'gate valve'"):
        empty.termbase.by("editor").resolve("gate valve", side)


@pytest.mark.parametrize(("side", "status"), [("verdict", "accepted"), ("termbase", "rejected")])
def test_an_accepted_term_whose_concept_was_removed_is_a_conflict(empty, answer, side, status):
    answer(empty, "gate valve", "accept")
    empty.termbase.by("editor").remove("gate valve")
    [conflict] = empty.termbase.conflicts()
    empty.termbase.by("editor").resolve(conflict.id, side)
    assert (empty.term("gate valve").status, len(concepts(empty))) == (status, status == "accepted")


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
