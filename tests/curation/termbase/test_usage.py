import shutil

import numpy as np
import pytest

from curation import InputError, TermtideError, Workspace
from curation.termbase.cues import Sentence, defining_cue
from curation.termbase.requests import Edit, TermEdit
from curation.text.passages import pack_vector
from curation.words.vectors import word_id
from models.words import WordVector

FIRST = {
    "a": "Work began. A check valve is a valve that passes flow one way. The Check-Valves were of the old kind.",
    "b": "The check valve (CV), also called the clack, stuck. Fittings such as check valves wear.",
    "c": "The diesel failed in the night. The emergency diesel generator was logged in the IN.",
}
SECOND = {
    "d": "A checkvalve leaked near the diesels. It was a check\nvalve. We check. Valve two held.",
    "e": "All is well.",
}


@pytest.fixture(scope="module")
def read_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("usage")
    workspace = Workspace.open(folder)
    for name, texts in (("first", FIRST), ("second", SECOND)):
        (folder / f"{name}.csv").write_text("id,text\n" + "".join(f'{id_},"{text}"\n' for id_, text in texts.items()))
        workspace.ingest([folder / f"{name}.csv"])
    workspace.close()
    return folder


@pytest.fixture
def read(read_folder, tmp_path):
    workspace = Workspace.open(shutil.copytree(read_folder, tmp_path / "read"))
    yield workspace
    workspace.close()


@pytest.fixture
def termbase(read):
    return read.termbase


def test_a_concordance_has_every_spelling_and_the_frequency_by_batch(termbase):
    found = termbase.concordance("CHECK VALVE")
    assert [(line.report_id, line.term) for line in found.lines.items] == [
        ("d", "check valve"),
        ("b", "check valve"),
        ("b", "check valves"),
        ("a", "check valve"),
        ("a", "Check-Valves"),
    ]
    assert [(one.batch, one.count, one.reports) for one in found.frequencies] == [("first", 4, 2), ("second", 1, 1)]
    assert found.frequencies[1].per_hundred == 50
    assert termbase.concordance("check valve", batch="first", offset=3).lines.items == found.lines.items[4:]
    assert [termbase.concordance(text).lines.total for text in ("were of the", "IN", "in", "turbine")] == [1, 1, 2, 0]


def test_the_check_finds_deprecated_terms_but_not_inside_good_ones(termbase, add):
    add("emergency diesel generator", TermEdit("diesel", status="deprecated"))
    [use] = termbase.check(batch="first").items
    assert (use.report_id, use.before, use.term, use.ambiguous) == ("c", "The ", "diesel", False)
    assert use.use_instead == "emergency diesel generator"
    add("fuel oil", "diesel")
    assert [(use.report_id, use.term, use.ambiguous) for use in termbase.check().items] == [("d", "diesels", True)]


@pytest.mark.parametrize(
    ("good", "bad", "found"),
    [
        ("check valve", "check-valve", ["Check-Valves"]),
        ("check-valve", "check valve", ["check valve", "check valve", "check valves"]),
        ("check valve", "Check Valve", []),
    ],
)
def test_the_check_finds_a_deprecated_spelling_of_a_good_term(termbase, add, good, bad, found):
    add(good, TermEdit(bad, status="deprecated"))
    uses = termbase.check(batch="first").items
    assert [(use.term, use.use_instead, use.ambiguous) for use in uses] == [(text, good, False) for text in found]


def offered(termbase, concept, kind, **more):
    return [one for one in termbase.suggestions(concept, **more) if one.kind == kind]


def test_the_reports_suggest_and_nothing_is_applied(termbase, add, entries):
    valve, fitting, clack = add("valve"), add("fitting"), add("clack")
    add("check valve")
    before = entries(termbase)
    likely = [one for one in termbase.suggestions("check valve") if one.score > 0.25]
    assert [(one.kind, one.text, one.concept) for one in likely if one.kind != "context"] == [
        ("synonym", "CV", None),
        ("synonym", "clack", clack),
        ("synonym", "checkvalve", None),
        ("broader", "valve", valve),
        ("broader", "fitting", fitting),
        ("definition", "A check valve is a valve that passes flow one way.", None),
    ]
    assert entries(termbase) == before


