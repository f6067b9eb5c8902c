"""Several reviewers, each with a login. 127.0.0.2 stands for the address that other machines reach."""

import re
import socket
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from queue import Queue
from threading import Thread

import httpx
import pytest

from curation import TermtideError, Workspace
from curation.settings import read_settings, write_setting
from labeling.connection import LabelStudioError, Studio
from labeling.invitations import dismiss, invite
from labeling.server import LocalServer
from models.tables import Fact
from models.vocabulary import Status
from tests.contents import standing_answers

ADDRESS = "127.0.0.2"


@pytest.fixture(scope="module")
def team_server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("team")
    with socket.create_server((ADDRESS, 0)) as probe:
        port = probe.getsockname()[1]
    write_setting(folder, "label_studio_address", ADDRESS)
    write_setting(folder, "label_studio_public_url", f"http://{ADDRESS}:{port}/")
    write_setting(folder, "label_studio_address_checks", "false")
    with LocalServer(folder / "label-studio", port, lambda _: None) as running:
        running.public_url = read_settings(folder).label_studio_public_url
        yield running


@pytest.fixture
def team(team_server, desk_for, workspace):
    with Studio(team_server.url, team_server.credentials.token) as studio:
        yield desk_for(workspace, studio).configure(
            label_studio_url=team_server.url,
            label_studio_token=team_server.credentials.token,
            label_studio_public_url=team_server.public_url,
        )


def login_in(lines):
    return re.search(r"Email: +(\S+)\n +Password: (\S+)", lines).groups()


@contextmanager
def logged_in(url, email, password):
    with httpx.Client(base_url=url, trust_env=False, timeout=60) as browser:
        browser.get("/user/login/")
        form = {"email": email, "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
        browser.post("/user/login/", data=form, headers={"Origin": url})
        yield browser


def test_two_reviewers_answer_under_their_own_names(team, team_server, new_reviewer):
    terms = team.configure(reviewers_per_task=2).sync()[0]
    assert terms.url.startswith(team_server.public_url)
    [contested, *_] = team.waiting()
    for email, choice in (("first@example.org", "Accept"), ("Second@example.org", "Reject")):
        lines = invite(team.workspace, email)
        assert team_server.public_url in lines
        reviewer = new_reviewer()
        reviewer.log_in(team_server.public_url, *login_in(lines))
        reviewer.open(terms.url)
        reviewer.choose(choice)
        assert reviewer.finish() == contested["data"]["candidate"]
        assert reviewer.hosts == {ADDRESS}
        reviewer.page.close()
    team.sync()

    said = [(decision.reviewer, decision.verdict) for decision in team.workspace.decisions()]
    assert said == [("first@example.org", "accept"), ("second@example.org", "reject")]
    assert team.status(contested) is Status.DISPUTED


def test_other_hosts_other_sites_and_strangers_are_refused(team, team_server):
    url = team_server.public_url
    with logged_in(url, *login_in(invite(team.workspace, "guarded@example.org"))) as browser:
        assert browser.get("/api/projects", headers={"Host": "elsewhere.example"}).status_code == 400
        for origin, status in ((f"http://{ADDRESS}:1", 403), (url, 201)):
            answer = browser.post("/api/projects", json={"title": "Mine"}, headers={"Origin": origin})
            assert answer.status_code == status
    with httpx.Client(base_url=url, trust_env=False) as stranger:
        stranger.get("/user/signup/")
        form = {"email": "new@example.org", "password": "a long password"}
        answer = stranger.post("/user/signup/", data=form | {"csrfmiddlewaretoken": stranger.cookies["csrftoken"]})
        assert (answer.status_code, "CSRF" in answer.text) == (403, False)
        assert stranger.get("/api/projects").status_code == 401


def test_a_dismissed_reviewer_is_locked_out_and_their_decisions_stay(team, team_server):
    team.sync()
    login, task = login_in(invite(team.workspace, "leaver@example.org")), team.waiting()[0]
    assert "already" in invite(team.workspace, "leaver@example.org")
    with logged_in(team_server.public_url, *login) as browser:
        link = browser.get("/api/invite").json()["token"]
        browser.post(f"/api/tasks/{task['id']}/annotations", json={"result": team.result("accept")}).raise_for_status()
        assert "is deleted" in dismiss(team.workspace, "leaver@example.org")
        assert browser.get(f"/api/tasks/{task['id']}").status_code == 401
    with logged_in(team_server.public_url, *login) as browser:
        assert browser.get("/api/projects").status_code == 401
    assert team.call("GET", "/api/invite")["token"] != link

    team.answer(task, "accept")
    team.sync()
    reviewers = [decision.reviewer for decision in standing_answers(team.workspace)]
    assert reviewers == ["leaver@example.org", team_server.credentials.email]
    assert dismiss(team.workspace, "leaver@example.org") is None
    assert "stays" in dismiss(team.workspace, team_server.credentials.email)
    assert login_in(invite(team.workspace, "leaver@example.org")) != login


def test_logins_follow_the_users_commands_and_an_outage_loses_nothing(team, team_server, termtide):
    def users(*words):
        return termtide(team.workspace.folder, "users", *words)

    def logins():
        return {user.email for user in team.sdk.users.list()} & {"a@example.org", "b@example.org", "c@example.org"}

    assert login_in(users("add", "a@example.org").output.decode())[0] == "a@example.org"
    users("add", "c@example.org", "--role", "reader")
    team_server.stop()
    added, removed = users("add", "b@example.org"), users("remove", "a@example.org")
    team_server.keep_running()
    assert (added.code, b"tt_" in added.output, "no Label Studio login yet" in added.messages) == (1, True, True)
    assert (removed.code, "repeat this command" in removed.messages) == (1, True)
    assert [row["email"] for row in users("list", "--format", "jsonl").rows] == ["b@example.org", "c@example.org"]
    assert logins() == {"a@example.org"}

    assert (users("add", "b@example.org").code, users("remove", "a@example.org").code) == (0, 0)
    assert logins() == {"b@example.org"}
    assert "There is no user" in users("remove", "a@example.org").messages
    users("add", "b@example.org", "--role", "reader")
    assert logins() == set()


def test_the_local_server_is_invited_to_whether_it_runs_or_not(team_server, empty):
    running = Workspace.open(team_server.folder.parent)
    assert login_in(invite(running, "local@example.org"))
    with pytest.raises(LabelStudioError, match="valid email address"):
        invite(running, "no address")
    running.close()

    write_setting(empty.folder, "label_studio_public_url", "https://reviews.example.org")
    email, password = login_in(invite(empty, "early@example.org"))
    with LocalServer(empty.folder / "label-studio", 0, print) as server:
        # As a proxy that ends TLS passes a login on.
        headers = {"Host": "reviews.example.org", "Origin": "https://reviews.example.org"}
        answer = httpx.post(
            f"{server.url}/user/login/",
            data={"email": email, "password": password, "csrfmiddlewaretoken": "x" * 32},
            headers=headers | {"Cookie": f"csrftoken={'x' * 32}"},
            trust_env=False,
        )
    assert answer.status_code == 302
    assert all("Secure" in cookie for cookie in answer.headers.get_list("set-cookie"))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("label_studio_address", ADDRESS, "set label_studio_public_url"),
        ("label_studio_address", "my-machine", "label_studio_address"),
        ("label_studio_public_url", "reviews.example.org", "label_studio_public_url"),
        ("label_studio_public_url", "https://example.org/reviews", "cannot run under /reviews"),
    ],
)
def test_unusable_network_settings_are_explained(tmp_path, monkeypatch, name, value, message):
    monkeypatch.setenv(f"TERMTIDE_{name.upper()}", value)
    with pytest.raises(TermtideError, match=message), LocalServer(tmp_path / "label-studio", 0, print):
        pass


