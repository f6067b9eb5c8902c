"""A workspace's local Label Studio, with its data and credentials in one folder. On loopback, unless set otherwise."""

import json
import secrets
import shutil
import subprocess
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Self

import httpx
from filelock import FileLock, Timeout

from curation.errors import TermtideError
from curation.settings import read_settings
from labeling.addresses import HOST, free_port, network_variables
from labeling.installation import DATABASE, failure, install
from models.privacy import PRIVATE

FOLDER = "label-studio"
START_PATIENCE_SECONDS = 600


class AlreadyRunningError(TermtideError):
    """Another process runs a Label Studio on this folder."""


@dataclass(frozen=True)
class Credentials:
    email: str = "curator@termtide.localhost"
    password: str = field(default_factory=lambda: secrets.token_urlsafe(12), repr=False)
    token: str = field(default_factory=lambda: secrets.token_hex(20), repr=False)


class LocalServer:
    """A Label Studio that runs during a `with` block. `folder` is in a workspace. Port 0 means any free one."""

    def __init__(self, folder: Path, port: int, say: Callable[[str], None]) -> None:
        self.folder, self.port, self._say = folder, port, say
        self.credentials_file = folder / "credentials.json"
        self._port_file = folder / "port"
        self._lock = FileLock(folder.with_name(f".{folder.name}-server.lock"), mode=PRIVATE)
        self._process: subprocess.Popen[bytes] | None = None

    @property
    def url(self) -> str:
        """The address at which any process last started it."""
        return f"http://{HOST}:{self._port_file.read_text() if self._port_file.exists() else self.port}"

    @property
    def credentials(self) -> Credentials:
        try:
            return Credentials(**json.loads(self.credentials_file.read_text("utf-8")))
        except (OSError, ValueError, TypeError) as error:
            raise TermtideError(
                f"{self.credentials_file} cannot be read. Without it, the next start generates new credentials."
            ) from error

    @property
    def is_running(self) -> bool:
        """Whether the process that this object started is alive."""
        return self._process is not None and self._process.poll() is None

    @property
    def is_taken(self) -> bool:
        """Whether any process runs it."""
        try:
            with FileLock(self._lock.lock_file, mode=PRIVATE, blocking=False):
                return False
        except Timeout:
            return True

    def __enter__(self) -> Self:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            raise AlreadyRunningError(f"This workspace's Label Studio is already running, at {self.url}.") from None
        try:
            self.keep_running()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._lock.release()

    def keep_running(self) -> None:
        """Start the server unless it runs, and return when it answers."""
        if self.is_running:
            return
        self.stop()
        variables = network_variables(read_settings(self.folder.parent))
        for address in variables["TERMTIDE_ADDRESSES"].split():
            self.port = free_port(address, self.port)
        installation = install(self._say)
        self._say("Starting Label Studio.")
        self._prepare(installation.empty_database)
        variables |= {f"TERMTIDE_{name.upper()}": value for name, value in asdict(self.credentials).items()}
        self._process = installation.launch(self.folder, str(self.port), **variables)
        deadline = time.monotonic() + START_PATIENCE_SECONDS
        while not self.answers():
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise failure("Label Studio did not start", self.folder)
            time.sleep(0.2)

    def stop(self) -> None:
        # It has no orderly shutdown to wait for, and SQLite keeps what was committed.
        if self._process:
            with self._process:
                self._process.kill()
            self._process = None

    def _prepare(self, empty_database: Path) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._port_file.write_text(str(self.port))
        unfinished = self.folder / "unfinished"
        if not self.credentials_file.exists():
            unfinished.unlink(missing_ok=True)
            unfinished.touch(mode=0o600)
            unfinished.write_text(json.dumps(asdict(Credentials()), indent=2) + "\n", "utf-8")
            unfinished.replace(self.credentials_file)
        if not (self.folder / DATABASE).exists():
            # SQLite would replay a deleted database's log onto the new one.
            for leftover in self.folder.glob(f"{DATABASE}-*"):
                leftover.unlink()
            shutil.copyfile(empty_database, unfinished)
            unfinished.replace(self.folder / DATABASE)

    def answers(self) -> bool:
        try:
            return httpx.get(f"{self.url}/health", timeout=30, trust_env=False).is_success
        except httpx.TransportError:
            return False
