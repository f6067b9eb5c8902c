"""What locks have in common, on either database."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

# Tells whether a lock is still held. A database server drops its locks when it restarts.
type Held = Callable[[], bool]


class BusyError(Exception):
    """Another process or thread holds the lock."""


@contextmanager
def file_lock(file: Path, wait: bool) -> Iterator[Held]:
    lock = FileLock(file)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise BusyError(file.name) from None
    try:
        yield lambda: True
    finally:
        lock.release()
