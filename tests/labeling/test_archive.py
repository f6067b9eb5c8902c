"""What has left a queue still takes its answer."""

from datetime import timedelta

from curation import Kind, Status
from labeling import archive, pulling
from labeling.offers import Offers
from models.vocabulary import Screen


def test_screens_that_are_open_during_an_ingest_and_a_decision_take_their_answers(
    new_desk, new_reviewer, server, sample, answer
):
    desk, workspace = new_desk.configure(quick_queue=1), new_desk.workspace
    desk.sync()
    reviewer = new_reviewer()
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[Screen.QUICK]}/data")
    rows, topics = reviewer.task["data"]["candidates"], desk.waiting(Kind.TOPIC)
    answer(workspace, workspace.term(rows[0]), "reject", server.credentials.email)
    workspace.ingest([sample[1]])
    desk.sync()
    assert reviewer.task["id"] not in [task["id"] for task in desk.waiting(Screen.QUICK)]
    submitted, skipped, *_ = (task for task in topics if desk.id_of(task) not in desk.queue(Kind.TOPIC))

    reviewer.finish()
    desk.answer(submitted, "accept", text="Still wanted")
    desk.answer(skipped, "accept", skip=True)
    desk.sync()
    said = [decision.candidate for decision in workspace.decisions()[1:]]
    # The first row was left as suggested, so what the reviewer decided of it meanwhile stands.
    assert workspace.term(rows[0]).status is Status.REJECTED
    assert (said, desk.notes) == ([*rows[1:], desk.id_of(submitted), desk.id_of(skipped)], [])
    assert [topic.name for topic in workspace.topics(status=Status.ACCEPTED)] == ["Still wanted"]
    assert desk.sdk.tasks.get(skipped["id"]).is_labeled


def test_an_archived_task_returns_with_its_candidate_and_expires_unless_it_has_a_draft(desk, monkeypatch):
    tasks, ranked = desk.waiting(), Offers.best
    with monkeypatch.context() as patch:
        patch.setattr(Offers, "best", lambda offers, limit: ranked(offers, limit + 6)[6:])
        desk.sync()
    fallen = desk.waiting()
    desk.sync()
    assert [task["id"] for task in desk.waiting()] == [task["id"] for task in tasks]

    desk.call("POST", f"/api/tasks/{fallen[0]['id']}/drafts", {"result": desk.result("accept")})
    monkeypatch.setattr(archive, "KEPT", timedelta(0))
    desk.sync()
    assert {task["id"] for task in desk.tasks()} == {task["id"] for task in [*tasks, fallen[0]]}

    # Deleted in Label Studio while it was archived, and so unnoticed.
    monkeypatch.undo()
    monkeypatch.setattr(pulling, "OVERLAP", timedelta(0))
    desk.sync()
    desk.sdk.tasks.delete(fallen[0]["id"])
    desk.configure(term_queue=7).sync()
    assert desk.queue() == [desk.id_of(task) for task in [*tasks, fallen[0]]]
