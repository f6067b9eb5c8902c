"""Many reviewers at once: python -m benchmarks.deciding DATA_FOLDER [--decisions N] [--clients N] [--reports N]

Clients post decisions one at a time, every tenth twice, while a real `termtide serve` ingests a batch and retrains.
It fails if a decision is lost or doubled, or if any answer is an error.
"""

import argparse
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from api.jobs.client import JobStatus
from benchmarks.clients import client_of, spread
from benchmarks.sitting import Sitting, batches, label_studio, sitting, verdict_on

FIRST_BATCH = 200


def post(service: Sitting, reviewer: str, verdicts: list[tuple[str, str]]) -> list[tuple[int, float]]:
    """Each answer's status code and seconds."""
    answers = []
    with client_of(service, reviewer) as client:
        for number, (id_, verdict) in enumerate(verdicts):
            for _ in range(1 if number % 10 else 2):
                started = time.perf_counter()
                answer = client.post("/api/decisions", json=[{"kind": "term", "candidate": id_, "verdict": verdict}])
                answers.append((answer.status_code, time.perf_counter() - started))
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--decisions", type=int, default=5000)
    parser.add_argument("--clients", type=int, default=8)
    parser.add_argument("--reports", type=int, default=1000, help="In the batch that is ingested meanwhile.")
    options = parser.parse_args()
    first, second = batches(options.data, FIRST_BATCH, options.reports)
    with (
        tempfile.TemporaryDirectory() as folder,
        label_studio(Path(folder)) as server,
        sitting(Path(folder) / "workspace", server) as service,
        ThreadPoolExecutor(options.clients) as pool,
    ):
        workspace = service.workspace
        service.finish(service.jobs.ingest([first]))
        terms, versions = workspace.terms(limit=options.decisions), len(workspace.models.versions())
        verdicts = [(term.id, str(verdict_on(term.id))) for term in terms]
        shares = {f"{number}@example.org": verdicts[number :: options.clients] for number in range(options.clients)}
        ingest, started = service.jobs.ingest([second]), time.monotonic()
        posting = [pool.submit(post, service, reviewer, share) for reviewer, share in shares.items()]
        service.until(lambda: service.state(ingest).status is JobStatus.DONE or all(one.done() for one in posting), 0.5)
        during_ingest = workspace.browse.decisions().total
        answers = [answer for one in posting for answer in one.result()]
        seconds, versions = time.monotonic() - started, len(workspace.models.versions()) - versions
        service.finish(ingest)
        stored = Counter((one.candidate, str(one.verdict), one.reviewer) for one in workspace.decisions())
        decided = {term.id: str(term.status) for term in workspace.terms(ids=dict(verdicts))}
    posted = {(id_, verdict, reviewer) for reviewer, share in shares.items() for id_, verdict in share}
    faults = {
        "lost": len(posted - stored.keys()),
        "doubled": (stored - Counter(posted)).total(),
        "with the wrong status": sum(decided[id_] != f"{verdict}ed" for id_, verdict in verdicts),
        "error answers": sum(code != 200 for code, _ in answers),
    }
    print(f"{len(posted):,} decisions from {options.clients} clients in {seconds:.0f} s")
    print(f"{during_ingest:,} were stored during the ingest, and {versions} model versions were trained meanwhile")
    print(spread([taken for _, taken in answers]))
    print(", ".join(f"{count} {fault}" for fault, count in faults.items()))
    raise SystemExit(any(faults.values()))


if __name__ == "__main__":
    main()
