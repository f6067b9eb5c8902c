"""Running and timing whole processes, as a user starts them."""

import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks.sitting import TERMTIDE, verdict_on


@dataclass(frozen=True, slots=True)
class Run:
    seconds: float
    megabytes: float
    output: bytes

    def __str__(self) -> str:
        return f"{self.seconds:6.2f} s {self.megabytes:6,.0f} MB"

    @property
    def rows(self) -> list[dict[str, Any]]:
        return [json.loads(line) for line in self.output.splitlines()]


def timed(*command: object) -> Run:
    """With the peak of its resident memory."""
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as messages:
        started = time.perf_counter()
        process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=messages)
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - started, os.waitstatus_to_exitcode(status)
        output.seek(0)
        messages.seek(0)
        if process.returncode:
            raise SystemExit(f"{command} failed:\n{messages.read().decode()}")
        return Run(seconds, usage.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10), output.read())


def termtide(workspace: Path, *words: object) -> Run:
    return timed(*TERMTIDE, "--workspace", workspace, *words)


def ingest(workspace: Path, batch: tuple[str, bytes]) -> Run:
    (file := workspace.with_name(batch[0])).write_bytes(batch[1])
    return termtide(workspace, "ingest", file)


def review(workspace: Path, terms: int = 200, topics: int = 20) -> Run:
    """Decides on the head of both queues, and gives the run of `terms decide`."""
    for noun, limit in (("topics", topics), ("terms", terms)):
        rows = termtide(workspace, noun, "list", "--status", "pending", "--limit", limit, "--format", "jsonl").rows
        lines = (f"{row['id']},{verdict_on(row['id'])}\n" for row in rows)
        (file := workspace.with_name("decisions.csv")).write_text("id,decision\n" + "".join(lines))
        run = termtide(workspace, noun, "decide", file)
    return run
