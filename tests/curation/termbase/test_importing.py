import pytest

from curation import Status

OTHER = "id,term,status,definition\nedg,EDG,preferred,A backup engine.\nedg,genset,,\ngen,gender,,\n"


def test_importing_twice_changes_nothing(editor, termbase, plant, write):
    meanings = write("pm.csv", "term,synonyms\nPM,\nPM,project manager\nPM,planned maintenance\nPM,project manager\n")
    for file, concepts in ((plant, 2), (meanings, 3), (write("other.csv", OTHER), 1)):
        assert editor.import_file(file).added == concepts
        again = editor.import_file(file)
        assert (again.added, again.updated, again.change) == (0, 0, None)
    assert termbase.history().total == 3


@pytest.mark.parametrize(
    ("prefer_file", "label", "definition"),
    [(False, "emergency diesel generator", "An engine that"), (True, "EDG", "A backup engine")],
)
def test_a_preview_lists_the_conflicts_that_the_import_meets(
    editor, termbase, entries, plant, write, prefer_file, label, definition
):
    editor.import_file(plant)
    before, file = entries(termbase), write("other.csv", OTHER)
    preview = editor.import_file(file, preview=True, prefer_file=prefer_file)
    assert entries(termbase) == before
    assert {(one.place[-5:], one.field) for one in preview.conflicts} >= {
        ("row 2", "status of 'EDG'"),
        ("row 2", "definition (en)"),
        ("row 4", "id"),
    }
    assert editor.import_file(file, prefer_file=prefer_file).conflicts == preview.conflicts
    entry = termbase.concept("genset").entry
    assert (entry.id, entry.label) == ("edg", label)
    assert [one.text.startswith(definition) for one in entry.definitions] == [True]
    assert termbase.concept("gender").entry.id.startswith("gen-")
    editor.undo()
    assert entries(termbase) == before


def test_a_row_without_an_id_joins_the_concept_with_its_term_unless_it_means_another_thing(
    editor, termbase, add, write
):
    pump, bus = add("pump"), add("bus", definition="A conductor.")
    imported = editor.import_file(write("g.csv", "term,definition\nPump,It moves water.\nbus,A vehicle.\n"))
    assert (imported.added, imported.updated) == (1, 1)
    assert termbase.concept(pump).entry.definition.text == "It moves water."
    assert [(one.field, one.termbase) for one in imported.conflicts] == [("term 'bus'", f"in {bus}")]


def test_an_imported_concept_takes_over_the_one_that_a_verdict_made(empty, editor, termbase, answer, plant):
    answer(empty, "standby diesel", "accept")
    [made] = termbase.concepts().items
    imported = editor.import_file(plant)
    assert (imported.conflicts, termbase.concepts().total, termbase.concept(made.id).entry.id) == ([], 2, "edg")
    answer(empty, "generator", "accept")
    editor.undo()
    assert [one.term for one in termbase.concepts().items] == ["generator", "standby diesel"]
    answer(empty, "standby diesel", "withdraw")
    assert [one.term for one in termbase.concepts().items] == ["generator"]


def test_imported_terms_are_not_asked_and_are_no_verdicts(workspace, write, answer):
    editor = workspace.termbase.by("editor")
    editor.import_file(write("g.csv", "status,en,de\ndeprecated,FIRE DOORS,pump\n"))
    pending = {term.term.lower() for term in workspace.terms(status=Status.PENDING)}
    assert ("fire door" in pending, "pump" in pending, workspace.decisions()) == (False, True, [])
    answer(workspace, "fire door", "reject")
    assert workspace.termbase.concept("fire door").usage[0].verdict is Status.REJECTED
    answer(workspace, "fire door", "withdraw")
    assert workspace.term("fire door").status is Status.ACCEPTED
    editor.undo()
    assert workspace.term("fire door").status is Status.PENDING


def test_it_works_alike_on_postgresql(on_postgresql, termbase, plant, write, answer, empty, entries):
    exported = []
    for workspace in (on_postgresql(), empty):
        editor = workspace.termbase.by("editor")
        answer(workspace, "generator", "accept")
        editor.import_file(plant)
        editor.merge(["gen", "edg"])
        editor.undo()
        assert [one.id for one in workspace.termbase.concepts(search="notstrom", deprecated=True).items] == ["edg"]
        assert workspace.termbase.check().total == 0
        exported.append((workspace.termbase.exported("tbx"), entries(workspace.termbase)))
    assert exported[0] == exported[1]


def test_a_rebuild_keeps_the_termbase_and_its_terms_unasked(workspace, write, answer, entries):
    workspace.termbase.by("editor").import_file(write("g.csv", "term\nfire door\n"))
    answer(workspace, "EDG", "accept")
    before = entries(workspace.termbase)
    workspace.keeping.rebuild()
    assert (entries(workspace.termbase), workspace.term("fire door").status) == (before, Status.ACCEPTED)
