"""Running steps side by side in threads, which pays since their libraries release the interpreter's lock."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager


@contextmanager
def in_background[T](work: Callable[..., T], *arguments: object) -> Iterator[Future[T]]:
    """Run `work` in a thread during the block, and raise what it raised."""
    with ThreadPoolExecutor(1) as thread:
        yield (working := thread.submit(work, *arguments))
        working.result()


@contextmanager
def afterwards[T](work: Callable[..., T], *arguments: object) -> Iterator[Future[T]]:
    """Run `work` after the block, in place of `in_background` where there may not be memory for both."""
    yield (working := Future[T]())
    working.set_result(work(*arguments))
