import json
import sqlite3
from contextlib import closing

import pytest

from curation import Kind, Status
from curation.text.folding import fold
from labeling.installation import DATABASE
from labeling.retractions import outbox
from labeling.screens import sheet
from labeling.server import FOLDER
from models.tables import Fact
from models.vocabulary import Screen
from tests.contents import SECRETS, files_with, tables_with


@pytest.fixture
def desk(desk_for, with_secret, studio, server):
    """The secret's terms lead the term queues, and one of them is in other reports too."""
    (with_secret.folder / FOLDER).symlink_to(server.folder)
    with_secret.steering.create("Seals", seeds=["mechanical seal"])
    with_secret.retrain()
    leading = [*with_secret.terms(search="zorblatt", limit=14), with_secret.term("mechanical seal")]
    with with_secret.database.write() as session:
        session.merge(Fact(name="term queue", value=[int(term.id[1:], 16) for term in leading[::-1]]))
    desk = desk_for(with_secret, studio).configure(quick_queue=1, term_queue=4, filing_queue=51)
    desk.configure(label_studio_url=server.url, label_studio_token=server.credentials.token).sync()
    return desk


def quoting(desk):
    return {screen for screen in Screen if "zorblatt" in json.dumps(desk.tasks(screen), default=str).lower()}


def test_no_task_and_no_file_of_label_studio_quotes_a_removed_report(desk, server, termtide):
    seal = next(task for task in desk.waiting() if task["data"]["subject"] == "mechanical seal")
    annotation = desk.answer(seal, "accept")
    assert "Zorblatt" in seal["data"]["evidence"]
    assert quoting(desk) == set(Screen)
    [quick], topic = desk.waiting(Screen.QUICK), next(t for t in desk.waiting(Kind.TOPIC) if "Zorblatt" in str(t))
    for task in (quick, topic):
        desk.call("POST", f"/api/tasks/{task['id']}/drafts", {"result": task["predictions"][0]["result"]})
    desk.call("GET", f"/api/projects/{desk.projects[Kind.TERM]}/export?download_all_tasks=true")
    desk.sdk.projects.exports.create(desk.projects[Kind.TOPIC])
    assert files_with(server.folder / "export", "zorblatt")
    assert files_with(server.folder / "media", "zorblatt")

    ended = termtide(desk.workspace.folder, "reports", "remove", *SECRETS, "--yes")
    assert (ended.code, outbox(desk.workspace)) == (0, []), ended.messages
    assert quoting(desk) == set()
    assert files_with(server.folder, "zorblatt") == tables_with(desk.workspace, "zorblatt") == set()
    assert desk.status(seal) is Status.ACCEPTED
    assert [len(desk.call("GET", f"/api/tasks/{task['id']}/drafts")) for task in (quick, topic)] == [1, 1]

    desk.edit(annotation, "reject")
    desk.sync()
    assert desk.status(seal) is Status.REJECTED


def test_answers_that_were_on_their_way_are_kept(desk):
    task = next(task for task in desk.waiting() if "Zorblatt" in task["data"]["subject"])
    topic = next(task for task in desk.waiting(Kind.TOPIC) if "Zorblatt" in json.dumps(task["data"]))
    [quick] = desk.waiting(Screen.QUICK)
    desk.answer(task, "accept")
    desk.answer(topic, "reject")
    desk.call("POST", f"/api/tasks/{quick['id']}/annotations", {"result": quick["predictions"][0]["result"]})
    desk.workspace.keeping.remove_batch("second")
    desk.sync()

    assert desk.notes == []
    assert len(desk.workspace.decisions()) == 3 + len(quick["data"]["candidates"])
    assert desk.status(task) is Status.ACCEPTED
    assert "had cracked, and" not in json.dumps([desk.tasks(screen) for screen in Screen], default=str)


def test_a_screen_that_was_open_during_a_removal_takes_its_answer(desk, reviewer, server):
    reviewer.log_in(server.url, server.credentials.email, server.credentials.password)
    reviewer.open(f"{server.url}/projects/{desk.projects[Screen.QUICK]}/data")
    shown = sheet.terms_in(reviewer.task["data"])
    desk.workspace.keeping.remove_batch("second")
    desk.sync()
    assert len(desk.workspace.terms(ids=list(shown))) < len(shown)

    reviewer.finish()
    desk.sync()
    said = {one.candidate: fold(one.label) for one in desk.workspace.decisions() if one.kind is Kind.TERM}
    assert (said, desk.notes) == ({id_: fold(text) for id_, text in shown.items()}, [])


