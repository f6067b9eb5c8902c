"""When Python's garbage collector runs. By default it goes through the libraries' million objects again and again."""

import atexit
import gc


def collect_rarely() -> None:
    """For long work, where only the total counts."""
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)


def collect_briefly() -> None:
    """For answering requests, where a rare collection would hold one up for a tenth of a second."""
    gc.freeze()
    gc.set_threshold(2000, 10, 10)