def test_the_queue_finishes_an_entry_and_each_answer_can_be_withdrawn(termbase, editor, add, entries):
    id_, rarer = add("check valve"), add("emergency diesel generator")
    before, given = entries(termbase), []
    assert termbase.next_to_enrich(staying=rarer).offset == 1
    while (queue := termbase.next_to_enrich(staying=id_)).entry.id == id_:
        one = queue.suggestions[0]
        editor.answer(id_, one.id, "refuse" if one.text == "clack" else "take", seen=queue.version)
        assert editor.answer(id_, one.id, "refuse" if one.text == "clack" else "take").change is None
        given.append(one.id)
    concept = termbase.concept(id_)
    assert {term.text for term in concept.entry.terms} == {"check valve", "CV", "checkvalve"}
    assert [one.name for one in concept.broader] == ["valve"]
    assert (concept.entry.definition.source, len(concept.entry.terms[0].contexts)) == ("Report a", 1)
    assert "Added the broader concept: valve" in str(termbase.history(concept=id_))
    for one in reversed(given):
        editor.answer(id_, one, "withdraw")
    assert entries(termbase) == before
    assert termbase.next_to_enrich().entry.id == id_


def test_an_answered_concept_queues_again_when_it_loses_what_it_was_given(read, termbase, editor, add):
    id_ = add("check valve")

    def finish():
        editor.answer(id_, offered(termbase, id_, "definition")[0].id, "take")
        while (queue := termbase.next_to_enrich()).entry:
            editor.answer(id_, min(queue.suggestions, key=lambda one: one.score).id, "refuse")
        assert termbase.next_to_enrich().total == 0

    finish()
    editor.undo()
    assert [one.kind for one in termbase.next_to_enrich().suggestions] == ["definition"]
    finish()
    read.keeping.remove_reports(["a"])
    assert termbase.concept(id_).entry.definition is None
    assert termbase.next_to_enrich().total == 1


@pytest.mark.parametrize("upkeep", ["removal", "erasure", "rebuild", "restore"])
def test_answers_outlast_upkeep_and_can_still_be_withdrawn(read, editor, add, upkeep):
    id_, keeping = add("check valve"), read.keeping
    (definition,) = offered(read.termbase, id_, "definition")
    clack = next(one for one in offered(read.termbase, id_, "synonym") if one.text == "clack")
    editor.answer(id_, definition.id, "take")
    editor.answer(id_, clack.id, "refuse")
    if upkeep == "removal":
        keeping.remove_reports(["a"])
    elif upkeep == "erasure":
        keeping.erase(["one way"])
    elif upkeep == "rebuild":
        keeping.rebuild()
    else:
        backup = keeping.back_up()
        editor.answer(id_, clack.id, "withdraw")
        keeping.restore(backup, replace=True)
    termbase = read.termbase
    shown = termbase.concept(id_), termbase.history(concept=id_), termbase.suggestions(id_, with_refused=True)
    assert ("one way" in str(shown)) == (upkeep in {"rebuild", "restore"})
    assert [one.text for one in shown[2] if one.refused] == ["clack"]
    for one in (clack, definition):
        editor.answer(id_, one.id, "withdraw")
    assert termbase.concept(id_).entry.definition is None
    assert "clack" in {one.text for one in termbase.suggestions(id_)}


