"""Settings of the whole process, which the Python API leaves to its caller.

By default, Python's garbage collector goes through the libraries' million objects again and again.
"""

import atexit
import gc
import os


def tune_for_long_work() -> None:
    """Where only the total counts. It must come before NumPy is imported."""
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    # After each product, OpenBLAS's threads would spin for 2^26 cycles, on cores that other steps need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")


def tune_for_requests() -> None:
    """A rare collection would hold a request up for a tenth of a second."""
    gc.freeze()
    gc.set_threshold(2000, 10, 10)
