import time
from datetime import timedelta

import pytest
from sqlmodel import delete

from curation import Answer
from curation.learning import log
from labeling import connection
from models.columns import now
from models.label_studio import ReviewProject, ReviewTask
from models.vocabulary import Kind, Screen, Status, Verdict
from tests.contents import standing_answers


def test_each_decision_is_recorded_once_with_its_reviewer(desk, server):
    accepted, rejected, corrected = desk.waiting()[:3]
    desk.answer(accepted, "accept")
    desk.answer(rejected, "reject")
    desk.answer(corrected, "reject", text=" anode  bed ")
    for _ in range(3):
        desk.sync()

    assert desk.verdicts() == ["accept", "reject", "accept", "correct"]  # A correction also accepts its new form.
    assert {(d.reviewer, d.via) for d in desk.workspace.decisions()} == {(server.credentials.email, "label-studio")}
    assert (desk.status(accepted), desk.status(rejected)) == (Status.ACCEPTED, Status.REJECTED)
    assert "anode bed" in [term.term for term in desk.workspace.terms(status=Status.ACCEPTED)]


def test_forgetting_what_was_seen_doubles_nothing(desk):
    desk.answer(desk.waiting()[0], "accept")
    desk.sync()
    projects, tasks = desk.projects, [task["id"] for task in desk.tasks()]
    with desk.workspace.database.write() as session:
        session.exec(delete(ReviewTask))
        session.exec(delete(ReviewProject))
    desk.sync()

    assert desk.verdicts() == ["accept"]
    assert (desk.projects, [task["id"] for task in desk.tasks()]) == (projects, tasks)


def test_an_edit_changes_the_decision_and_a_deletion_withdraws_it(desk):
    task = desk.waiting()[0]
    annotation = desk.answer(task, "accept")
    desk.sync()
    desk.edit(annotation, "reject")
    desk.sync()
    assert desk.status(task) is Status.REJECTED

    desk.sdk.annotations.delete(annotation["id"])
    desk.sync()
    desk.sync()
    assert desk.verdicts() == ["accept", "reject", "withdraw"]
    assert desk.status(task) is Status.PENDING
    assert desk.queue().count(task["data"]["candidate"]) == 1


def test_deleting_a_correction_withdraws_the_corrected_form_too(desk):
    annotation = desk.answer(desk.waiting()[0], "accept", text="anode bed")
    desk.sync()
    desk.sdk.annotations.delete(annotation["id"])
    desk.sync()
    assert desk.verdicts() == ["accept", "correct", "withdraw", "withdraw"]


def test_a_reviewer_withdraws_an_annotation_from_elsewhere(desk, server):
    task = desk.waiting()[0]
    candidate = task["data"]["candidate"]
    desk.answer(task, "accept", text="anode bed")
    desk.sync()
    for reviewer, new in (("another", 0), (server.credentials.email, 1), (server.credentials.email, 0)):
        withdrawal = Answer(kind=Kind.TERM, candidate=candidate, verdict=Verdict.WITHDRAW, reviewer=reviewer)
        assert desk.workspace.record([withdrawal]).new == new
    with desk.workspace.database.write() as session:
        session.exec(delete(ReviewTask))
    desk.sync()
    desk.sync()
    assert desk.verdicts() == ["accept", "correct", "withdraw", "withdraw"]
    assert desk.queue().count(candidate) == 1


def test_deleting_and_answering_again_between_two_polls(desk):
    task = desk.waiting()[0]
    annotation = desk.answer(task, "accept")
    desk.sync()
    desk.sdk.annotations.delete(annotation["id"])
    desk.answer(task, "reject")
    desk.sync()

    assert [decision.verdict for decision in standing_answers(desk.workspace)] == ["reject"]
    assert desk.status(task) is Status.REJECTED


def test_a_second_reviewer_gets_the_task_and_can_dispute_it(desk, colleague):
    desk.configure(reviewers_per_task=2).sync()
    task = desk.waiting()[3]
    colleague.answer(task, "accept")
    desk.sync()
    assert desk.served()["id"] == task["id"]

    desk.answer(task, "reject")
    desk.sync()
    assert desk.status(task) is Status.DISPUTED
    assert colleague.email in {decision.reviewer for decision in desk.workspace.decisions()}
    assert "disagree" in desk.notes[0]


