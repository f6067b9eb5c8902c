"""How fast lists and searches answer: python -m benchmarks.latency DATA_FOLDER [--reports N] [--keep FOLDER]

One client asks a real `termtide serve`, first while it is idle and then all through the ingest of one more batch.
Search words are drawn from the running text, so the commonest, which cost most, are asked for most.
"""

import argparse
import json
import random
import re
import shutil
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from itertools import chain, pairwise
from pathlib import Path

import httpx

from api.jobs.client import JobStatus
from benchmarks.clients import client_of, spread
from benchmarks.sitting import batches, label_studio, sitting, verdict_on
from curation import Answer, Kind, Status, Workspace

BATCH = 1000
IDLE_ROUNDS = 40
ADDRESSES = [
    "/api/terms",
    "/api/terms?status=pending&offset={offset}",
    "/api/terms?status=pending&recommended=true&batch={batch}",
    "/api/terms?status=accepted",
    "/api/terms?search={word}",
    "/api/terms?search={words}&status=pending",
    "/api/terms/{term}",
    "/api/topics",
    "/api/topics?search={word}",
    "/api/reports?offset={offset}",
    "/api/reports?search={word}",
    "/api/reports?search={words}&batch={batch}",
    "/api/reports?term={term}",
    "/api/reports?topic={topic}",
    "/api/decisions",
    "/",
    "/terms?search={word}",
    "/reports?search={words}",
    "/reports/{report}",
]


def load(folder: Path, files: list[tuple[str, bytes]]) -> None:
    """Each batch that is not there yet, with decisions on its best candidates. A hash gives the verdicts."""
    workspace = Workspace.open(folder)
    with tempfile.TemporaryDirectory() as scratch:
        for name, content in files[workspace.browse.batches().total :]:
            (file := Path(scratch) / name).write_bytes(content)
            workspace.ingest([file])
            terms, topics = workspace.terms(status=Status.PENDING, limit=200), workspace.topics(status=Status.PENDING)
            best = [(Kind.TERM, term.id) for term in terms] + [(Kind.TOPIC, topic.id) for topic in topics[:20]]
            workspace.record(
                Answer(kind=kind, candidate=id_, verdict=verdict_on(id_), reviewer="benchmark") for kind, id_ in best
            )
    workspace.retrain()
    workspace.close()


def choices(workspace: Workspace, sample: bytes) -> dict[str, list[str]]:
    browse = workspace.browse
    words = re.findall(r"[A-Za-z]{2,}", " ".join(json.loads(line)["text"] for line in sample.splitlines()))
    return {
        "word": words,
        "words": [f"{first}+{second}" for first, second in pairwise(words)],
        "offset": [str(offset) for offset in range(0, 1000, 50)],
        "batch": browse.batch_names(),
        "term": [term.id for term in browse.terms(limit=500).items],
        "topic": [topic.id for topic in browse.topics(limit=100).items],
        "report": [report.id for report in browse.reports(limit=500).items],
    }


def measure(title: str, client: httpx.Client, values: dict[str, list[str]], goes_on: Callable[[int], bool]) -> None:
    chance, seconds, rounds = random.Random(title), defaultdict(list), 0
    while rounds < 2 or goes_on(rounds):
        rounds += 1
        for address in ADDRESSES:
            filled = address.format(**{name: chance.choice(some) for name, some in values.items()})
            started = time.perf_counter()
            client.get(filled).raise_for_status()
            seconds[address].append(time.perf_counter() - started)
            time.sleep(0.02)
    print(f"\n{title}, {rounds} requests each")
    for address, taken in [*seconds.items(), ("all", list(chain(*seconds.values())))]:
        print(f"  {address:<58} {spread(taken)}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--reports", type=int, default=5000, help=f"Loaded first, in batches of {BATCH}.")
    parser.add_argument("--keep", type=Path, help="Where the loaded workspace is kept, so that it is made only once.")
    options = parser.parse_args()
    sizes = [min(BATCH, options.reports - start) for start in range(0, options.reports, BATCH)]
    *loaded, further = batches(options.data, *sizes, sizes[0])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name) / "workspace"
        load(options.keep or folder, loaded)
        if options.keep:
            shutil.copytree(options.keep, folder)
        with (
            label_studio(Path(name)) as server,
            sitting(folder, server) as service,
            client_of(service, "reader@example.org") as client,
        ):
            browse, values = service.workspace.browse, choices(service.workspace, loaded[0][1])
            print(f"{browse.reports().total:,} reports, {browse.terms().total:,} terms, {browse.topics().total} topics")
            measure("Idle", client, values, lambda rounds: rounds < IDLE_ROUNDS)
            job = service.jobs.ingest([further])
            service.until(lambda: service.state(job).status is not JobStatus.WAITING)
            measure("During an ingest", client, values, lambda _: service.state(job).status is not JobStatus.DONE)


if __name__ == "__main__":
    main()
