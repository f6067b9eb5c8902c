"""Reading a file in a process of its own, with limited time and memory.

PDFium unpacks a stream whole, and is not thread-safe. calamine fills in every cell of the area that a sheet spans, and
ends its process if it cannot. A file of a few kilobytes can ask either for all of a machine's memory.
"""

import json
import os
import sys
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pkgutil import resolve_name
from subprocess import PIPE, Popen, TimeoutExpired
from typing import Any

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File, Upload

_SECONDS_BETWEEN_LOOKS = 0.01


def read_isolated(reader: str, file: File, content: bytes, memory_bytes: int) -> Any:
    """Return what a subprocess gets from `reader`, a "module:function" that takes a file and returns JSON values."""
    in_force = json.dumps({name: value for name, value in vars(limits).items() if name.isupper()})
    command = [sys.executable, "-P", "-m", __name__, reader, in_force]
    with Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE) as process, ThreadPoolExecutor(1) as pool:
        talk = pool.submit(process.communicate, content, limits.READING_SECONDS)
        try:
            # Watched from outside, since only Linux enforces `setrlimit`, and a library may hold Python's lock.
            while not wait([talk], _SECONDS_BETWEEN_LOOKS).done:
                if _memory_of(process.pid) > memory_bytes:
                    raise InputError(f"{file}: it unpacks to more than {limits.megabytes(memory_bytes)}, the limit.")
            written, _ = talk.result()
        except TimeoutExpired as error:
            most = f"{limits.READING_SECONDS} seconds"
            raise InputError(f"{file}: reading it takes more than {most}, the limit.") from error
        finally:
            process.kill()
    if process.returncode:
        raise InputError(f"{file}: it is damaged, or too large for the available memory.")
    answer = json.loads(written)
    if "refusal" in answer:
        raise InputError(f"{file}{answer['refusal']}")
    return answer["read"]


def _memory_of(pid: int) -> int:
    import psutil

    with suppress(psutil.NoSuchProcess):
        return int(psutil.Process(pid).memory_info().rss)
    return 0


def _answer(reader: str, in_force: str) -> None:
    """Run the subprocess: read a file from standard input, and write the result or a refusal as JSON."""
    vars(limits).update(json.loads(in_force))
    try:
        # Nameless, so that a refusal begins where the file's name would end.
        answer = {"read": resolve_name(reader)(Upload("", sys.stdin.buffer.read()))}
    except InputError as error:
        answer = {"refusal": str(error)}
    print(json.dumps(answer), flush=True)
    # Freeing millions of cells one by one would take seconds.
    os._exit(0)


if __name__ == "__main__":
    _answer(*sys.argv[1:])
