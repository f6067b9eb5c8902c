"""One worker against two, each on a core of its own, with PostgreSQL on the same machine."""

import os
import subprocess
import time
from contextlib import ExitStack
from pathlib import Path

from api.jobs import Job, Jobs, JobStatus
from benchmarks.sitting import TERMTIDE, batches
from curation import Workspace
from curation.settings import write_setting
from curation.shares import ANALYSING
from tests.postgresql import Server


def compare(data: Path, scratch: Path, reports: int) -> None:
    warming, timed = batches(data, 512, reports)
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
                _follow(jobs, jobs.ingest([warming]))
                seconds.append(_follow(jobs, jobs.ingest([timed])))
    for what, one, two in zip(("The analysis", "The whole ingest"), *seconds, strict=True):
        print(f"{what} of {reports:,} reports: {one:.1f} s on one worker, {two:.1f} s on two, {one / two:.2f} times")


def _follow(jobs: Jobs, job: Job) -> tuple[float, float]:
    """The seconds of its analysis, and of all of it."""
    started = last = time.perf_counter()
    analysing = 0.0
    while (current := jobs.get(job.id)) and current.status in (JobStatus.WAITING, JobStatus.RUNNING):
        time.sleep(0.1)
        analysing += (time.perf_counter() - last) * (current.step == ANALYSING)
        last = time.perf_counter()
    if current is None or current.error:
        raise SystemExit(f"A job failed: {current}")
    return analysing, last - started
