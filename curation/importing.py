"""Importing a library without the slow ones that it takes up if it finds them."""

import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager


class _Hider(threading.local):
    names: Collection[str] = ()

    def find_spec(self, name: str, *_: object) -> None:
        if name in self.names:
            raise ModuleNotFoundError(f"{name} is hidden.", name=name)


sys.meta_path.insert(0, _hider := _Hider())


@contextmanager
def without(*modules: str) -> Iterator[None]:
    """Those that are not imported yet seem to be missing, to this thread alone."""
    before, _hider.names = _hider.names, {*_hider.names, *modules}
    try:
        yield
    finally:
        _hider.names = before
