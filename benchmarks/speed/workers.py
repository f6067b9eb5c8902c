"""One worker against two, each on a core of its own, with PostgreSQL on the same machine."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from api.jobs.client import Jobs, JobStatus
from benchmarks.sitting import TERMTIDE, batches
from benchmarks.speed.ingests import BATCH
from curation import ReadingOptions, Workspace
from curation.settings import write_setting
from tests.postgresql import Server

_BATCHES = 4


def compare(data: Path, scratch: Path) -> None:
    """With several batches, one worker analyses ahead while the other scores."""
    warming, single, several = batches(data, 512, BATCH, _BATCHES * BATCH)
    seconds = []
    with Server() as server:
        for count in (1, 2):
            write_setting(folder := scratch / f"workers-{count}", "database_url", server.new_database())
            with ExitStack() as stack:
                jobs = Jobs(Workspace.open(folder))
                stack.callback(jobs.workspace.close)
                for core in sorted(os.sched_getaffinity(0))[:count]:
                    command = ["taskset", "--cpu-list", str(core), *TERMTIDE, "--workspace", str(folder), "worker"]
                    stack.callback(stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL)).terminate)
                seconds.append([_ingest(jobs, file) for file in (warming, single, several)][1:])
    for what, one, two in zip(("One batch", f"{_BATCHES} batches"), *seconds, strict=True):
        print(f"{what} of {BATCH:,} reports: {one:.1f} s on one worker, {two:.1f} s on two, {one / two:.2f} times")


def _ingest(jobs: Jobs, file: tuple[str, bytes]) -> float:
    started, job = time.perf_counter(), jobs.ingest([file], options=ReadingOptions(split=str(BATCH)))
    while (current := jobs.get(job.id)) and current.status in (JobStatus.WAITING, JobStatus.RUNNING):
        time.sleep(0.1)
    if current is None or current.error:
        raise SystemExit(f"A job failed: {current}")
    return time.perf_counter() - started
