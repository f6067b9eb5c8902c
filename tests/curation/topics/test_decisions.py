from io import BytesIO

import pytest
from openpyxl import load_workbook

from curation import InputError, Kind, Status


def state(workspace, topic):
    (found,) = workspace.topics(ids=[topic.id])
    return found.status, found.merged_into or found.name


def test_accepting_under_an_accepted_name_merges(workspace, write):
    first, second, *_ = workspace.topics()
    file = write("topics.csv", f"id,decision,name\n{first.id},accept,Pumps\n{second.id},accept, pumps \n")
    assert workspace.decide(Kind.TOPIC, file).new == 2
    assert workspace.decide(Kind.TOPIC, file).new == 0
    (accepted,) = workspace.topics(status=Status.ACCEPTED)
    assert (accepted.id, accepted.name) == (first.id, "Pumps")
    assert set(accepted.report_ids) == {*first.report_ids, *second.report_ids}
    assert state(workspace, second) == ("merged", first.id)


def test_swapping_two_names_in_one_table_merges_nothing(workspace, write, answer):
    first, second, third, *_ = workspace.topics()
    answer(workspace, first, "accept", text="Pumps")
    answer(workspace, second, "accept", text="Valves")
    rows = f"{third.id},accept,Pumps\n{first.id},accept,Valves\n{second.id},accept,Pumps\n"
    workspace.decide(Kind.TOPIC, write("swap.csv", "id,decision,name\n" + rows), "first")
    states = [state(workspace, topic) for topic in (first, second, third)]
    assert states == [("accepted", "Valves"), ("accepted", "Pumps"), ("merged", second.id)]


def test_a_merge_by_name_holds_when_the_topic_is_renamed(workspace, answer):
    first, second, *_ = workspace.topics()
    for topic, name in ((first, "Pumps"), (second, "Pumps"), (first, "Rotating plant"), (second, "Pumps")):
        answer(workspace, topic, "accept", text=name)
    assert (state(workspace, first), state(workspace, second)) == (("accepted", "Rotating plant"), ("merged", first.id))


def test_merges_follow_their_target(workspace, answer):
    first, second, third, *_ = workspace.topics()
    answer(workspace, first, "accept", text="One")
    answer(workspace, second, "accept", text="Two")
    answer(workspace, third, "merge", merge_into=second.id)
    answer(workspace, second, "merge", merge_into=first.id)
    assert state(workspace, third) == ("merged", first.id)
    answer(workspace, first, "reject")
    assert state(workspace, third)[0] == "disputed"
    answer(workspace, first, "accept", text="One")
    assert state(workspace, third) == ("merged", first.id)


def test_a_name_outlives_the_first_topic_that_had_it(workspace, answer):
    first, second, third, *_ = workspace.topics()
    for topic in (first, second, third):
        answer(workspace, topic, "accept", text="Pumps")
    answer(workspace, first, "withdraw")
    assert state(workspace, first)[0] == "pending"
    assert sorted(state(workspace, topic)[0] for topic in (second, third)) == ["accepted", "merged"]
    assert [topic.name for topic in workspace.topics(status=Status.ACCEPTED)] == ["Pumps"]


def test_experts_who_disagree_make_a_dispute(workspace, answer):
    topic = workspace.topics()[0]
    answer(workspace, topic, "accept", "first")
    assert answer(workspace, topic, "reject", "second").disputed == [topic.id]
    assert all(report.topic is None for report in workspace.reports())


def test_an_experts_keywords_are_the_topics(workspace, answer):
    topic = workspace.topics()[0]
    answer(workspace, topic, "accept", keywords=[topic.keywords[1], " stuffing  box ", ""])
    assert workspace.topics(ids=[topic.id])[0].keywords == [topic.keywords[1], "stuffing box"]


def test_renaming_a_topic_keeps_the_experts_keywords(workspace, answer):
    topic = workspace.topics()[0]
    answer(workspace, topic, "accept", text="Pumps", keywords=["stuffing box"], source="elsewhere")
    assert [answer(workspace, topic, "accept", text="Seals").new for _ in range(2)] == [1, 0]
    (renamed,) = workspace.topics(ids=[topic.id])
    assert (renamed.name, renamed.keywords) == ("Seals", ["stuffing box"])


