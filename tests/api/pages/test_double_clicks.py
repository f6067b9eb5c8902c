import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from api.http import resubmissions
from curation import Kind
from curation.termbase.requests import Edit, TermEdit


@pytest.fixture
def signed_in(service):
    def signed_in_(email="admin@example.org"):
        client = service.bearer()
        client.headers["Origin"] = service.url
        assert client.post("/sign-in", data={"token": service.token("admin", email)}).status_code == 303
        return client

    return signed_in_


def test_a_form_that_is_sent_again_is_carried_out_once_and_answered_alike(service, signed_in):
    client, termbase = signed_in(), service.workspace.termbase
    pump = termbase.by("editor").add(Edit([TermEdit("pump"), TermEdit("PM")])).concept
    forms = {
        "/termbase/split": {"data": {"concept": pump, "shared": "PM"}},
        "/termbase/remove": {"data": {"concept": pump}},
        "/topics/new": {"data": {"name": "Doors"}},
        "/batches": {"files": {"files": ("door.txt", b"The door was stuck.")}},
    }
    for path, form in forms.items():
        with ThreadPoolExecutor(2) as pool:
            at_once = [pool.submit(client.post, path, **form) for _ in range(2)]
        answers = [*(one.result() for one in at_once), client.post(path, **form)]
        assert len({(answer.status_code, answer.headers["Location"]) for answer in answers}) == 1
    assert [change.action for change in termbase.history().items] == ["remove", "split", "add"]
    assert len(service.workspace.steering.changes()) == 1
    assert [job.kind for job in service.jobs.list()].count("ingest") == 1


def test_a_form_counts_again_from_someone_else_after_another_form_or_later(service, signed_in, monkeypatch):
    def upload(client, text=b"The door was stuck."):
        assert client.post("/batches", files={"files": ("door.txt", text)}).status_code == 303
        return len(service.jobs.list())

    first, second = signed_in(), signed_in("second@example.org")
    assert [upload(first), upload(second), upload(first), upload(first, b"Other"), upload(first)] == [1, 2, 2, 3, 4]
    monkeypatch.setattr(resubmissions, "_REPEAT_SECONDS", 0)
    assert [upload(second, b"Other"), upload(second, b"Other")] == [5, 6]


def test_a_form_that_was_refused_is_tried_again(service, signed_in):
    client = signed_in()
    assert client.post("/termbase/remove", data={"concept": "pump"}).status_code == 422
    service.workspace.termbase.by("editor").add(Edit([TermEdit("pump")]))
    assert client.post("/termbase/remove", data={"concept": "pump"}).status_code == 303


def test_a_program_that_repeats_itself_makes_no_second_concept_or_rollback(service, answer):
    admin, workspace = service.client("admin"), service.workspace
    added = [admin.post("/api/concepts", json={"terms": [{"text": "pig"}]}).json() for _ in range(2)]
    assert added[1] == {"concept": added[0]["concept"], "change": None}
    admin.post("/api/concepts", json={"terms": [{"text": "pig"}], "definition": "It cleans pipes."})
    assert workspace.termbase.concepts().total == 2

    first = workspace.models.serving(Kind.TERM).id
    answer(workspace, "fire door", "accept")
    workspace.retrain()
    versions = {admin.post(f"/api/models/{first}/roll-back").json()["id"] for _ in range(2)}
    assert [one.id for one in workspace.models.versions() if one.restores] == list(versions)
    assert len(versions) == 1


def test_in_a_browser_a_double_click_adds_once_and_sweeping_changes_ask_first(service, browser, write):
    termbase = service.workspace.termbase
    termbase.by("editor").import_file(write("glossary.csv", "id,term\na,pump\nb,valve\nc,seal\n"))
    page = browser.new_page(base_url=service.url)
    service.sign_in(page, "/termbase/concepts/a", "admin")
    page.get_by_text("Undo…").click()
    assert termbase.concepts().total == 3
    with page.expect_navigation():
        page.get_by_role("button", name="Undo it for all 3 concepts").dblclick()
    expect(page.locator("h1")).to_contain_text("Changes")
    assert [change.action for change in termbase.history().items] == ["undo", "import"]

    page.goto("/data")
    page.get_by_role("button", name="Rebuild…").click()
    expect(page.locator("h2")).to_have_text("36 reports will be analysed again")
    assert service.jobs.list() == []
    with page.expect_navigation():
        page.get_by_role("button", name="Rebuild").dblclick()
    assert [job.study for job in service.jobs.list()] == ["rebuild"]


def test_a_terminal_is_asked_before_a_rebuild(workspace, termtide, monkeypatch):
    before = workspace.models.versions()
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr(sys.stdin, "readline", lambda *_: "n\n")
    ended = termtide(workspace.folder, "rebuild")
    assert (ended.code, "Analyse 36 reports again?" in ended.messages, workspace.models.versions()) == (1, True, before)
