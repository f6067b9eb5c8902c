"""Steps that do not depend on each other run side by side, since their libraries leave Python's lock free."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def meanwhile[T](work: Callable[..., T], *arguments: object) -> Iterator[Future[T]]:
    """The block ends when the work has, and raises what the work raised."""
    with ThreadPoolExecutor(1) as thread:
        yield (working := thread.submit(work, *arguments))
        working.result()


@contextmanager
def afterwards[T](work: Callable[..., T], *arguments: object) -> Iterator[Future[T]]:
    """In place of `meanwhile`, where there may not be memory for both."""
    yield (working := Future[T]())
    working.set_result(work(*arguments))