@pytest.fixture
def receiver():
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            listener.hints.put((self.path, self.headers["X-Termtide-Secret"], body))
            self.send_response(204)
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Handler) as listener:
        listener.hints, listener.url = Queue(), f"http://127.0.0.1:{listener.server_port}"
        Thread(target=listener.serve_forever, daemon=True).start()
        yield listener
        listener.shutdown()


def hooks(desk):
    return [len(desk.sdk.webhooks.list(project=str(project))) for project in desk.projects.values()]


def test_the_webhook_hints_with_the_secret_and_without_text(team, receiver):
    team.configure(webhook_url=f"{receiver.url}/old").sync()
    team.configure(webhook_url=receiver.url).sync()
    assert set(hooks(team)) == {1}
    team.answer(team.waiting()[0], "accept")
    with team.workspace.database.read() as session:
        secret = session.get(Fact, "webhook-secret").value
    assert receiver.hints.get(timeout=30) == ("/api/webhooks/label-studio", secret, b'{"action": "ANNOTATION_CREATED"}')

    team.configure(webhook_url="").sync()
    assert (set(hooks(team)), team.notes) == ({0}, [])


def test_by_default_a_private_webhook_is_refused_with_one_note(new_desk, receiver):
    new_desk.configure(webhook_url=receiver.url).sync()
    new_desk.answer(new_desk.waiting()[0], "accept")
    new_desk.sync()

    [note] = new_desk.notes
    assert re.search("refuses the webhook.*reserved network address.*polling", note)
    assert (set(hooks(new_desk)), new_desk.verdicts()) == ({0}, ["accept"])