def test_a_refusal_is_remembered_from_both_sides_and_teaches(termbase, editor, add):
    id_, other = add("check valve"), add("emergency diesel generator")
    head = offered(termbase, other, "broader")[0]
    for one in termbase.suggestions(id_):
        editor.answer(id_, one.id, "refuse")
    assert termbase.suggestions(id_) == []
    assert [one.score < head.score for one in offered(termbase, other, "broader") if one.id == head.id] == [True]
    joined = add("checkvalve")
    assert joined not in {one.concept for one in termbase.suggestions(id_)}
    assert [one.refused for one in offered(termbase, joined, "synonym", with_refused=True) if one.concept == id_] == [
        True
    ]


def test_an_answer_from_a_stale_page_replaces_nothing(termbase, editor, add):
    id_ = add("check valve")
    seen, one = termbase.concept(id_).version, offered(termbase, id_, "definition")[0]
    editor.edit(id_, Edit(definition="A fitting."))
    with pytest.raises(TermtideError, match="changed meanwhile"):
        editor.answer(id_, one.id, "take", seen=seen)
    with pytest.raises(InputError, match="has no suggestion 's0'"):
        editor.answer(id_, "s0", "take")


def test_what_the_termbase_lacks(termbase, editor, add):
    for terms in (["check valve"], ["checkvalve"], ["EDG", "emergency diesel generator"]):
        add(*terms)
    add("IN", definition='Not "definitions":[]')
    assert {gap.term for gap in termbase.gaps("no-definition").items} == {"check valve", "checkvalve", "EDG"}
    assert [gap.term for gap in termbase.gaps("no-long-form").items] == ["IN"]
    (gap,) = termbase.gaps("duplicates").items
    assert {gap.term, gap.other_term} == {"check valve", "checkvalve"}
    editor.answer(gap.id, gap.suggestion_id, "refuse")
    assert termbase.gaps("duplicates").total == 0
    editor.answer(gap.id, gap.suggestion_id, "take")
    assert termbase.concepts().total == 3


@pytest.mark.parametrize(
    ("text", "cue"),
    [
        ("The term *trip* refers to a shutdown.", "means"),
        ("The Core Spray [*CS*] system is a loop that cools the fuel.", "is a"),
        ("The safety function of the *damper* is to stop smoke.", "purpose"),
        ("The *damper*, which is a steel flap, stuck.", "aside"),
        ("This *charger* supplies the battery.", "does"),
        ("The loss of the *damper* is a major fault.", None),
        ("The *damper* was a week late.", None),
    ],
)
def test_defining_sentences(text, cue):
    assert defining_cue(Sentence(*text.split("*")), "en") == cue


def test_words_that_are_used_alike_are_suggested_as_synonyms(read, termbase, add):
    with read.database.write() as session:
        for text, vector in (("diesel", [1, 0]), ("generator", [0.8, 0.6]), ("night", [0, 1])):
            session.add(WordVector(id=word_id(text), text=text, count=9, vector=pack_vector(np.array(vector))))
    assert [one.text for one in offered(termbase, add("diesel"), "synonym") if "use it like" in one.reason] == [
        "generator"
    ]


def test_a_removed_reports_sentence_leaves_the_history_too(read, termbase, editor, add):
    id_ = add("check valve", definition="It passes flow one way.", definition_source="Report a")
    editor.edit(id_, Edit(definition="A fitting."))
    read.keeping.remove_reports(["a"])
    assert "one way" not in str(termbase.history(concept=id_))
    assert termbase.concept(id_).entry.definition.text == "A fitting."


def test_a_concept_has_the_topic_whose_reports_use_it(workspace, answer):
    topic = workspace.topics(limit=1)[0]
    answer(workspace, topic, "accept", text="Wear")
    for text in (*topic.keywords[:3], "the"):
        workspace.termbase.by("editor").add(Edit([TermEdit(text)]))
    named = {one.term: workspace.termbase.concept(one.id).topics for one in workspace.termbase.concepts().items}
    assert named.pop("the") == []
    assert {one.name for topics in named.values() for one in topics} == {"Wear"}
    assert b"Topic: Wear" in workspace.termbase.exported("tbx")
