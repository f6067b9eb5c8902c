"""File locks, and the error that a lock of either database raises when it is taken."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from models.privacy import PRIVATE


class BusyError(Exception):
    """Another process or thread holds the lock."""


@contextmanager
def file_lock(file: Path, wait: bool) -> Iterator[None]:
    lock = FileLock(file, mode=PRIVATE)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise BusyError(file.name) from None
    try:
        yield
    finally:
        lock.release()
