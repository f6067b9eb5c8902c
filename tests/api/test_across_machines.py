"""The service and PostgreSQL in one network namespace, and a worker in another that shares only a cable with it."""

import os
import shutil
from contextlib import ExitStack, closing
from types import SimpleNamespace

import pytest
from sqlalchemy import text

from api.access.tokens import create_token
from api.access.users import remove_user
from curation import Workspace
from curation.settings import write_setting
from tests import postgresql
from tests.contents import SECRETS, tables_with
from tests.namespaces import Namespace


@pytest.fixture
def machines(tmp_path, secret_folder, monkeypatch):
    """The test itself runs on the server. `secret_folder` has fetched the models, which nobody can do in there."""
    unable = pytest.fail if os.environ.get("CI") else pytest.skip
    if os.geteuid() or not shutil.which("ip") or not postgresql.programs():
        unable("This takes root, iproute2 and PostgreSQL's server.")
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with ExitStack() as stack:
        try:
            server, remote = (stack.enter_context(closing(Namespace(f"192.0.2.{host}"))) for host in (1, 2))
        except PermissionError:
            unable("Network namespaces cannot be made here.")
        server.join(remote)
        stack.enter_context(server.entered())
        url = stack.enter_context(postgresql.Server(server.address)).new_database()
        for folder in ("server", "remote"):
            write_setting(tmp_path / folder, "database_url", url)
        workspace = stack.enter_context(closing(Workspace.open(tmp_path / "server")))
        yield SimpleNamespace(workspace=workspace, remote=remote, remote_folder=tmp_path / "remote")


def test_sign_in_removal_and_restore_with_a_worker_on_another_machine(
    machines, service_of, start, secret_folder, write, tmp_path
):
    workspace, service = machines.workspace, service_of(machines.workspace)
    with machines.remote.entered():
        worker = start(machines.remote_folder, "worker")

    def done(asked):
        job = asked.raise_for_status().json()["id"]
        worker.until(lambda: service.jobs.get(job).status in ("done", "failed"))
        assert service.jobs.get(job).error is None
        return service.jobs.get(job).result

    def upload(file):
        return done(browser.post("/api/batches", files={"files": (file.name, file.read_bytes())}))

    def signed_in(token):
        client = service.bearer()
        client.headers["Origin"] = service.url
        client.post("/sign-in", data={"token": token})
        return client

    assert signed_in("wrong").get("/api/reports").status_code == 401
    browser = signed_in(service.token("admin"))
    leaver = signed_in(service.token("curator"))
    assert upload(secret_folder.parent / "second.jsonl").startswith("Added 15 reports")
    with workspace.database.read() as session:
        clients = session.scalars(text("SELECT host(client_addr) FROM pg_stat_activity WHERE client_addr IS NOT NULL"))
        assert set(clients) == {"192.0.2.1", "192.0.2.2"}
    assert "Zorblatt" in leaver.get("/reports/secret-1").text
    (backup := tmp_path / "backup.sqlite").write_bytes(browser.get("/api/backup").raise_for_status().content)

    assert done(browser.post("/api/removals", json={"reports": SECRETS})).startswith("Removed 5 reports")
    assert tables_with(workspace, "zorblatt") == set()
    kept = [report.id for report in workspace.reports()]
    remove_user(workspace.database, "curator@example.org")
    later = write("later.jsonl", [{"id": "later", "text": "The strainer clogged."}])
    upload(later)

    workspace.keeping.restore(backup, replace=True)
    assert [report.id for report in workspace.reports()] == kept
    assert tables_with(workspace, "zorblatt") == set()
    assert leaver.get("/api/reports").status_code == 401
    browser = signed_in(create_token(workspace.database, "admin@example.org", "after the restore")[1])
    assert upload(later).startswith("Added 1 report")
    assert workspace.term("strainer").contexts[-1].report_id == "later"
    assert {path.name for path in machines.remote_folder.iterdir()} == {"termtide.toml"}

    assert browser.get("/health").status_code == 200
    machines.remote.ip("link set cable down")
    workspace.settings = workspace.settings.model_copy(update={"hung_after_seconds": 1})
    # The worker gives up if it tries a new connection, but the server cannot hear of that either.
    worker.until(lambda: browser.get("/health").json() == {"detail": "worker-1 has hung."}, may_end=True)
