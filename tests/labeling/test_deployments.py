"""The set-ups that the docs give a team: behind an HTTPS proxy, and with a Label Studio of its own."""

import os
import re
import shutil
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import httpx
import pytest
from playwright.sync_api import expect

from api.access.welcome import FIRST_TOKEN_FILE
from curation import Kind, Status
from curation.settings import write_setting
from labeling.connection import Studio
from labeling.installation import DATABASE, install
from labeling.server import FOLDER, LocalServer

TEAM_DOCS = Path(__file__).parents[2] / "docs" / "team.md"


def free_ports(count):
    with ExitStack() as stack:
        return [stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1] for _ in range(count)]


@contextmanager
def listening(port, command, log, **options):
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output, **options) as process:
        try:
            deadline = time.monotonic() + 240
            while process.poll() is None and time.monotonic() < deadline:
                with suppress(ConnectionRefusedError), socket.create_connection(("127.0.0.1", port)):
                    break
                time.sleep(0.1)
            else:
                pytest.fail(log.read_text())
            yield
        finally:
            process.kill()


@pytest.fixture
def proxy(tmp_path):
    """nginx as docs/team.md sets it up. Gives its port, and those that it passes requests on to."""
    nginx = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not (nginx and shutil.which("openssl")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("nginx or openssl is not installed.")
    (folder := tmp_path / "nginx").mkdir()
    certify = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -days 1"
    subprocess.run([*certify.split(), "-keyout", "key.pem", "-out", "cert.pem"], cwd=folder, check=True)
    port, pages, studio = free_ports(3)
    servers = re.search(r"```nginx\n(.*?)```", TEAM_DOCS.read_text(), re.DOTALL)[1]
    here = {"443": f"127.0.0.1:{port}", "8000": pages, "8080": studio, "example.org": "localhost", "/etc/tls": folder}
    servers = re.sub("|".join(here), lambda found: str(here[found[0]]), servers)
    scratch = "".join(f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log off; {scratch} {servers} }}"
    )
    with listening(port, [nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], folder / "log"):
        yield port, pages, studio


@pytest.mark.usefixtures("server")
def test_the_pages_and_label_studio_work_behind_an_https_proxy(proxy, workspace, start, new_reviewer, write):
    port, pages_port, studio_port = proxy
    pages, reviews = (f"https://{name}.localhost:{port}" for name in ("termtide", "reviews"))
    settings = {"public_url": pages, "label_studio_public_url": reviews, "term_queue": "3", "quick_queue": "0"}
    for name, value in (settings | {"sync_seconds": "1"}).items():
        write_setting(workspace.folder, name, value)
    serve = start(workspace.folder, "serve", "--port", str(pages_port), "--label-studio-port", str(studio_port))
    reviewer, asked = new_reviewer(ignore_https_errors=True), set()
    page = reviewer.page
    page.on("request", lambda request: asked.update(re.findall(r"^https?://[^/]+", request.url)))
    serve.says("Ctrl+C stops.")

    page.goto((workspace.folder / FIRST_TOKEN_FILE).read_text().strip())
    page.get_by_role("button", name="Sign in").click()
    terms = page.get_by_role("link", name="Review terms").get_attribute("href")
    # Larger than nginx takes by default.
    page.get_by_label("Tables, documents or ZIP files").set_input_files(write("blank.txt", " " * 2**21))
    page.get_by_role("button", name="Upload").click()
    expect(page.locator("#upload .refusal")).to_contain_text("blank.txt: there is no text")

    credentials = LocalServer(workspace.folder / FOLDER, 0, print).credentials
    reviewer.log_in(reviews, credentials.email, credentials.password)
    reviewer.open(terms)
    reviewer.choose("Accept")
    term = reviewer.finish()
    serve.until(workspace.decisions)
    page.goto(f"{pages}/terms/{term}")
    with page.expect_event("load"):
        page.get_by_role("button", name="Reject").click()

    said = [(decision.verdict, decision.reviewer) for decision in workspace.decisions()]
    assert said == [("accept", credentials.email), ("reject", credentials.email)]
    assert asked == {pages, reviews}
    assert {cookie["name"] for cookie in page.context.cookies() if not cookie["secure"]} == set()


@pytest.fixture
def stock(tmp_path):
    """Gives the address and a personal access token of what `label-studio start` runs, with its telemetry off."""
    installation, [port] = install(print), free_ports(1)
    (data := tmp_path / "stock").mkdir()
    shutil.copyfile(installation.empty_database, data / DATABASE)
    login = {"email": "owner@example.org", "password": "a long password"}
    command = [installation.python.with_name("label-studio"), "start", "--no-browser", "--internal-host", "127.0.0.1"]
    command += ["--port", str(port), "--data-dir", data, "--username", login["email"], "--password", login["password"]]
    quiet = {"COLLECT_ANALYTICS": "false", "LATEST_VERSION_CHECK": "false", "SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": ""}
    with listening(port, command, data / "log", env=quiet | {"HOME": str(data)}, cwd=data):
        with httpx.Client(base_url=(url := f"http://127.0.0.1:{port}"), trust_env=False, timeout=60) as browser:
            browser.get("/user/login/")
            browser.post("/user/login/", data=login | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})
            token = browser.post("/api/token/").raise_for_status().json()["token"]
        yield url, token


def test_a_label_studio_that_termtide_did_not_start(stock, with_secret, desk_for, termtide):
    url, token = stock
    with Studio(url, token) as studio:
        desk = desk_for(with_secret, studio).configure(label_studio_url=url, label_studio_token=token)
        assert termtide(with_secret.folder, "sync").code == 0
        desk.sync()
        best = [term.id for term in with_secret.terms(status=Status.PENDING, limit=2)]
        with desk.colleague() as colleague:
            first, second = desk.served(), colleague.served()
            assert [desk.id_of(first), desk.id_of(second)] == best
            annotation = desk.answer(first, "accept")
            desk.sync()
            colleague.edit(annotation, "reject")
            assert "Zorblatt" in str(desk.tasks(Kind.TOPIC))
            assert termtide(with_secret.folder, "batches", "remove", "second", "--yes").code == 0
            assert "Zorblatt" not in str(desk.tasks(Kind.TOPIC))
            colleague.answer(second, "accept")
        desk.sync()

    said = [(decision.candidate, decision.verdict, decision.reviewer) for decision in with_secret.decisions()]
    assert said == [
        (best[0], "accept", "owner@example.org"),
        (best[0], "reject", colleague.email),
        (best[1], "accept", colleague.email),
    ]
    assert (desk.notes, (with_secret.folder / FOLDER).exists()) == ([], False)
