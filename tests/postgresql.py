"""A throwaway PostgreSQL server, by default on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

import psycopg


def programs() -> Path | None:
    """Debian keeps the server's programs off the PATH."""
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return Path(found).parent if found else None


class Server:
    def __init__(self, address: str = "127.0.0.1") -> None:
        self._address = address

    def __enter__(self) -> Self:
        # PostgreSQL refuses to run as root, and another user cannot enter root's pytest folders.
        self._user = "nobody" if os.geteuid() == 0 else None
        self._folder, self.password = Path(tempfile.mkdtemp(prefix="termtide-postgresql-")), secrets.token_hex(12)
        (self._folder / "password").write_text(self.password)
        if self._user:
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, self._user)
        with socket.create_server((self._address, 0)) as probe:
            self._port = probe.getsockname()[1]
        login = "--username=termtide", "--pwfile=password", "--auth=scram-sha-256"
        self._run("initdb", *login, "--encoding=UTF8", "--locale=C", "--no-sync")
        (self._folder / "data" / "pg_hba.conf").write_text("host all all samenet scram-sha-256\n")
        self.control("start")
        return self

    def __exit__(self, *_: object) -> None:
        self.control("stop")
        shutil.rmtree(self._folder)

    def control(self, action: str) -> None:
        options = f"-p {self._port} -c listen_addresses={self._address} -c unix_socket_directories="
        self._run("pg_ctl", action, "--wait", "--mode=fast", "--log=log", f"--options={options}")

    def new_database(self, options: str = "") -> str:
        """Gives its URL."""
        server, name = f"postgresql://termtide:{self.password}@{self._address}:{self._port}", f"d{secrets.token_hex(6)}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} {options}")
        return f"{server}/{name}"

    def _run(self, program: str, *arguments: str) -> None:
        command = [str((programs() or Path()) / program), *arguments, "--pgdata=data"]
        done = subprocess.run(command, cwd=self._folder, user=self._user, capture_output=True, text=True, check=False)
        if done.returncode:
            raise RuntimeError(f"{program} failed: {done.stdout}{done.stderr}")