def test_an_edit_is_logged_under_its_editor(desk, colleague, server):
    desk.configure(quick_queue=1).sync()
    [sheet], first = desk.waiting(Screen.QUICK), server.credentials.email
    single, several = desk.answer(desk.waiting()[0], "accept"), desk.answer(sheet, "", marks=[])
    desk.sync()
    colleague.edit(single, "reject")
    row = sheet["data"]["candidates"][3]
    colleague.sdk.annotations.update(several["id"], result=several["result"] + desk.result("", marks=[row]))
    desk.sync()

    said = [(decision.reviewer, decision.verdict) for decision in desk.workspace.decisions()]
    assert said == [
        (first, "accept"),
        *[(first, "reject")] * 20,
        (colleague.email, "reject"),
        (colleague.email, "accept"),
    ]
    assert desk.notes == []


@pytest.mark.parametrize("ahead", [0, 3600, -3600])
def test_the_later_answer_counts_however_the_clocks_differ(desk, server, answer, monkeypatch, ahead):
    for module in (connection, log):
        monkeypatch.setattr(module, "now", lambda: now() - timedelta(seconds=ahead))
    page_last, studio_last = desk.waiting()[:2]
    desk.answer(page_last, "accept")
    # The server tells its time in whole seconds.
    time.sleep(2 * bool(ahead))
    for task in (page_last, studio_last):
        answer(desk.workspace, desk.workspace.term(desk.id_of(task)), "reject", server.credentials.email)
    time.sleep(2 * bool(ahead))
    desk.answer(studio_last, "accept")
    desk.sync()
    assert (desk.status(page_last), desk.status(studio_last)) == (Status.REJECTED, Status.ACCEPTED)


def test_predictions_turned_into_annotations_are_not_decisions(desk):
    queue = desk.queue()
    desk.act("predictions_to_annotations")
    assert desk.queue() == []
    desk.sync()

    assert desk.verdicts() == []
    assert desk.queue() == queue


@pytest.mark.parametrize(
    ("kind", "verdict", "fields"),
    [
        (Kind.TERM, "perhaps", {}),
        (Kind.TERM, "accept", {"text": "half an emoji \ud83d"}),
        (Kind.TOPIC, "accept", {"more_keywords": "a whole report " * 100}),
        (Kind.TOPIC, "merge", {}),
        (Kind.TOPIC, "merge", {"target": ["no such topic"]}),
    ],
)
def test_an_unusable_annotation_is_reported_and_holds_nothing_up(desk, kind, verdict, fields):
    odd, sound = desk.waiting(kind)[:2]
    desk.answer(odd, verdict, **fields)
    desk.answer(sound, "reject")
    desk.sync()
    desk.sync()

    assert desk.verdicts() == ["reject"]
    assert "was not recorded" in desk.notes[0]
    assert odd["id"] in [task["id"] for task in desk.tasks(kind)]
    assert desk.id_of(odd) in desk.queue(kind)


def test_an_answer_from_a_tab_that_showed_another_candidate_is_refused(desk):
    shown, now_under_that_id = desk.waiting()[:2]
    desk.answer(shown | {"id": now_under_that_id["id"]}, "reject")
    desk.sync()

    assert desk.verdicts() == []
    assert "another candidate" in desk.notes[0]


def test_a_topic_is_named_and_its_seeds_edited(desk):
    edited, emptied = desk.waiting(Kind.TOPIC)[:2]
    kept = edited["data"]["keywords"][0]["alias"]
    desk.answer(edited, "accept", text="Wear", keywords=[kept], more_keywords=f"galling, , fretting wear; {kept}")
    desk.answer(emptied, "accept")
    desk.sync()

    decisions = {decision.candidate: decision for decision in desk.workspace.decisions()}
    assert decisions[desk.id_of(edited)].keywords == [kept, "galling", "fretting wear"]
    assert decisions[desk.id_of(emptied)].keywords == []
    assert "Wear" in [topic.name for topic in desk.workspace.topics(status=Status.ACCEPTED)]
