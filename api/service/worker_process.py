"""A worker as a process. The service has its own, so that no job shares an interpreter with the web server."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

from api.messages import say
from api.tuning import tune_for_long_work
from curation.errors import TermtideError, without_text

if TYPE_CHECKING:
    from curation import Workspace

_NICENESS = 5
_WATCH_SECONDS, _LONGEST_PAUSE_SECONDS = 0.5, 30


@contextmanager
def supervised_worker(workspace: Workspace) -> Iterator[None]:
    """Run the service's worker during the block, and start another whenever it dies or hangs."""
    stop = threading.Event()
    thread = threading.Thread(target=_supervise, args=(workspace, stop), daemon=True)
    thread.start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def work(folder: Path, *, serving: bool) -> NoReturn:
    """Run a worker in this process, and exit as soon as it stops, even in mid-task.

    Another worker takes over, and one that has lost its locks must not go on.
    """
    from sqlalchemy.exc import OperationalError

    from api.jobs.worker import COMPUTING, SERVING, Worker
    from curation import Workspace
    from curation.text.analysers import check_models

    code = 1
    try:
        workspace = Workspace.open(folder, create=False)
        if not serving:
            with workspace.database.read() as session:
                check_models(session, workspace.settings)
        worker = Worker(workspace, SERVING if serving else COMPUTING, say).__enter__()
        if serving:
            worker.start_schedules()
        else:
            say(f"Taking jobs as {worker.name}. Ctrl+C stops.")
        # In a thread, since the database's driver turns an interrupt amid a query into an error.
        ThreadPoolExecutor(1).submit(worker.run).result()
    except KeyboardInterrupt:
        say("Stopped.")
        code = 0
    except (TermtideError, OperationalError) as error:
        say(f"Error: {getattr(error, 'orig', error)}")
    except Exception as error:  # noqa: BLE001
        say(without_text(error))
    finally:
        os._exit(code)


def _supervise(workspace: Workspace, stop: threading.Event) -> None:
    # Without -P, a folder called `api` or `models` in the current one would be imported.
    command, pause = [sys.executable, "-P", "-m", __name__, str(workspace.folder)], 0.5
    while True:
        started = time.monotonic()
        with subprocess.Popen(command, stdin=subprocess.PIPE) as process:
            _watch_for_hangs(workspace, process, stop)
            process.kill()
        pause = 1 if time.monotonic() - started > _LONGEST_PAUSE_SECONDS else min(2 * pause, _LONGEST_PAUSE_SECONDS)
        if stop.wait(pause):
            return
        say(f"The worker ended with status {process.returncode}. Starting another.")


def _watch_for_hangs(workspace: Workspace, process: subprocess.Popen[bytes], stop: threading.Event) -> None:
    """Cut off whichever worker hangs, until this one has ended or been cut off, or `stop` is set."""
    from sqlalchemy.exc import SQLAlchemyError

    from api.jobs.hung_workers import Watchdog

    watchdog, has_begun = Watchdog(workspace, say), False
    while process.poll() is None and not stop.wait(_WATCH_SECONDS):
        with suppress(SQLAlchemyError, OSError):
            watchdog.look()
            is_listed = any(one.is_of(process.pid) for one in workspace.database.backend.heartbeats.all())
            if has_begun and not is_listed:
                return
            has_begun = is_listed


def _end_with_parent() -> None:
    # The pipe closes however the parent ends, SIGKILL included.
    while os.read(sys.stdin.fileno(), 1):
        pass
    os._exit(0)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    if hasattr(os, "nice"):
        os.nice(_NICENESS)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    tune_for_long_work()
    work(Path(sys.argv[1]), serving=True)
