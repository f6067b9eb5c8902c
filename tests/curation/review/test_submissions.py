import io

import pytest
from openpyxl import load_workbook

from curation import InputError, Kind
from curation.files.sources import Upload
from curation.review.decision_files import review_sheet


@pytest.fixture
def filled(workspace):
    """Fills in a workbook of the pump and the valve, a new one unless one is given."""

    def filled_(*decisions, workbook=None, name="terms.xlsx", by="a"):
        content = workbook.content if workbook else review_sheet([workspace.term("pump"), workspace.term("valve")])
        book = load_workbook(io.BytesIO(content))
        for row, decision in enumerate(decisions, 2):
            book.active[f"C{row}"] = decision
        book.properties.lastModifiedBy = by
        book.save(saved := io.BytesIO())
        return Upload(name, saved.getvalue())

    return filled_


@pytest.mark.parametrize(
    ("before", "row", "since", "status"),
    [
        ("", "accept", "first:reject", "rejected"),
        ("", "accept", "first:withdraw", "pending"),
        ("", "accept", "second:reopen", "pending"),
        ("", "accept", "second:reject first:reject!", "rejected"),
        ("first:accept", "accept", "first:reject", "rejected"),
        ("first:accept", "withdraw", "first:reject", "rejected"),
        ("", "reopen", "second:accept", "accepted"),
    ],
)
def test_a_workbook_submitted_again_reverses_nothing(workspace, answer, filled, before, row, since, status):
    def decide(steps):
        for step in steps.split():
            reviewer, verdict = step.rstrip("!").split(":")
            answer(workspace, "pump", verdict, reviewer, settles=step.endswith("!"))

    decide(before)
    workspace.decide(Kind.TERM, workbook := filled(row), "first")
    decide(since)
    again = workspace.decide(Kind.TERM, filled(row, "reject", workbook=workbook, name="terms (1).xlsx"), "first")
    assert (again.new, again.unchanged, again.repeated) == (1, 1, 1)
    assert [workspace.term(term).status for term in ("pump", "valve")] == [status, "rejected"]
    assert [(one.label, one.verdict, one.status) for one in again.passed_over] == [("pump", row, status)]


def test_a_changed_row_a_new_workbook_and_another_reviewers_copy_all_count(workspace, filled):
    first = filled("accept")
    changed, new = filled("reject", workbook=first), filled("accept")
    steps = [(first, "a"), (changed, "a"), (new, "a"), (changed, "a"), (filled("reject", workbook=first, by="b"), "b")]
    statuses = [workspace.decide(Kind.TERM, *step) and workspace.term("pump").status for step in steps]
    assert statuses == ["accepted", "rejected", "accepted", "accepted", "disputed"]


def test_a_workbook_that_someone_else_hands_in_again_counts_only_to_settle(workspace, answer, filled):
    workbook = filled("accept", "accept")
    workspace.decide(Kind.TERM, workbook, "ann")
    answer(workspace, "pump", "reject", "ann")
    again = workspace.decide(Kind.TERM, workbook, "bob")
    assert (again.new, again.repeated, workspace.term("pump").status) == (0, 2, "rejected")
    assert workspace.decide(Kind.TERM, filled(workbook=workbook, by="bob"), "bob").new == 2
    assert workspace.decide(Kind.TERM, workbook, "lead", True).new == 2
    assert workspace.term("pump").status == "accepted"


def test_a_renamed_table_reverses_nothing(empty, write):
    def decide(name, verdict, reviewer="ann"):
        empty.decide(Kind.TERM, write(name, f"term,decision\npump,{verdict}\n"), reviewer)
        return empty.term("pump").status

    decide("d.csv", "accept")
    assert (decide("e.csv", "reject"), decide("d (1).csv", "accept")) == ("rejected", "rejected")
    assert (decide("e.csv", "accept"), decide("e.csv", "reject")) == ("accepted", "rejected")
    assert decide("d.csv", "accept", "bob") == "disputed"


def test_a_table_can_be_submitted_again_to_settle_but_not_to_unsettle(workspace, answer, filled):
    answer(workspace, "pump", "reject", "second")
    workbook = filled("accept")
    statuses = [
        workspace.decide(Kind.TERM, workbook, "first", s) and workspace.term("pump").status
        for s in (False, True, False)
    ]
    assert statuses == ["disputed", "accepted", "accepted"]


def test_a_table_that_is_refused_counts_once_it_is_mended(workspace, write):
    with pytest.raises(InputError, match="row 3"):
        workspace.decide(Kind.TERM, write("mine.csv", "term,decision\npump,accept\nvalve,correct\n"))
    assert workspace.decide(Kind.TERM, write("mine.csv", "term,decision\npump,accept\n")).new == 1


def test_any_other_table_is_known_by_its_name(on_postgresql, answer, write):
    workspace, table = on_postgresql(), "term,decision\npump,accept\n"
    workspace.decide(Kind.TERM, write("mine.csv", table), "first")
    answer(workspace, "pump", "reject")
    assert workspace.decide(Kind.TERM, write("elsewhere/mine.csv", table), "first").repeated == 1
    assert workspace.term("pump").status == "rejected"
    workspace.decide(Kind.TERM, write("next.csv", table + "valve,reject\n"), "first")
    assert workspace.term("pump").status == "accepted"


def test_a_table_of_topics_submitted_again_takes_back_no_renaming_or_merge(workspace, write):
    one, other, third = (topic.id for topic in workspace.topics(limit=3))
    table = write(
        "topics.csv", f"id,decision,name,merge_into\n{one},accept,Seals,\n{other},accept,Doors,\n{third},,,{one}\n"
    )
    assert workspace.decide(Kind.TOPIC, table, "first").new == 3
    assert workspace.topic(third).merged_into == one
    workspace.steering.by("first").edit(one, "Worn seals")
    again = workspace.decide(Kind.TOPIC, table, "first")
    assert (again.new, [(row.candidate, row.text) for row in again.passed_over]) == (0, [(one, "Worn seals")])
    assert workspace.topic(one).name == "Worn seals"


@pytest.mark.parametrize("spellings", [["pump"] * 3, ["PUMP", "pump", "PUMP"], ["Pumps", "PUMP", "Pumps"]])
def test_a_script_may_change_its_mind_in_one_file(workspace, termtide, write, spellings):
    statuses = []
    for term, decision in zip(spellings, ["accept", "reject", "accept"], strict=True):
        termtide(workspace.folder, "terms", "decide", write("decisions.csv", f"term,decision\n{term},{decision}\n"))
        statuses.append(workspace.term("pump").status)
    assert statuses == ["accepted", "rejected", "accepted"]


def test_the_command_names_only_the_repeated_rows_that_no_longer_hold(workspace, termtide, answer, write):
    table = "term,decision,corrected\nvalve,reject,\npump,accept,\nseal,,mechanical seal\ndoor,withdraw,\n"
    command = workspace.folder, "terms", "decide", write("decisions.csv", table), "--reviewer", "first"
    termtide(*command)
    assert "Passed over" not in termtide(*command).messages
    answer(workspace, "pump", "reject")
    (named,) = (line for line in termtide(*command).messages.splitlines() if line.startswith("Passed over"))
    assert named.endswith("decisions.csv, row 3: accept for 'pump', which stays rejected.")
