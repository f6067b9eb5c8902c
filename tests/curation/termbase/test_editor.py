import pytest

from curation import InputError, TermtideError
from curation.termbase.requests import Edit, TermEdit
from curation.termbase.synonyms import synonym_groups, synonyms_of


def statuses(termbase, concept):
    return {term.text: term.status for term in termbase.concept(concept).entry.terms}


def test_an_edit_is_told_in_the_history_and_can_be_undone_and_redone(termbase, editor, add):
    id_ = add("breaker", "CB")
    termbase.by("second").edit("breakers", Edit([TermEdit("CB", status="preferred")], definition="It trips."))
    assert statuses(termbase, id_) == {"breaker": "admitted", "CB": "preferred"}
    change = termbase.history(concept=id_).items[0]
    assert (change.author, change.differences) == (
        "second",
        [
            "Status of “breaker”: preferred → admitted",
            "Status of “CB”: admitted → preferred",
            "Added the definition: It trips.",
        ],
    )
    assert editor.edit(id_, Edit(definition="It trips.")).change is None
    undoing = editor.undo(change.id)
    assert termbase.concept(id_).entry.definitions == []
    editor.undo(undoing.id)
    assert termbase.concept(id_).entry.label == "CB"
    assert [one.undone_by for one in termbase.history().items] == [None, 4, None, None]


def test_later_work_is_never_lost_to_an_undo_or_a_stale_form(termbase, editor, add):
    id_ = add("breaker")
    first = editor.edit(id_, Edit(subject_field="Power")).change
    second = editor.edit(id_, Edit(notes=["Check yearly"])).change
    with pytest.raises(TermtideError, match=f"Change {second} has changed"):
        editor.undo(first)
    with pytest.raises(TermtideError, match="changed meanwhile"):
        editor.edit(id_, Edit(notes=[], version=first))
    for _ in range(3):
        editor.undo()
    assert termbase.concepts().total == 0


def test_a_merged_id_leads_to_the_concept_that_has_everything(termbase, editor, add, entries):
    kept = add("breaker", "cutout", definition="It trips.")
    gone = add("circuit breaker", TermEdit("cutout", status="deprecated"), definition="A switch.")
    narrower, before = add("air breaker", broader=[gone]), entries(termbase)
    editor.merge([kept, gone])
    merged = termbase.concept(gone)
    assert (merged.entry.id, len(merged.entry.definitions), [one.id for one in merged.narrower]) == (
        kept,
        2,
        [narrower],
    )
    assert statuses(termbase, kept) == {"breaker": "preferred", "cutout": "deprecated", "circuit breaker": "admitted"}
    assert f'target="{kept}"' in termbase.exported("tbx").decode()
    editor.undo()
    assert entries(termbase) == before


def test_a_concept_that_prefers_no_term_keeps_its_name_in_a_merge(termbase, editor, add, write):
    editor.import_file(write("glossary.csv", "term\ncircuit breaker\n"))
    editor.merge(["circuit breaker", add("cutout")])
    assert termbase.concept("cutout").entry.label == "circuit breaker"


def test_a_split_gives_a_term_two_meanings(empty, termbase, editor, add):
    old = add("project manager", "planned maintenance", "PM")
    new = editor.split(old, ["planned maintenance"], ["PM"]).concept
    assert statuses(termbase, old) == {"project manager": "preferred", "PM": "admitted"}
    assert statuses(termbase, new) == {"planned maintenance": "preferred", "PM": "admitted"}
    with pytest.raises(InputError, match=f"several concepts.*{old}.*{new}"):
        termbase.concept("PM")
    with empty.database.read() as session:
        assert synonym_groups(session) == [("en", ["PM", "project manager"]), ("en", ["PM", "planned maintenance"])]
        assert synonyms_of(session, ["pm", "pump"]) == {"pm": ["planned maintenance", "project manager"]}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda editor: editor.edit("machine", Edit(broader=["feed pump"])), "broader than itself"),
        (lambda editor: editor.merge(["machine", "feed pump"]), "broader than itself"),
        (lambda editor: editor.merge(["pump", "pumps"]), "two different concepts"),
        (lambda editor: editor.split("pump", ["pump"]), "leaves a term in each"),
        (lambda editor: editor.edit("pump", Edit([TermEdit("pump", remove=True)])), "needs a term"),
        (lambda editor: editor.edit("pump", Edit([TermEdit("pmp", remove=True)])), "has no term 'pmp'"),
        (lambda editor: editor.edit("valve", Edit()), "No concept has the id or the term 'valve'"),
        (lambda editor: editor.undo(99), "no change 99"),
    ],
)
def test_what_makes_no_sense_is_refused(termbase, editor, add, change, message):
    add("feed pump", broader=[add("pump", broader=[add("machine")])])
    with pytest.raises(InputError, match=message):
        change(editor)
    assert termbase.history().total == 3
