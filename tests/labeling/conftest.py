import json
import re
import secrets
import shutil
from contextlib import contextmanager, suppress

import httpx
import pytest
from playwright.sync_api import expect

from curation.settings import read_settings, write_setting
from labeling.connection import Studio
from labeling.invitations import invite
from labeling.projects import MARK
from labeling.references import topic_ids, topic_references
from labeling.server import LocalServer
from labeling.syncing import sync
from models.tables import Fact
from models.vocabulary import Kind


class Reviewer:
    def __init__(self, page, screenshots):
        self.page, self.screenshots, self.hosts = page, screenshots, set()
        page.on("request", lambda request: self.hosts.update(re.findall(r"^https?://([^/:]+)", request.url)))

    def log_in(self, url, email, password):
        self.page.goto(f"{url}/user/login/?next=/projects/")
        self.page.fill("#email", email)
        self.page.fill("#password", password)
        self.page.keyboard.press("Enter")
        self.page.wait_for_url(f"{url}/projects/**")

    def open(self, url):
        self.page.goto(url)
        self.next_task(self.page.get_by_text("Label All Tasks").click)

    def next_task(self, action):
        with self.page.expect_response(lambda response: "id=next_task" in response.url) as served:
            action()
        self.task = served.value.json()
        expect(self.page.locator(".tt-subject")).to_have_text(self.task["data"]["subject"])
        advice = next(field for field in self.task["predictions"][0]["result"] if field["from_name"] == "suggestion")
        expect(self.page.locator(".tt-suggestion")).to_contain_text(advice["value"]["text"][0].splitlines()[0])
        expect(self.page.get_by_role("button", name="Submit").first).to_be_enabled()

    def choose(self, label, checked=True):
        """Presses the key that the screen shows, unless the choice is already as wanted."""
        choice = self.page.locator("label", has_text=re.compile(rf"^{re.escape(label)}\[.\]$"))
        if choice.locator("input").is_checked() != checked:
            self.page.keyboard.press(choice.text_content()[-2])
        expect(choice.locator("input")).to_be_checked(checked=checked)

    def type(self, *texts):
        for text in texts:
            self.page.keyboard.press("Tab")
            self.page.keyboard.type(text)
        self.page.keyboard.press("Enter")
        expect(self.page.locator(".tt-typed").get_by_text(texts[-1])).to_be_visible()

    def finish(self, key="Control+Enter", screenshot=None):
        if screenshot:
            self.page.screenshot(path=self.screenshots / f"{screenshot}.png")
        candidate = self.task["data"].get("candidate")
        self.next_task(lambda: self.page.keyboard.press(key))
        return candidate


class CrashError(Exception):
    pass


