"""Label Studio's own environment, which all of a user's workspaces share. Its pins conflict with ours."""

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock
from platformdirs import user_cache_path
from uv import find_uv_bin

from curation.errors import TermtideError

VERSION = "1.23.2"
_PINS = Path(__file__).with_name("server-pins.txt")
DATABASE = "label_studio.sqlite3"
# Where its data folder keeps a copy of every export, and the snapshots.
EXPORTS = ("export", "media/export")

# Label Studio obeys bare names such as HOST, DEBUG and DATABASE_NAME, so it inherits only these.
_INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "TEMP", "LD_LIBRARY_PATH", "SYSTEMROOT", "USERPROFILE")
_PRIVATE = {
    "CORS_ALLOW_ALL_ORIGINS": "false",
    "DISABLE_SIGNUP_WITHOUT_LINK": "true",
    "COLLECT_ANALYTICS": "false",
    "LATEST_VERSION_CHECK": "false",
    "SENTRY_DSN": "",
    "FRONTEND_SENTRY_DSN": "",
    "LOG_LEVEL": "WARNING",
}


@dataclass(frozen=True)
class Installation:
    folder: Path

    @property
    def python(self) -> Path:
        return self.folder / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    @property
    def empty_database(self) -> Path:
        """A migrated database that each new workspace copies. It is written last, so it marks a whole installation."""
        return self.folder / DATABASE

    @property
    def is_whole(self) -> bool:
        return self.empty_database.exists() and self.python.exists()

    def launch(self, data: Path, *arguments: str, **variables: str) -> subprocess.Popen[bytes]:
        """Start `server_process` on a data folder. It ends when its standard input closes."""
        inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        # It may tell why the last run ended.
        with suppress(FileNotFoundError):
            log_file(data).replace(previous_log_file(data))
        with log_file(data).open("wb") as log:
            return subprocess.Popen(
                # Without -I, our modules beside the script would shadow Label Studio's `projects` and `tasks`.
                [self.python, "-I", "-u", Path(__file__).with_name("server_process.py"), *arguments],
                env=inherited | _PRIVATE | {"BASE_DATA_DIR": str(data.resolve())} | variables,
                stdin=subprocess.PIPE,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )


def cached(cache: Path | None = None) -> Installation:
    """Return the installation in the user's cache, whether or not it exists yet."""
    return Installation(
        (cache or user_cache_path("termtide")) / f"label-studio-{VERSION}-{sys.implementation.cache_tag}"
    )


def install(say: Callable[[str], None], cache: Path | None = None) -> Installation:
    """Install Label Studio, unless that has been done. An interrupted installation starts afresh."""
    installation = cached(cache)
    installation.folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(installation.folder.with_name("label-studio.lock")):
        if installation.is_whole:
            return installation
        say(f"Installing Label Studio {VERSION} (about 800 MB) in {installation.folder}. This happens once.")
        shutil.rmtree(installation.folder, ignore_errors=True)
        _uv("venv", "--no-project", "--python", sys.executable, installation.folder)
        # On standard input, since uv would cut a path at its spaces.
        wanted = "--compile-bytecode", "--no-deps", "--requirements", "-"
        _uv("pip", "install", "--python", installation.python, *wanted, given=_PINS.read_text("utf-8"))
        say("Preparing Label Studio's database. Its migrations take a minute or two, this once.")
        data = installation.folder / "first-start"
        data.mkdir()
        with installation.launch(data) as process:
            if process.wait():
                raise failure("Label Studio could not prepare its database", data)
        (data / DATABASE).replace(installation.empty_database)
    return installation


def log_file(data: Path) -> Path:
    return data / "server.log"


def previous_log_file(data: Path) -> Path:
    return data / "previous.log"


def failure(what: str, data: Path) -> TermtideError:
    """Return an error that quotes the last line of the server's log."""
    last_line = log_file(data).read_text("utf-8", "replace").strip().rpartition("\n")[2]
    return TermtideError(f"{what}. Its log, {log_file(data)}, ends: {last_line}")


def _uv(*arguments: str | Path, given: str = "") -> None:
    # In the current folder, uv would apply the settings of whatever project lives there.
    done = subprocess.run(
        [find_uv_bin(), "--quiet", *arguments],
        input=given,
        cwd=Path.home().anchor,
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        raise TermtideError(
            f"Label Studio could not be installed. Try again, or set label_studio_url to use your own.\n{done.stderr}"
        )
