"""Settings of the whole process, which the Python API leaves to its caller.

By default, Python's garbage collector goes through the libraries' million objects again and again.
"""

import atexit
import ctypes
import gc
import os
import sys

from curation import host

# glibc's M_TRIM_THRESHOLD, M_MMAP_THRESHOLD and M_ARENA_MAX. By default it hands each large array back to the system,
# and then has the next one's pages made and cleared one by one.
_ALLOCATION = {-1: 2**29, -3: 2**28, -8: 1}


def tune_for_long_work() -> None:
    """Mark the process as Termtide's own, and tune it for throughput. Call it before NumPy is imported."""
    host.owned.set()
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    # OpenBLAS's sums differ with the number of threads, and idle ones spin on cores that other steps need.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    if sys.platform == "linux":
        for option, value in _ALLOCATION.items():
            ctypes.CDLL(None).mallopt(option, value)


def tune_for_requests() -> None:
    """Make garbage collections frequent and short. A rare one would hold a request up for 0.1 s."""
    gc.freeze()
    gc.set_threshold(2000, 10, 10)
