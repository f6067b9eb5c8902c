"""Telling a task that is blocked for good from one that is only slow: a slow one uses the processor.

So does one that waits its turn, for a lock, the database or other workers, since those are all polled.
"""

import sys
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil


@dataclass(slots=True)
class _Task:
    """When a task was last seen to run, and the processor time that it had `used` by then."""

    moved_at: float
    used: float | None = None


class StallDetector:
    """Follows the processor time of each task's thread, and of the threads and processes that tasks have started."""

    def __init__(self) -> None:
        self._tasks: dict[threading.Thread, _Task] = {}
        # No task has started these threads.
        self._unrelated = set(threading.enumerate())

    @contextmanager
    def following(self) -> Iterator[None]:
        """Follow the calling thread during the block."""
        self._unrelated.add(thread := threading.current_thread())
        self._tasks[thread] = _Task(time.monotonic())
        try:
            yield
        finally:
            del self._tasks[thread]

    def moved_at(self) -> float:
        """Return the monotonic time since which every task has been seen to run."""
        now, tasks = time.monotonic(), self._tasks.copy()
        if not tasks:
            return now
        process = psutil.Process()
        seconds = {thread.id: thread.user_time + thread.system_time for thread in process.threads()}
        helpers = _helper_threads() - self._unrelated
        shared = _seconds_in_children(process) + sum(seconds.get(thread.native_id or 0, 0) for thread in helpers)
        for thread, task in tasks.items():
            if (used := round(seconds.get(thread.native_id or 0, 0) + shared, 3)) != task.used:
                task.used, task.moved_at = used, now
        return min(task.moved_at for task in tasks.values())


def _helper_threads() -> set[threading.Thread]:
    """Return all but the caller and DBOS's threads, which poll whatever the tasks do."""
    frames = sys._current_frames()

    def is_of_dbos(thread: threading.Thread) -> bool:
        stack = traceback.walk_stack(frames[thread.ident]) if thread.ident in frames else []
        modules = (frame.f_globals.get("__name__", "") for frame, _ in stack)
        return any(name.startswith("dbos") for name in (thread.name, *modules))

    return {thread for thread in threading.enumerate() if not is_of_dbos(thread)} - {threading.current_thread()}


def _seconds_in_children(process: psutil.Process) -> float:
    seconds = 0.0
    for child in process.children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(child.cpu_times()[:2])
    return seconds
