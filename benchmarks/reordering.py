"""How soon decisions reorder the queue: python -m benchmarks.reordering DATA_FOLDER [--reports N] [--during-ingest]

With the default settings, it answers as many terms in Label Studio as make a retraining due. It measures from the last
answer until Label Studio's whole queue is in the order of the model that was trained on them. Afterwards it
measures what the service and Label Studio use at rest.
"""

import argparse
import tempfile
import time
from pathlib import Path

import psutil

from api.jobs.client import JobStatus
from benchmarks.sitting import Sitting, batches, label_studio, sitting
from curation import Kind

BATCH = 1000


def one_round(service: Sitting) -> tuple[float, float, int]:
    """Seconds until the model and until the queue, and how many places in the queue changed."""
    workspace, settings = service.workspace, service.workspace.settings
    wanted, before = len(workspace.decisions()) + settings.retrain_after, service.queue()[settings.retrain_after :]
    service.answer(settings.retrain_after)
    answered = time.monotonic()
    service.until(
        lambda: (model := workspace.models.serving(Kind.TERM)) and len(model.decision_ids) == wanted, pause=0.2
    )
    trained = time.monotonic()
    service.until(service.follows_ranking, pause=1)
    reordered = time.monotonic()
    moved = sum(old != new for old, new in zip(before, service.queue(), strict=False))
    return trained - answered, reordered - answered, moved


def usage() -> tuple[float, int]:
    """The processor seconds that the service and Label Studio have used, and the bytes that they have written."""
    processes = psutil.Process().children(recursive=True)
    return sum(sum(one.cpu_times()[:2]) for one in processes), sum(one.io_counters().write_bytes for one in processes)


def at_rest(service: Sitting, seconds: int) -> None:
    time.sleep(3 * service.workspace.settings.sync_seconds)
    before = usage()
    time.sleep(seconds)
    share, written = ((new - old) / seconds for old, new in zip(before, usage(), strict=True))
    print(f"at rest: {share:.1%} of a core, {written:,.0f} bytes written a second")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--reports", type=int, default=3000, help=f"Loaded first, in batches of {BATCH}.")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--during-ingest", action="store_true", help="Add a round while a large batch is analysed.")
    parser.add_argument("--rest", type=int, default=300, help="Seconds for which it measures the service at rest.")
    options = parser.parse_args()
    sizes = [min(BATCH, options.reports - start) for start in range(0, options.reports, BATCH)]
    *loaded, large = batches(options.data, *sizes, 5 * BATCH)
    with (
        tempfile.TemporaryDirectory() as folder,
        label_studio(Path(folder)) as server,
        sitting(Path(folder) / "workspace", server) as service,
    ):
        for file in loaded:
            service.finish(service.jobs.ingest([file]))
        service.finish(service.jobs.sync())
        for name in ["idle"] * options.rounds + ["during an ingest"] * options.during_ingest:
            if name != "idle":
                ingest = service.jobs.ingest([large])
                service.until(lambda: service.state(ingest).done)  # noqa: B023
            service.finish(service.jobs.sync())
            trained, reordered, moved = one_round(service)
            print(f"{name}: new model after {trained:.1f} s, queue after {reordered:.1f} s ({moved} places changed)")
        if options.rest:
            service.until(lambda: all(job.status is JobStatus.DONE for job in service.jobs.list()), pause=1)
            at_rest(service, options.rest)


if __name__ == "__main__":
    main()
