"""Keeping the local Label Studio up. While it is not, the service goes on without it."""

import time
from contextlib import ExitStack

from api.jobs import studio_state
from api.jobs.syncing import up_file
from api.messages import say
from curation import TermtideError, Workspace
from labeling.installation import previous_log_file
from labeling.reaching import local_server
from models.locks import file_lock

_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 2, 300


class LocalStudio:
    def __init__(self, workspace: Workspace, port: int) -> None:
        self.server, self._workspace = local_server(workspace, port, say), workspace
        self._up: ExitStack | None = None
        self._last_error: str | None = None
        self._pause, self._next_try = _FIRST_PAUSE_SECONDS, 0.0

    def ensure_running(self) -> bool:
        """Start the server unless it runs, and return whether it does. That takes seconds, or a minute on first use."""
        if self._up and self.server.is_running:
            return True
        if self._up:
            say(f"Label Studio has ended unexpectedly. Its log will be kept as {previous_log_file(self.server.folder)}")
        self.close()
        if time.monotonic() < self._next_try:
            return False
        studio_state.note(self._workspace.database, trouble=self._last_error or "Label Studio is starting.")
        try:
            with ExitStack() as stack:
                stack.enter_context(self.server)
                stack.enter_context(file_lock(up_file(self._workspace), wait=True))
                self._up = stack.pop_all()
        except (TermtideError, OSError) as error:
            self._failed(str(error))
            return False
        self._last_error, self._pause = None, _FIRST_PAUSE_SECONDS
        return True

    def close(self) -> None:
        if self._up:
            self._up.close()
        self._up = None

    def _failed(self, cause: str) -> None:
        if cause != self._last_error:
            say(f"Label Studio could not be started, and will be tried again. {cause}")
        self._last_error, self._next_try = cause, time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE_SECONDS)
        studio_state.note(self._workspace.database, trouble=cause)