def test_an_unnamed_topic_keeps_the_name_that_it_was_accepted_under(workspace, answer):
    topic = workspace.topics()[0]
    answer(workspace, topic, "accept")
    answer(workspace, topic.keywords[0], "reject")
    assert state(workspace, topic) == ("accepted", topic.name)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("topic-99,accept,", "no topic has the id 'topic-99'"),
        ("topic-2,merge,", "say which topic topic-2 is merged into"),
        ("topic-2,merge,topic-2", "topic-2 cannot be merged into itself"),
        ("topic-1,reject,", "reject for .* but accept at"),
        ("topic-1,accept,,Pumps", "accept as 'Pumps' for .* but accept at"),
        ("topic-2,accept,topic-1", "'merge_into' is filled in, so the decision must be merge"),
    ],
)
def test_a_bad_row_stores_nothing(workspace, write, row, message):
    with pytest.raises(InputError, match=f"row 3: {message}"):
        workspace.decide(Kind.TOPIC, write("bad.csv", f"id,decision,merge_into,name\ntopic-1,accept,\n{row}\n"))
    assert workspace.decisions() == workspace.topics(status=Status.ACCEPTED) == []


def wording(workspace, id_):
    topic = workspace.topic(id_)
    return topic.status, topic.name, topic.keywords, topic.excluding


@pytest.mark.parametrize(("verdict", "status"), [("reject", "rejected"), ("reopen", "pending")])
def test_a_topics_name_and_seeds_outlast_its_acceptance_and_its_ending_is_undone(workspace, answer, verdict, status):
    steering, found = workspace.steering.by("first"), workspace.topics()[0]
    made = workspace.topic(steering.create("Power", ["diesel"], excluding=["drill"]).topics[0])
    answer(workspace, found, "accept", text="Pumps", keywords=["gland"], excluding=["sump"])
    for topic in (made, found):
        accepted = wording(workspace, topic.id)
        answer(workspace, topic, verdict, settles=True)
        assert wording(workspace, topic.id) == (status, *accepted[1:])
        assert steering.undo().summary.endswith(f"ed “{accepted[1]}”.")
        assert wording(workspace, topic.id) == accepted
        answer(workspace, topic, verdict, "second", settles=True)
        workspace.retrain()
        answer(workspace, topic, "accept", "third", settles=True)
        assert wording(workspace, topic.id) == accepted


def test_a_merged_topic_keeps_its_name_and_hands_on_its_typed_seeds(workspace, answer):
    steering, found = workspace.steering, workspace.topics()[0]
    (power,), (smoke,) = steering.create("Power", ["diesel"]).topics, steering.create("Smoke").topics
    answer(workspace, found, "accept", text="power", keywords=[found.keywords[0], "okapi"])
    steering.merge([power, smoke])
    assert wording(workspace, smoke)[:3] == ("merged", "Smoke", ["Smoke"])
    assert workspace.topic(power).keywords == ["Power", "diesel", "okapi", "Smoke"]
    steering.edit(power, seeds=["diesel"])
    assert workspace.topic(power).keywords == ["diesel"]
    steering.undo()
    steering.undo()
    assert workspace.topic(power).keywords == ["Power", "diesel", "okapi"]


def test_a_report_that_is_left_out_returns_when_the_answer_changes(workspace, answer):
    topic = workspace.topics()[0]
    *kept, second, first = topic.report_ids

    def members():
        return set(workspace.topic(topic.id).report_ids)

    assert [answer(workspace, topic, "accept", leave_out=[first]).new for _ in range(2)] == [1, 0]
    assert members() == {*kept, second}
    assert answer(workspace, topic, "accept", leave_out=[second]).new == 1
    assert members() == {*kept, first}
    answer(workspace, topic, "withdraw")
    with pytest.raises(InputError, match="No report has the id 'MR-999'"):
        answer(workspace, topic, "accept", leave_out=["MR-999"])
    answer(workspace, topic, "accept")
    assert members() == set(topic.report_ids)


def test_topics_are_reviewed_in_a_workbook(workspace, termtide, tmp_path):
    listed = termtide(workspace.folder, "topics", "list", "--status", "pending", "--format", "xlsx")
    workbook, (first, second, third, *_) = load_workbook(BytesIO(listed.output)), workspace.topics(status="pending")
    header, *rows = workbook.active.iter_rows()
    cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    assert "accept,reject,merge" in workbook.active.data_validations.dataValidation[0].formula1
    assert cells[0]["example 1"].value.startswith(f"{first.report_ids[0]}: ")
    filled = {"decision": "accept", "name": "Wear", "excluding": "drill", "leave_out": "; ".join(first.report_ids[:2])}
    for row, values in zip(cells, [filled, {"merge_into": "wear"}, {"decision": "reject"}], strict=False):
        for column, value in values.items():
            row[column].value = value
    workbook.save(file := tmp_path / "filled.xlsx")
    assert [workspace.decide(Kind.TOPIC, file).new for _ in range(2)] == [3, 0]
    assert wording(workspace, first.id) == ("accepted", "Wear", first.keywords, ["drill"])
    assert set(workspace.topic(first.id).report_ids) == {*first.report_ids[2:], *second.report_ids}
    assert workspace.topic(third.id).status == "rejected"
