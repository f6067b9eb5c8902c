"""Whether SIGKILL changes any result: python -m benchmarks.kills DATA_FOLDER [--postgresql] [--reports N] [--rounds N]

Runs one script twice: ingest, rounds of answering in Label Studio, syncing and retraining, then a second ingest. The
second time, the service and its worker are killed in turn, at 8 moments of the ingests and in each sync and retraining.
A kill counts only if its job was still running. It exits with 1 if a kill missed or the results differ.
"""

import argparse
import signal
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import psutil

from api.jobs.client import Job, JobStatus
from benchmarks.sitting import Sitting, batches, label_studio, sitting
from curation import Workspace
from curation.pipeline.ingest import LOADING
from curation.pipeline.shards import ANALYSING
from tests.postgresql import Server

# A job's step, and whether any of it is done.
type Phase = tuple[str | None, bool]
# A phase, and how far into it, as a share of the worker's processor time there when undisturbed.
type Moment = tuple[Phase, float]

INGESTS: list[list[Moment]] = [
    [
        ((LOADING, False), 0.1),
        ((ANALYSING, True), 0.3),
        (("Finding terms", False), 0.6),
        (("Finding topics", False), 0.5),
    ],
    [
        # An ingest retrains during its analysis.
        ((ANALYSING, False), 0.5),
        ((ANALYSING, True), 0.3),
        (("Finding terms", False), 0.3),
        (("Finding topics", False), 0.1),
    ],
]
ANSWERS, QUEUE = 8, 50


class Run:
    """Without `durations`, it measures them. With them, it kills."""

    def __init__(self, service: Sitting, durations: dict[str, dict[Phase, float]] | None) -> None:
        self.service, self.killing, self.durations = service, durations is not None, durations or {}
        self.kills: list[bool] = []

    def script(self, files: list[tuple[str, bytes]], rounds: int) -> dict[str, Any]:
        service, jobs = self.service, self.service.jobs
        self.follow("ingest 1", jobs.ingest(files[:1]), INGESTS[0])
        for number in range(1, rounds + 1):
            service.finish(jobs.sync())
            service.answer(ANSWERS)
            share = 0.5 * (rounds - number) / rounds
            self.follow(f"sync {number}", jobs.sync(), [(("Syncing with Label Studio", False), share)])
            self.follow(f"retrain {number}", jobs.retrain(), [(("Retraining", False), share)])
        service.finish(jobs.sync())
        service.answer(ANSWERS)
        service.finish(jobs.sync())
        self.follow("ingest 2", jobs.ingest(files[1:]), INGESTS[1])
        service.finish(jobs.sync())
        return results(service.workspace) | {"queued tasks": service.queue()[:QUEUE]}

    def follow(self, name: str, job: Job, moments: list[Moment]) -> None:
        if not self.killing:
            self.durations[name] = self._measure(job)
            return
        for phase, share in moments:
            self._kill(name, job, phase, share * self.durations[name][phase])
        self.service.finish(job)

    def _measure(self, job: Job) -> dict[Phase, float]:
        durations: dict[Phase, float] = defaultdict(float)
        worker = self.service.worker()
        while (state := self.service.state(job)).status is not JobStatus.DONE:
            began = computed(worker)
            time.sleep(0.02)
            durations[state.step, state.done > 0] += computed(worker) - began
        return durations

    def _kill(self, name: str, job: Job, phase: Phase, delay: float) -> None:
        service, worker = self.service, self.service.worker()

        def is_at(wanted: Phase) -> bool:
            state = service.state(job)
            return (state.step, state.done > 0) == wanted

        service.until(lambda: is_at(phase) or service.state(job).status is JobStatus.DONE, pause=0.005)
        due = computed(worker) + delay
        service.until(lambda: computed(worker) >= due or not is_at(phase), pause=0.005)
        # Shifted in every other round, so that each of the two dies in both kinds of job.
        victim = "worker" if (len(self.kills) + len(self.kills) // 2) % 2 else "service"
        (worker if victim == "worker" else service.process).kill()
        state = service.state(job)
        self.kills.append(state.status is JobStatus.RUNNING)
        print(f"{len(self.kills):2}  {victim:<8} {name:<10} {delay:5.2f} s into {state.step or 'nothing: MISSED'}")
        if victim == "service":
            service.process.wait()
            service.start()
        else:
            service.until(lambda: not worker.is_running())


def computed(process: psutil.Process) -> float:
    """Unlike the clock's, these seconds do not depend on what else the machine does."""
    return sum(process.cpu_times()[:2])


def results(workspace: Workspace) -> dict[str, Any]:
    return {
        "reports": workspace.reports(),
        "decisions": Counter((d.candidate, d.verdict, d.reviewer, d.batch) for d in workspace.decisions()),
        "terms": workspace.terms(),
        "topics": workspace.topics(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--postgresql", action="store_true")
    parser.add_argument("--reports", type=int, default=170, help="In each batch; more than a share of 128.")
    parser.add_argument("--rounds", type=int, default=6)
    options = parser.parse_args()
    # Or the database server would outlive it.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    files, outcomes, durations = batches(options.data, options.reports, options.reports), [], None
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        server = stack.enter_context(label_studio(folder))
        database = stack.enter_context(Server()) if options.postgresql else None
        # The script says when to retrain, or the two runs would train on different decisions.
        settings = {"sync_seconds": 1e6, "retrain_after": 10**6, "retrain_seconds": 1e6, "term_queue": QUEUE}
        for name in ("undisturbed", "killed"):
            url = database.new_database() if database else ""
            with sitting(folder / name, server, database_url=url, quick_queue=0, **settings) as service:
                run = Run(service, durations)
                outcomes.append(run.script(files, options.rounds))
                durations = run.durations
    expected, found = outcomes
    print(f"{sum(run.kills)} of {len(run.kills)} kills met a running job.")
    for name, values in expected.items():
        print(f"{len(values):>7,} {name}: {'the same' if values == found[name] else 'DIFFERENT'}")
    raise SystemExit(expected != found or not all(run.kills))


if __name__ == "__main__":
    main()
