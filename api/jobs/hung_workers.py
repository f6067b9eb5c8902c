"""Finding workers whose heartbeat has stopped, and cutting them off so that others take over their work."""

import os
import time
from collections.abc import Iterator

from curation import Workspace
from curation.doctor import Check
from labeling.reaching import Say
from models.heartbeats import Heartbeat
from models.locks import BusyError


def hung_workers(workspace: Workspace) -> list[Heartbeat]:
    """Return the workers that still hold their lock, but have been silent for `hung_after_seconds`."""
    heartbeats, limit = workspace.database.backend.heartbeats.all(), workspace.settings.hung_after_seconds
    return [one for one in heartbeats if one.silence > limit and _is_running(workspace, one.name)]


def check_workers(workspace: Workspace) -> Iterator[Check]:
    """Yield a finding of `termtide doctor` for each hung worker."""
    remedy = "`termtide serve` or another worker will end it and take over its jobs. If none runs, kill that process."
    for hung in hung_workers(workspace):
        yield Check("Worker", f"{_describe(hung)} has hung: it has been silent for {hung.silence:,.0f} s.", remedy)


class Watchdog:
    """Cuts off a hung worker once it has seen it hang for as long again.

    It goes by its own clock, so a machine that wakes from sleep gives its workers time to be heard.
    """

    def __init__(self, workspace: Workspace, say: Say) -> None:
        self._workspace, self._say = workspace, say
        self._since: dict[tuple[str, int], float] = {}

    def look(self) -> None:
        """Cut off the workers whose time is up. Call it every second or so."""
        now = time.monotonic()
        hung = {(one.handle, one.pid): one for one in hung_workers(self._workspace) if not one.is_of(os.getpid())}
        self._since = {key: self._since.get(key, now) for key in hung}
        for key, worker in hung.items():
            is_due = now - self._since[key] > self._workspace.settings.hung_after_seconds
            if is_due and self._workspace.database.backend.heartbeats.cut_off(worker):
                self._say(f"{_describe(worker)} had hung, and was cut off. Its jobs go to the next worker.")


def _describe(worker: Heartbeat) -> str:
    return f"{worker.name} (process {worker.pid} on {worker.host})"


def _is_running(workspace: Workspace, name: str) -> bool:
    try:
        with workspace.database.lock(name, wait=False):
            return False
    except BusyError:
        return True
