"""Syncing with Label Studio, for the sync job and the poll."""

import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

from api.jobs import retraining, studio_state
from curation import TermtideError, Workspace
from labeling.connection import LabelStudioError, Studio
from labeling.ownership import IfTaken
from labeling.reaching import Say, configured_address, local_server
from labeling.syncing import Synced, sync
from models.locks import BusyError, file_lock

# Some things change with time alone, such as when a skipped task comes back.
_LONGEST_REST_SECONDS = 300


class NotRunningError(LabelStudioError):
    """The local Label Studio is not up. Whoever starts it reports why."""


def up_file(workspace: Workspace) -> Path:
    """Return the file that is locked while the local server answers. Otherwise its port may be another program's."""
    return workspace.folder / ".label-studio-up.lock"


def sync_and_report(
    workspace: Workspace,
    studio: Studio,
    say: Say,
    if_taken: IfTaken = IfTaken.REFUSE,
    after_pull: Callable[[], None] = lambda: None,
) -> list[Synced]:
    """Sync, and say what changed, if anything did."""
    projects = sync(workspace, studio, if_taken, after_pull)
    for project in projects:
        if project.pulled.decisions or project.pushed.added or project.pushed.removed:
            say(_summary(project))
        for note in project.pulled.notes:
            say(note)
    return projects


class Syncer:
    """Syncs repeatedly over one connection, and reports each error once."""

    def __init__(self, workspace: Workspace, say: Say) -> None:
        self._workspace, self._say = workspace, say
        self._connected: tuple[tuple[str, str], Studio] | None = None
        self._last_error: str | None = None
        self._projects: list[int] = []
        self._polled: object = None
        self._rest_until = 0.0

    def poll(self) -> None:
        """Sync, unless neither the workspace nor Label Studio has changed since the last poll's sync began."""
        polled, self._polled = self._polled, None
        with self._reporting_errors(), (studio := self._studio()).translating_errors():
            versions = self._workspace.database.backend.data_version(), studio.data_version(self._projects)
        if versions != polled or time.monotonic() > self._rest_until:
            self.sync()
            self._rest_until = time.monotonic() + _LONGEST_REST_SECONDS
        self._polled = versions

    def sync(self) -> str:
        """Sync, and return a summary. A retraining that the new answers make due does not wait for the push."""
        with self._reporting_errors():
            ask = partial(retraining.ask_if_due, self._workspace)
            projects = sync_and_report(self._workspace, self._studio(), self._say, after_pull=ask)
        self._projects = [project.project for project in projects]
        urls, waiting = {p.queue.name: p.url for p in projects}, {p.queue.name: p.pushed.waiting for p in projects}
        studio_state.note(self._workspace.database, trouble=None, urls=urls, waiting=waiting)
        if self._last_error:
            self._say("Syncing works again.")
        self._last_error = None
        return " ".join(map(_summary, projects))

    def close(self) -> None:
        if self._connected:
            self._connected[1].http.close()
        self._connected = None

    @contextmanager
    def _reporting_errors(self) -> Iterator[None]:
        database = self._workspace.database
        try:
            yield
        except NotRunningError:
            raise
        except TermtideError as error:
            studio_state.note(database, trouble=str(error))
            if self._last_error != str(error):
                self._say(f"Syncing failed and will be tried again. {error}")
            self._last_error = str(error)
            raise
        except Exception as error:
            studio_state.note(database, trouble=f"Syncing failed with {type(error).__name__}. See the service's log.")
            raise

    def _studio(self) -> Studio:
        address = configured_address(self._workspace) or self._local_address()
        if not self._connected or self._connected[0] != address:
            self.close()
            with ExitStack() as stack:
                studio = stack.enter_context(Studio(*address))
                studio.check()
                stack.pop_all()
            self._connected = address, studio
        return self._connected[1]

    def _local_address(self) -> tuple[str, str]:
        try:
            with file_lock(up_file(self._workspace), wait=False):
                trouble = studio_state.read(self._workspace.database).trouble
        except BusyError:
            server = local_server(self._workspace, 0, self._say)
            return server.url, server.credentials.token
        raise NotRunningError(trouble or "Label Studio is not running. `termtide serve` starts it.")


def _summary(project: Synced) -> str:
    pulled, pushed = project.pulled, project.pushed
    return (
        f"{project.queue.name.capitalize()}s: {pulled.decisions} recorded, {pushed.added} added, "
        f"{pushed.removed} removed, {pushed.waiting} waiting."
    )
