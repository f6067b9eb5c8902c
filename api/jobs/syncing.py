"""Syncing with Label Studio, for the sync job and the poll."""

from contextlib import ExitStack
from pathlib import Path

from api.jobs import studio_state
from curation import TermtideError, Workspace
from labeling.connection import LabelStudioError, Studio
from labeling.ownership import IfTaken
from labeling.reaching import Say, configured_address, local_server
from labeling.syncing import Synced, sync
from models.locks import BusyError, file_lock


class NotRunningError(LabelStudioError):
    """The local Label Studio is not up. Whoever starts it reports why."""


def up_file(workspace: Workspace) -> Path:
    """Return the file that is locked while the local server answers. Otherwise its port may be another program's."""
    return workspace.folder / ".label-studio-up.lock"


def sync_and_report(workspace: Workspace, studio: Studio, say: Say, if_taken: IfTaken = IfTaken.REFUSE) -> list[Synced]:
    """Sync, and say what changed, if anything did."""
    projects = sync(workspace, studio, if_taken)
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

    def sync(self) -> str:
        database = self._workspace.database
        try:
            projects = sync_and_report(self._workspace, self._studio(), self._say)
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
        urls, waiting = {p.queue.name: p.url for p in projects}, {p.queue.name: p.pushed.waiting for p in projects}
        studio_state.note(database, trouble=None, urls=urls, waiting=waiting)
        if self._last_error:
            self._say("Syncing works again.")
        self._last_error = None
        return " ".join(map(_summary, projects))

    def close(self) -> None:
        if self._connected:
            self._connected[1].http.close()
        self._connected = None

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
