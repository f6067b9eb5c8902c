"""Temporary changes to process-wide state, so that a program that imports Termtide keeps its own settings."""

import sys
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import AbstractContextManager, ContextDecorator, ExitStack, contextmanager, nullcontext
from functools import cache
from importlib import import_module
from inspect import isfunction
from typing import Any

# Set by the command line and the workers, which have no host and so may change the process for good.
owned = threading.Event()


class _Hider:
    """An import hook that makes some modules seem missing to the thread that made it."""

    def __init__(self, names: Collection[str]) -> None:
        self._names, self._thread = names, threading.get_ident()

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._names and threading.get_ident() == self._thread:
            raise ModuleNotFoundError(f"{name} is hidden.", name=name)


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """Make these modules seem missing to this thread during the block, unless they are already imported."""
    hider = _Hider(modules)
    # A new list each time, since another thread may be going through the old one.
    sys.meta_path = [hider, *sys.meta_path]
    try:
        yield
    finally:
        sys.meta_path = [finder for finder in sys.meta_path if finder is not hider]


@contextmanager
def private_copy(package: str) -> Iterator[bool]:
    """Drop what the block imports of a pure Python package from `sys.modules`, so that later imports load it anew.

    Yields False if the host program has already imported it, in which case the block gets the host's copy.
    """
    private = package not in sys.modules
    try:
        yield private
    finally:
        for name in [*sys.modules] if private else []:
            if name.partition(".")[0] == package:
                del sys.modules[name]


class SharedSetting(ContextDecorator):
    """A context manager that holds a process-wide setting while any thread is inside, and then restores it."""

    def __init__(self, setting: Callable[[], AbstractContextManager[object]]) -> None:
        self._setting, self._held, self._users, self._lock = setting, ExitStack(), 0, threading.RLock()

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._held.enter_context(self._setting())
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                self._held.close()


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    # It knows only the libraries that are loaded, and NumPy and SciPy each bring their own OpenBLAS.
    import_module("scipy.linalg")
    return ThreadpoolController()


# In a process of our own the environment has seen to it, which spares a command those imports.
_one_blas_thread = SharedSetting(
    lambda: nullcontext() if owned.is_set() else _thread_pools().limit(limits=1, user_api="blas")
)


def reproducible[T](service: type[T]) -> type[T]:
    """Make a class's public methods run with one BLAS thread, since sums differ with the number of threads."""
    for name, method in vars(service).items():
        if isfunction(method) and not name.startswith("_"):
            setattr(service, name, _one_blas_thread(method))
    return service