class Desk:
    """A workspace and its Label Studio, worked as the reviewer's browser would work them."""

    def __init__(self, workspace, studio):
        self.workspace, self.studio, self.sdk = workspace, studio, studio.sdk
        self.projects, self.notes = {}, []

    def configure(self, **settings):
        for name, value in settings.items():
            write_setting(self.workspace.folder, name, str(value))
        self.workspace.settings = read_settings(self.workspace.folder)
        return self

    def sync(self, *choice):
        synced = sync(self.workspace, self.studio, *choice)
        self.projects = {project.queue.name: project.project for project in synced}
        self.notes += [note for project in synced for note in project.pulled.notes]
        return synced

    def sync_through_crashes(self):
        """Crashes after each write that it has not made before, and gives the number of crashes."""
        writes = set()

        def crash_after_new_write(response):
            request = response.request
            write = (request.method, request.url, request.content)
            if request.method != "GET" and write not in writes:
                writes.add(write)
                raise CrashError

        self.studio.http.event_hooks["response"] = [crash_after_new_write]
        for crashes in range(40):
            with suppress(CrashError):
                self.sync()
                self.studio.http.event_hooks["response"] = []
                return crashes
        pytest.fail("The sync never finished.")

    def tasks(self, kind=Kind.TERM):
        return list(self.studio.tasks(self.projects[kind]))

    def waiting(self, kind=Kind.TERM):
        tasks = [task for task in self.tasks(kind) if not (task["annotations"] or task["is_labeled"])]
        return sorted(tasks, key=lambda task: task["predictions"][0]["score"])

    def queue(self, kind=Kind.TERM):
        return [self.id_of(task) for task in self.waiting(kind)]

    def id_of(self, task):
        candidate = task["data"]["candidate"]
        return topic_ids(self.workspace).get(candidate, candidate)

    def reference(self, topic):
        return topic_references(self.workspace)[topic]

    def served(self, kind=Kind.TERM):
        return self.call("GET", f"/api/projects/{self.projects[kind]}/next")

    def answer(self, task, verdict, skip=False, **fields):
        suggestion = [field for field in task["predictions"][0]["result"] if field.get("readonly")]
        body = {"result": suggestion + self.result(verdict, **fields), "was_cancelled": skip}
        return self.call("POST", f"/api/tasks/{task['id']}/annotations", body)

    def edit(self, annotation, verdict, **fields):
        self.sdk.annotations.update(annotation["id"], result=self.result(verdict, **fields))

    def act(self, action):
        everything = {"selectedItems": {"all": True, "excluded": []}}
        self.call("POST", f"/api/dm/actions?id={action}&project={self.projects[Kind.TERM]}", everything)

    def call(self, method, path, body=None):
        headers = self.sdk.get_auth_headers() | {"Content-Type": "application/json"}
        return (
            self.studio.http.request(method, self.studio.url + path, content=body and json.dumps(body), headers=headers)
            .raise_for_status()
            .json()
        )

    @contextmanager
    def colleague(self):
        """Gives the desk of someone else, with a login of their own."""
        email = f"{secrets.token_hex(4)}@example.org"
        password = re.search(r"Password: (\S+)", invite(self.workspace, email))[1]
        with httpx.Client(base_url=self.studio.url, trust_env=False, timeout=60) as browser:
            browser.get("/user/login/")
            form = {"email": email, "password": password, "csrfmiddlewaretoken": browser.cookies["csrftoken"]}
            browser.post("/user/login/", data=form)
            token = browser.post("/api/token/").json()["token"]
        with Studio(self.studio.url, token) as studio:
            desk = Desk(self.workspace, studio)
            desk.projects, desk.email = self.projects, email
            yield desk

    def status(self, task):
        [term] = self.workspace.terms(ids=[task["data"]["candidate"]])
        return term.status

    def verdicts(self):
        return [decision.verdict for decision in self.workspace.decisions()]

    @staticmethod
    def result(verdict, **fields):
        return [
            {"from_name": name, "to_name": "subject"}
            | (
                {"type": "choices", "value": {"choices": value}}
                if isinstance(value, list)
                else {"type": "textarea", "value": {"text": [value]}}
            )
            for name, value in {"verdict": [verdict], **fields}.items()
        ]


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with LocalServer(tmp_path_factory.mktemp("server") / "label-studio", 0, print) as running:
        yield running


@pytest.fixture
def studio(server):
    server.keep_running()
    with Studio(server.url, server.credentials.token) as connected:
        yield connected


@pytest.fixture
def replace_data(server):
    """Leaves the credentials, as a server's administrator would."""

    def replace(backup=None):
        server.stop()
        for file in server.folder.glob("*.sqlite3*"):
            file.unlink()
        for file in backup.glob("*.sqlite3*") if backup else []:
            shutil.copy(file, server.folder)
        server.keep_running()

    return replace


@pytest.fixture
def desk_for():
    def desk_for_(workspace, studio, apart=True):
        # The tests' workspaces are copies of a few, on one server.
        if apart:
            with workspace.database.write() as session:
                session.merge(Fact(name=MARK, value=secrets.token_hex(6)))
        return Desk(workspace, studio).configure(term_queue=6, quick_queue=0)

    return desk_for_


@pytest.fixture
def new_desk(desk_for, workspace, studio):
    return desk_for(workspace, studio)


@pytest.fixture
def desk(new_desk):
    new_desk.sync()
    return new_desk


@pytest.fixture
def colleague(new_desk, server):
    new_desk.configure(label_studio_url=server.url, label_studio_token=server.credentials.token).sync()
    with new_desk.colleague() as desk:
        yield desk


@pytest.fixture
def new_reviewer(tmp_path, browser):
    """Each has a browser profile of their own."""
    return lambda **options: Reviewer(browser.new_page(viewport={"width": 1366, "height": 768}, **options), tmp_path)


@pytest.fixture
def reviewer(new_reviewer):
    return new_reviewer()
