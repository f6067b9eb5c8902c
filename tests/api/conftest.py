import socket
import threading
import time
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn
from playwright.sync_api import expect

from api.access.tokens import create_token
from api.access.users import add_user
from api.jobs.client import Jobs, JobStatus
from api.web.app import create_app
from models.vocabulary import Role


class Service:
    """The app on a real socket. Its jobs wait, unless a test enters `jobs`."""

    def __init__(self, workspace, stack):
        self.workspace, self.jobs, self._stack = workspace, Jobs(workspace), stack
        self.app = create_app(workspace, self.jobs)
        self.url = stack.enter_context(listening(self.app))

    def token(self, role="curator", email=None):
        user, _ = add_user(self.workspace.database, email or f"{role}@example.org", Role(role))
        return create_token(self.workspace.database, user.email, "test")[1]

    def sign_in(self, page, address, role="curator"):
        """Opens a sign-in link in the browser. The field may get its focus only after the page has loaded."""
        page.goto(f"{address}#{self.token(role)}")
        expect(page.get_by_label("Your token")).to_be_focused()
        with page.expect_event("load"):
            page.keyboard.press("Enter")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()

    def client(self, role="curator", email=None):
        return self.bearer(self.token(role, email))

    def bearer(self, token=None):
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        return self._stack.enter_context(httpx.Client(base_url=self.url, headers=headers, timeout=240, trust_env=False))


@contextmanager
def listening(app):
    server = uvicorn.Server(uvicorn.Config(app, log_config=None))
    with socket.create_server(("127.0.0.1", 0)) as bound:
        bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=([bound],))
        thread.start()
        try:
            yield f"http://127.0.0.1:{bound.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture
def service_of():
    with ExitStack() as stack:
        yield lambda workspace: Service(workspace, stack)


@pytest.fixture
def service(workspace, service_of):
    return service_of(workspace)


@pytest.fixture
def ended():
    """Waits for a job to end, and gives it as it then is."""

    def ended_(jobs, job):
        deadline = time.monotonic() + 240
        while (job := jobs.get(job.id)).status in (JobStatus.WAITING, JobStatus.RUNNING):
            assert time.monotonic() < deadline, job
            time.sleep(0.05)
        return job

    return ended_
