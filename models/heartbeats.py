"""Heartbeats, by which a process that holds locks shows that it has not hung, and cutting off one that has.

They are kept outside the tables, since a hung process may be the very one that keeps others from writing.
"""

import json
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import psutil
from sqlalchemy import Engine, text

type Beat = Callable[[], object]

_MARK = "-- heartbeat "


@dataclass(frozen=True, slots=True)
class Heartbeat:
    """A process's heartbeat. `silence` is the seconds since its last beat, and `handle` its file or connection name."""

    name: str
    host: str
    pid: int
    silence: float
    handle: str

    def is_of(self, pid: int) -> bool:
        """Tell whether it belongs to the process with that id on this machine."""
        return (self.host, self.pid) == (socket.gethostname(), pid)


class FileHeartbeats:
    """Heartbeats for SQLite. Each is a file beside the database, which its process holds open and touches."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @contextmanager
    def beating(self, name: str) -> Iterator[Beat]:
        file = self._folder / f".{name}.heartbeat"
        file.touch(mode=0o600)
        try:
            with file.open("w") as opened:
                print(_identity(name), file=opened, flush=True)
                yield partial(os.utime, file)
        finally:
            file.unlink(missing_ok=True)

    def all(self) -> list[Heartbeat]:
        """Return the heartbeats in order of name, including those that killed processes have left."""
        found = []
        for file in sorted(self._folder.glob(".*.heartbeat")):
            # It may be just being written, or deleted.
            with suppress(FileNotFoundError, ValueError):
                name, host, pid = json.loads(file.read_text())
                found.append(Heartbeat(name, host, pid, time.time() - file.stat().st_mtime, str(file.resolve())))
        return found

    def cut_off(self, heartbeat: Heartbeat) -> bool:
        """Kill its process, since nothing else frees a file's lock, and return whether that could be done."""
        with suppress(psutil.Error):
            process = psutil.Process(heartbeat.pid)
            # In another container, or after the process has ended, the number may be someone else's.
            if heartbeat.handle in {file.path for file in process.open_files()}:
                process.kill()
                return True
        return False


class ServerHeartbeats:
    """Heartbeats for PostgreSQL. Each is a connection that repeats a statement, by the server's clock."""

    def __init__(self, engine: Engine, unpooled: Engine) -> None:
        self._engine, self._unpooled = engine, unpooled

    @contextmanager
    def beating(self, name: str) -> Iterator[Beat]:
        with self._unpooled.connect().execution_options(no_parameters=True) as connection:
            beat = partial(connection.exec_driver_sql, f"{_MARK}{_identity(name)}\nSELECT 1")
            beat()
            yield beat

    def all(self) -> list[Heartbeat]:
        """Return the heartbeats in order of name."""
        query = text(
            "SELECT query, extract(epoch FROM clock_timestamp() - state_change), application_name FROM pg_stat_activity"
            " WHERE datname = current_database() AND starts_with(query, :mark) ORDER BY query"
        )
        found = []
        with self._engine.connect() as connection:
            for statement, silence, application in connection.execute(query, {"mark": _MARK}):
                name, host, pid = json.loads(statement.splitlines()[0].removeprefix(_MARK))
                found.append(Heartbeat(name, host, pid, float(silence), application))
        return found

    def cut_off(self, heartbeat: Heartbeat) -> bool:
        """End all connections of its process, and so its locks and transactions. Return whether there were any."""
        query = text(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
            " WHERE datname = current_database() AND application_name = :application"
        )
        with self._engine.connect() as connection:
            return any(connection.scalars(query, {"application": heartbeat.handle}).all())


def _identity(name: str) -> str:
    return json.dumps([name, socket.gethostname(), os.getpid()])
