"""Reading a PDF in a process of its own.

PDFium unpacks a stream whole, however large that is, and is not thread-safe.
"""

import json
import os
import subprocess
import sys
import threading
import time

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File, Upload, bytes_of

_OUT_OF_MEMORY = 3
_SECONDS_BETWEEN_LOOKS = 0.01
_LIMITS = ("PDF_MEMORY_BYTES", "PDF_PAGES", "REPORT_CHARACTERS")


def read_pdf(file: File) -> tuple[str, list[int]]:
    """Return a PDF's text and the numbers of its scanned pages, from a subprocess with limited time and memory."""
    command = [sys.executable, "-P", "-m", __name__, *(str(getattr(limits, name)) for name in _LIMITS)]
    try:
        ended = subprocess.run(
            command, input=bytes_of(file), capture_output=True, timeout=limits.PDF_SECONDS, check=False
        )
    except subprocess.TimeoutExpired as error:
        raise InputError(f"{file}: reading it takes more than {limits.PDF_SECONDS} seconds, the limit.") from error
    if ended.returncode == _OUT_OF_MEMORY:
        raise InputError(f"{file}: it unpacks to more than {limits.megabytes(limits.PDF_MEMORY_BYTES)}, the limit.")
    if ended.returncode:
        raise InputError(f"{file}: it is damaged, or too large for the available memory.")
    answer = json.loads(ended.stdout)
    if "refusal" in answer:
        raise InputError(f"{file}{answer['refusal']}")
    return answer["text"], answer["scanned"]


def _answer() -> None:
    """Run the subprocess: read a PDF from standard input, and write its text or a refusal as JSON."""
    from curation.files.pdf import pdf_text

    for name, value in zip(_LIMITS, sys.argv[1:], strict=True):
        setattr(limits, name, int(value))
    # Nameless, so that a refusal begins where the file's name would end.
    file = Upload("", sys.stdin.buffer.read())
    threading.Thread(target=_watch_memory, daemon=True).start()
    try:
        text, scanned = pdf_text(file)
    except InputError as error:
        json.dump({"refusal": str(error)}, sys.stdout)
    else:
        json.dump({"text": text, "scanned": scanned}, sys.stdout)


def _watch_memory() -> None:
    """End this process if it passes the memory limit. It polls, since only Linux enforces `setrlimit` for memory."""
    import psutil

    process = psutil.Process()
    while process.memory_info().rss <= limits.PDF_MEMORY_BYTES:
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    os._exit(_OUT_OF_MEMORY)


if __name__ == "__main__":
    _answer()
