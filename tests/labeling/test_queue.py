import sqlite3
from contextlib import closing

import pytest

from curation import Answer
from labeling import connection
from labeling.decisions import take_decisions
from labeling.installation import DATABASE
from labeling.offers import Offers
from labeling.projects import Queue, open_projects
from labeling.pulling import Pulled, pull
from labeling.queue import push
from labeling.screens.candidates import label_config
from labeling.tasks import PLACES, priorities
from models.vocabulary import Kind, Screen, Status, Verdict


def best(desk, count=6):
    return [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=count)]


def decide_elsewhere(desk, kind, verdict, *candidates, **more):
    desk.workspace.record(
        [Answer(kind=kind, verdict=verdict, candidate=c, reviewer="sheet", **more) for c in candidates]
    )


@pytest.mark.parametrize(
    ("current", "expected"),
    [
        ([None, None], [1, 2]),
        ([4, 9, None], [4, 9, 10]),
        ([4, None, 9], [4, 5, 9]),
        ([9, 4, 12], [9, 10, 12]),
        ([PLACES, 4], [1, 2]),
        ([], []),
    ],
)
def test_priorities_rise_and_change_little(current, expected):
    assert priorities([place and place / PLACES for place in current]) == [place / PLACES for place in expected]


def test_the_best_candidates_are_served_first_and_topped_up(desk):
    assert desk.queue() == best(desk)
    assert desk.queue(Kind.TOPIC) == [topic.id for topic in desk.workspace.topics(status=Status.PENDING)]
    for candidate in best(desk, 3):
        task = desk.served()
        assert task["data"]["candidate"] == candidate
        desk.answer(task, "accept")
    desk.sync()
    assert desk.queue() == best(desk)


def test_the_order_holds_for_second_reviewers_and_with_several_members(desk, colleague, server):
    desk.configure(reviewers_per_task=2, term_queue=8).sync()
    with closing(sqlite3.connect(server.folder / DATABASE)) as database, database:
        database.execute(
            "INSERT INTO projects_projectmember (user_id, project_id, enabled, created_at, updated_at) "
            "SELECT id, ?, 1, date_joined, date_joined FROM htx_user",
            [desk.projects[Kind.TERM]],
        )
    ranking = best(desk, 5)
    for reviewer in (desk, colleague):
        for candidate in ranking:
            task = reviewer.served()
            assert task["data"]["candidate"] == candidate
            reviewer.answer(task, "accept")


def test_a_field_that_someone_added_to_a_screen_stops_no_sync(desk):
    project = desk.projects[Kind.TERM]
    added = '<Choices name="urgent" toName="subject"><Choice value="yes"/></Choices><Style>'
    desk.sdk.projects.update(project, label_config=label_config(Screen.TERM).replace("<Style>", added))
    desk.answer(desk.waiting()[0], "accept", urgent=["yes"])
    desk.configure(reviewers_per_task=2).sync()
    assert (desk.verdicts(), desk.sdk.projects.get(project).maximum_annotations) == (["accept"], 2)


def test_a_poll_without_news_writes_nothing(desk):
    desk.answer(desk.waiting()[0], "accept")
    desk.sync()
    methods = []
    desk.studio.http.event_hooks["request"].append(lambda request: methods.append(request.method))
    desk.sync()
    assert set(methods) == {"GET"}


def test_retraining_reorders_the_queue_and_renews_its_suggestions(desk):
    before, ranking = desk.queue(), best(desk, 400)
    decide_elsewhere(desk, Kind.TERM, Verdict.REJECT, *ranking[6:26])
    decide_elsewhere(desk, Kind.TERM, Verdict.ACCEPT, *ranking[-20:])
    desk.workspace.retrain()
    desk.sync()

    assert best(desk) != before
    assert desk.queue()[:6] == best(desk)
    assert desk.served()["data"]["candidate"] == best(desk)[0]
    for task in desk.waiting():
        [term], [prediction] = desk.workspace.terms(ids=[task["data"]["candidate"]]), task["predictions"]
        verdict, suggestion, _, reasons = (field["value"] for field in prediction["result"])
        assert verdict["choices"] == ["accept" if term.score >= 0.5 else "reject"]
        assert f"{term.score:.2f}" in suggestion["text"][0]
        assert reasons["text"][0].splitlines() == desk.workspace.term(term.id).reasons


def test_an_open_task_outlasts_several_reorderings(desk, monkeypatch):
    task, ranked = desk.served(), Offers.best
    for fallen in (20, 40):
        monkeypatch.setattr(Offers, "best", lambda offers, limit, by=fallen: ranked(offers, limit + by)[by:])
        desk.sync()
        assert desk.queue() == best(desk, fallen + 6)[fallen:]
        assert desk.served()["data"]["candidate"] == desk.queue()[0]

    body = {"result": desk.result("accept"), "parent_prediction": task["predictions"][0]["id"]}
    desk.call("POST", f"/api/tasks/{task['id']}/annotations", body)
    desk.sync()
    assert desk.status(task) is Status.ACCEPTED


