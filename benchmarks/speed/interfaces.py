"""Every feature of a loaded workspace, by command, route and page. The slowest come first."""

import os
import re
import time
from collections import defaultdict
from collections.abc import Iterator
from html import unescape
from itertools import batched
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, urlsplit

import httpx
from fastapi.testclient import TestClient

from api.jobs.client import Job
from benchmarks.clients import client_of
from benchmarks.sitting import Sitting, label_studio, sitting
from benchmarks.speed.commands import ingest, review, termtide
from curation import Status, Workspace

LISTS = """
    terms list; terms list --status pending; terms list --search {word}; topics list; reports list; batches list
    reports list --search {word}; decisions list; models list; reviewers list; disputes list; abbreviations list
    termbase list; termbase history; termbase concordance {word}; termbase check; recurrences list; recurrences marks
    similar {word}; similar --report {report_id}; insight breakdown; insight breakdown --by site; insight rising
    insight compare site; topics uncertain; topics seeds {topic_id}; jobs list
"""
OTHERS = """
    --help; terms show {term_id}; topics show {topic_id}; terms list --limit 1000 --format xlsx; digest
    termbase export {folder}/termbase.tbx; insight hierarchy; insight keywords; insight quality; insight map
    summarise {report_id}; topics summarise {topic_id}; backup {folder}/backup.sqlite; insight names
    insight wording {topic_id}; insight reduce --number 5; insight distribution {report_id}; ask Why? {report_id}
    insight false-alarms; entities find --topic {topic_id}; entities groups; words train; words related {word}
    evaluate --plot {folder}/evaluation.html; reports show {report_id}
"""
# These come last, since they change what the others would do.
CHANGES = """
    termbase import {folder}/termbase.tbx; topics create Seeded --seed {word}; topics undo; topics split {topic_id}
    reports remove {report_id} --yes
"""
# As large as the workspace, and timed as a command.
_DOWNLOADS = ("/api/backup", "/data/backup")
SMALL_BATCH = 40
_ROUNDS = 3


def commands(folder: Path, unseen: list[bytes]) -> None:
    seconds = _run(folder, [f"{line} --limit 20" for line in _lines(LISTS)] + _lines(OTHERS))
    seconds["terms decide, 100 rows"] = review(folder, terms=100).seconds
    seconds["retrain"] = termtide(folder, "retrain").seconds
    seconds[f"ingest, {SMALL_BATCH} reports"] = ingest(folder, ("few.jsonl", b"".join(unseen[:SMALL_BATCH]))).seconds
    _show(seconds)


def changes(folder: Path, label_column: str | None) -> None:
    training = [f"categories train {label_column}"] if label_column else []
    _show(_run(folder, _lines(CHANGES) + training))


def service(folder: Path, unseen: list[bytes]) -> None:
    """A job's figure is the median of its rounds. One comes before those, in which the worker loads what it needs."""
    values, jobs = _values(folder), defaultdict(list)
    with (
        label_studio(folder.parent) as server,
        sitting(folder, server) as running,
        client_of(running, "admin@example.org") as client,
    ):
        for _ in range(_ROUNDS + 1):
            _rest(running)
            review(folder, terms=10, topics=2)
            jobs["A retraining"].append(_job(running, running.jobs.retrain()))
        for number, few in enumerate(batched(unseen[-(_ROUNDS + 1) * SMALL_BATCH :], SMALL_BATCH)):
            _rest(running)
            file = f"few-{number}.jsonl", b"".join(few)
            jobs[f"A batch of {SMALL_BATCH} reports"].append(_job(running, running.jobs.ingest([file])))
        seconds = {name: median(taken[1:]) for name, taken in jobs.items()}
        _rest(running)
        for address in [*_routes(client, values), *pages(client)]:
            answers = [client.get(address) for _ in range(_ROUNDS)]
            seconds[f"{answers[0].status_code} {address}"] = median(one.elapsed.total_seconds() for one in answers)
    _show(seconds)


def _run(folder: Path, lines: list[str]) -> dict[str, float]:
    values = _values(folder)
    os.sync()
    return {line: termtide(folder, *(word.format(**values) for word in line.split())).seconds for line in lines}


def _show(seconds: dict[str, float]) -> None:
    for name, taken in sorted(seconds.items(), key=lambda pair: -pair[1]):
        print(f"  {taken:7.3f} s  {name}")


def _rest(running: Sitting) -> None:
    """Until Label Studio has the last job's results."""
    running.finish(running.jobs.sync())


def _lines(text: str) -> list[str]:
    return [line.strip() for line in re.split(r"[;\n]", text) if line.strip()]


def _values(folder: Path) -> dict[str, str]:
    """For the parameters of commands and routes, by name."""
    workspace = Workspace.open(folder)
    term, topic = workspace.terms(status=Status.ACCEPTED, limit=1)[0], workspace.topics(status=Status.ACCEPTED)[0]
    workspace.close()
    ids = {"term_id": term.id, "topic_id": topic.id, "report_id": topic.report_ids[0]}
    words = dict.fromkeys(["word", "text", "term"], term.term)
    return ids | words | {"topic": topic.id, "report": ids["report_id"], "column": "site", "folder": str(folder.parent)}


def _routes(client: httpx.Client, values: dict[str, str]) -> Iterator[str]:
    """Those whose required parameters are known."""
    for path, methods in client.get("/api/openapi.json").json()["paths"].items():
        needed = {one["name"]: one["in"] for one in methods.get("get", {}).get("parameters", []) if one["required"]}
        if "get" in methods and needed.keys() <= values.keys() and path not in _DOWNLOADS:
            query = {name: values[name] for name, where in needed.items() if where == "query"}
            if client.get(address := str(httpx.URL(path.format(**values), params=query))).is_success:
                yield address


def pages(client: httpx.Client | TestClient) -> list[str]:
    """One of each kind that links lead to."""
    addresses, seen = ["/"], set()
    for address in addresses:
        for link in map(unescape, re.findall(r'href="(/[^"#]*)', client.get(address).text)):
            parts = urlsplit(link)
            kind = re.sub(r"/[^/]*\d[^/]*", "/ID", parts.path), *sorted(parse_qs(parts.query).keys() - {"offset"})
            if kind not in seen and not parts.path.startswith(("/api/", *_DOWNLOADS)):
                seen.add(kind)
                addresses.append(link)
    return addresses


def _job(running: Sitting, job: Job) -> float:
    started = time.perf_counter()
    running.finish(job)
    return time.perf_counter() - started
