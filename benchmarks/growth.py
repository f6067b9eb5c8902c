"""CPU time, queries and peak memory of each job and page, in a small workspace of short reports and in a large one.

python -m benchmarks.growth CORPUS FOLDER [SIZE...]

The reports are the corpus's short sentences. The folder keeps a workspace of each size for the next run.
"""

import os
import resource
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import batched, count
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from sqlalchemy import event

from api.access.tokens import create_token
from api.access.users import add_user
from api.jobs.client import Jobs
from api.tuning import tune_for_long_work
from api.web.app import create_app
from benchmarks.corpora import REPORTS, Reports, add, read
from benchmarks.sitting import verdict_on
from benchmarks.speed.interfaces import SMALL_BATCH, pages
from curation import Answer, Kind, Status, Workspace
from curation.text.sentences import sentences

_WORDS = range(8, 21)
_BATCH = 1000
_SHOWN = "id", "date", "site", "text"


def short_reports(corpus: Path) -> Reports:
    """Return each distinct short sentence, with its report's date and site."""
    found: dict[str, dict[str, str]] = {}
    for report in read(corpus / REPORTS):
        for number, text in enumerate(sentences(report["text"])):
            if len(text.split()) in _WORDS:
                found.setdefault(text, report | {"id": f"{report['id']}-{number}", "text": text})
    return list(found.values())


def review(workspace: Workspace, terms: int, topics: int) -> None:
    """Decide on the head of both queues."""
    heads = [(Kind.TERM, one.id) for one in workspace.terms(status=Status.PENDING, limit=terms)]
    heads += [(Kind.TOPIC, one.id) for one in workspace.topics(status=Status.PENDING, limit=topics)]
    workspace.record(Answer(kind=kind, candidate=id_, verdict=verdict_on(id_), reviewer="ann") for kind, id_ in heads)


def build(folder: Path, reports: Reports) -> None:
    workspace = Workspace.open(unfinished := folder.with_suffix(".unfinished"))
    for number, batch in enumerate(batched(reports, _BATCH)):
        add(workspace, list(batch), f"batch-{number}", _SHOWN)
        review(workspace, 200, 20)
    workspace.retrain()
    workspace.close()
    unfinished.rename(folder)


def measure(workspace: Workspace, name: str, work: Callable[[], object]) -> None:
    """Print the work's CPU time and queries, and the process's peak of memory so far."""
    queries, started = count(), time.process_time()
    listener = workspace.database.engine, "after_cursor_execute", lambda *_: next(queries)
    event.listen(*listener)
    work()
    event.remove(*listener)
    megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{time.process_time() - started:7.2f} s {next(queries):6,} queries {megabytes:6,} MB  {name}", flush=True)


def visits(workspace: Workspace) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield a second visit to one page of each kind."""
    add_user(workspace.database, email := "admin@example.org", None)
    headers = {"Authorization": f"Bearer {create_token(workspace.database, email, 'benchmark')[1]}"}
    client = TestClient(create_app(workspace, Jobs(workspace)), headers=headers)
    return ((address, partial(client.get, address)) for address in pages(client))


def jobs(workspace: Workspace, unseen: Reports) -> Iterator[tuple[str, Callable[[], object]]]:
    """Yield each job when the one before it is done."""
    first, second, third = unseen[:SMALL_BATCH], unseen[SMALL_BATCH : 2 * SMALL_BATCH], unseen[-_BATCH:]
    yield f"A batch of {SMALL_BATCH}, which loads the models", partial(add, workspace, first, "first", _SHOWN)
    yield f"A batch of {SMALL_BATCH}", partial(add, workspace, second, "second", _SHOWN)
    yield f"A batch of {_BATCH:,}", partial(add, workspace, third, "third", _SHOWN)
    review(workspace, 20, 0)
    yield "Retraining after decisions on terms", workspace.retrain
    review(workspace, 0, 4)
    yield "Retraining after decisions on topics", workspace.retrain
    workspace.steering.create("Seeded", [workspace.terms(status=Status.ACCEPTED, limit=1)[0].term])
    yield "Filing under a new seeded topic", partial(workspace.steering.refile, changed=True)
    yield "Removing a report", partial(workspace.keeping.remove_reports, [first[0]["id"]])


def measure_all(folder: Path, unseen: Reports) -> None:
    with TemporaryDirectory() as scratch:
        workspace = Workspace.open(shutil.copytree(folder, Path(scratch) / "workspace"))
        for steps in (visits(workspace), jobs(workspace, unseen)):
            for name, work in steps:
                measure(workspace, name, work)
        workspace.close()


def main(corpus: str, kept: str, *given: str) -> None:
    # Its share of a batch has a limit, so it would only hide what grows.
    os.environ.setdefault("TERMTIDE_SECOND_ENCODER_WORDS", "0")
    # The fresh processes load NumPy before they can be tuned, so they have to inherit its setting.
    tune_for_long_work()
    reports, sizes = short_reports(Path(corpus)), [*map(int, given)] or [_BATCH, 20 * _BATCH]
    if len(unseen := reports[max(sizes) :][: _BATCH + 2 * SMALL_BATCH]) < _BATCH + 2 * SMALL_BATCH:
        raise SystemExit(f"{corpus} has only {len(reports):,} short sentences, which must also make three new batches.")
    with get_context("spawn").Pool(1, tune_for_long_work, maxtasksperchild=1) as fresh_process:
        for size in sizes:
            if not (folder := Path(kept) / str(size)).exists():
                fresh_process.apply(build, (folder, reports[:size]))
            print(f"After {size:,} reports", flush=True)
            fresh_process.apply(measure_all, (folder, unseen))


if __name__ == "__main__":
    main(*sys.argv[1:])