def test_the_queue_is_bounded_however_many_pages_it_has(new_desk, monkeypatch):
    monkeypatch.setattr(connection, "PAGE", 7)
    new_desk.configure(term_queue=40).sync()
    assert new_desk.queue() == best(new_desk, 40)
    new_desk.configure(term_queue=3).sync()
    assert new_desk.queue() == best(new_desk, 3)


def test_a_candidate_decided_elsewhere_leaves(desk):
    decide_elsewhere(desk, Kind.TERM, Verdict.REJECT, *desk.queue()[:2])
    desk.sync()
    assert desk.queue() == best(desk)


@pytest.mark.parametrize("kind", Kind)
def test_a_reopened_candidate_is_asked_again_first(desk, kind):
    task = desk.waiting(kind)[-1]
    candidate = desk.id_of(task)
    desk.answer(task, "reject")
    desk.sync()
    decide_elsewhere(desk, kind, Verdict.REOPEN, candidate)
    desk.sync()
    desk.sync()
    again = desk.served(kind)
    assert (desk.id_of(again), desk.verdicts()) == (candidate, ["reject", "reopen"])

    desk.answer(again, "reject")
    desk.sync()
    assert desk.verdicts() == ["reject", "reopen", "reject"]
    assert candidate not in desk.queue(kind)


def test_superseded_topics_leave(desk, sample):
    before = desk.queue(Kind.TOPIC)
    desk.workspace.ingest([sample[1]])
    desk.sync()
    assert Status.SUPERSEDED in {topic.status for topic in desk.workspace.topics(ids=before)}
    assert desk.queue(Kind.TOPIC) == [topic.id for topic in desk.workspace.topics(status=Status.PENDING)]


def test_a_task_answered_just_before_it_leaves_the_queue_counts(desk):
    answered, skipped, untouched = tasks = desk.waiting()[:3]
    decide_elsewhere(desk, Kind.TERM, Verdict.ACCEPT, *(task["data"]["candidate"] for task in tasks))
    project = open_projects(desk.workspace, desk.studio)[Queue(Screen.TERM)]
    pull(desk.workspace, desk.studio, project, take_decisions, Pulled())
    desk.answer(answered, "accept")
    desk.answer(skipped, "accept", skip=True)
    push(Offers(desk.workspace, Kind.TERM), desk.studio, project)
    assert desk.id_of(untouched) not in desk.queue()

    desk.sync()
    assert desk.verdicts()[3:] == ["accept", "skip"]


def test_a_skipped_candidate_rests_without_taking_up_room(desk):
    task = desk.served()
    desk.answer(task, "accept", skip=True)
    desk.sync()
    desk.sync()
    assert desk.verdicts() == ["skip"]
    assert desk.queue() == best(desk, 7)[1:]

    desk.configure(skip_days=0).sync()
    desk.sync()
    assert desk.verdicts() == ["skip"]
    assert desk.served()["data"]["candidate"] == task["data"]["candidate"]


def test_waiting_topics_can_be_merged_into_one_accepted_since(desk):
    first, second = desk.waiting(Kind.TOPIC)[:2]
    desk.answer(first, "accept", text="Seals & <glands>")
    desk.sync()
    target = first["data"]["candidate"]
    for task in desk.waiting(Kind.TOPIC):
        assert [(t["alias"], t["html"]) for t in task["data"]["targets"]] == [(target, "Seals &amp; &lt;glands&gt;")]

    desk.answer(second, "merge", target=[target])
    desk.sync()
    [merged] = desk.workspace.topics(ids=[desk.id_of(second)])
    assert merged.merged_into == desk.id_of(first)


def test_lost_predictions_and_doubled_tasks_are_mended(desk):
    desk.sdk.projects.import_tasks(desk.projects[Kind.TERM], request=[{"data": desk.waiting()[0]["data"]}])
    desk.call("DELETE", f"/api/projects/{desk.projects[Kind.TERM]}/model-versions/", {"model_version": "termtide"})
    desk.sync()
    desk.sync()
    assert desk.queue() == best(desk)
    assert desk.sdk.projects.get(desk.projects[Kind.TERM]).model_version == "termtide"


def test_a_waiting_term_shows_what_was_learnt_of_it_since(desk, write):
    task = desk.waiting()[0]
    desk.workspace.import_abbreviations(write("list.csv", f"abbreviation,meaning\nQZX,{task['data']['subject']}\n"))
    desk.sync()
    [renewed] = [one for one in desk.waiting() if one["id"] == task["id"]]
    assert "QZX" in renewed["data"]["facts"]
