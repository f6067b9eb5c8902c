"""Keeping a workspace's files from the machine's other users.

The folder itself is left as it is, since one that was there before may have other uses.
"""

import stat
import threading
from contextlib import suppress
from pathlib import Path

PRIVATE = 0o600
_OWN_FILES = "termtide.sqlite*", "queues.sqlite*", "termtide.toml", ".*.lock", ".*.heartbeat", "backups", "label-studio"
_OTHERS = stat.S_IRWXG | stat.S_IRWXO
# Closing a file ends the whole process's POSIX locks on it, so no thread may open a database that is being created.
_creating = threading.Lock()


def create_private(file: Path) -> None:
    """Create an empty file that only its owner can use, unless the file exists."""
    with _creating, suppress(FileExistsError):
        file.touch(PRIVATE, exist_ok=False)


def make_private(folder: Path) -> None:
    """Take all rights to the workspace's own files and subfolders from everyone but their owner."""
    for path in (path for pattern in _OWN_FILES for path in folder.glob(pattern)):
        # A write-ahead log may be gone by now, and settings may be someone else's or on a read-only mount.
        with suppress(OSError):
            if (mode := stat.S_IMODE(path.stat().st_mode)) & _OTHERS:
                path.chmod(mode & ~_OTHERS)