def test_erased_wording_leaves_targets_answers_and_screens_that_were_open(new_desk, server):
    desk, workspace = new_desk.configure(filing_queue=2), new_desk.workspace
    (workspace.folder / FOLDER).symlink_to(server.folder)
    desk.sync()
    (named, other, *_), (corrected, drafted, late, *_) = desk.waiting(Kind.TOPIC), desk.waiting()
    desk.answer(named, "accept", text="Faults of Ines O'Quillby")
    desk.answer(corrected, "accept", text="O'Quillby valve")
    desk.call("POST", f"/api/tasks/{drafted['id']}/drafts", {"result": desk.result("accept", text="O'Quillby nut")})
    workspace.steering.create("Diesel generator")
    workspace.steering.create("Fire")
    desk.sync()
    workspace.retrain()
    desk.sync()
    desk.answer(other, "reject")
    desk.answer(desk.waiting(Screen.FILING)[0], "", topics=[named["data"]["candidate"]])
    assert "Quillby" in str(desk.sdk.tasks.get(other["id"]).data["targets"])

    workspace.keeping.erase(["O'Quillby"], "admin")
    desk.sync()
    assert files_with(server.folder, "quillby") == set()
    offered = {target["html"] for task in desk.waiting(Kind.TOPIC) for target in task["data"]["targets"]}
    assert offered == {"Faults of Ines █████████", "Diesel generator", "Fire"}
    assert len(desk.sdk.tasks.get(other["id"]).annotations) == 1

    desk.answer(late, "accept", text="O'Quillby bolt")
    desk.sync()
    assert files_with(server.folder, "quillby") == tables_with(workspace, "quillby") == set()
    assert (desk.status(late), outbox(workspace), desk.notes) == (Status.REJECTED, [], [])


def test_a_sheets_other_answers_outlast_an_erasure_and_a_restore(desk, server):
    workspace, [quick] = desk.workspace, desk.waiting(Screen.QUICK)
    others = {id_ for id_, term in sheet.terms_in(quick["data"]).items() if "zorblatt" not in term.lower()}
    file = workspace.keeping.back_up()
    with desk.colleague() as colleague:
        colleague.call("POST", f"/api/tasks/{quick['id']}/annotations", {"result": quick["predictions"][0]["result"]})
    desk.sync()

    def answers():
        said = (one for one in workspace.decisions() if one.candidate in others)
        return sorted((one.candidate, one.verdict, one.reviewer, one.decided_at) for one in said)

    given = answers()
    assert 0 < len(given) == len(others) < len(quick["data"]["candidates"])
    workspace.keeping.erase(["Zorblatt"])
    desk.sync()
    assert (answers(), quoting(desk)) == (given, set())
    # No route shows an annotation's copy of its prediction, and other tests' projects have the word too.
    with closing(sqlite3.connect(server.folder / DATABASE)) as database:
        [stored] = database.execute("SELECT * FROM task_completion WHERE task_id = ?", [quick["id"]])
    assert "zorblatt" not in str(stored).lower()
    workspace.keeping.restore(file, replace=True)
    desk.sync()
    assert (answers(), tables_with(workspace, "zorblatt")) == (given, set())


@pytest.mark.usefixtures("no_large_models")
def test_a_label_studio_that_refuses_follows_later(desk, server, termtide):
    desk.configure(label_studio_token="revoked")
    ended = termtide(desk.workspace.folder, "reports", "remove", *SECRETS, "--yes")
    assert ended.code == 1
    assert "Removed 5 reports." in ended.messages
    assert "until the next `termtide sync`" in ended.messages
    told = termtide(desk.workspace.folder, "doctor").output.decode()
    assert "refuses the token" in told
    assert "may still quote removed reports" in told

    desk.sync()
    assert quoting(desk) == set()
    desk.configure(label_studio_token=server.credentials.token)
    assert termtide(desk.workspace.folder, "doctor").code == 0
