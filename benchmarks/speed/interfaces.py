"""Every feature of a loaded workspace, by command, route and page. The slowest come first."""

import re
import time
from collections.abc import Iterator
from html import unescape
from pathlib import Path
from statistics import median
from urllib.parse import parse_qs, urlsplit

import httpx

from api.jobs import Job
from benchmarks.clients import client_of
from benchmarks.sitting import Sitting, label_studio, sitting
from benchmarks.speed.commands import ingest, review, termtide
from curation import Status, Workspace

LISTS = """
    terms list; terms list --status pending; terms list --search {word}; topics list; reports list; batches list
    reports list --search {word}; decisions list; models list; reviewers list; disputes list; abbreviations list
    termbase list; termbase history; termbase concordance {word}; termbase check; recurrences list; recurrences marks
    similar {word}; similar --report {report_id}; insight breakdown; insight breakdown --by site; insight rising
"""
OTHERS = """
    --help; terms show {term_id}; topics show {topic_id}; terms list --limit 1000 --format xlsx; digest
    termbase export {folder}/termbase.tbx; insight hierarchy; insight keywords; insight quality; insight map
    summarise {report_id}; topics summarise {topic_id}; backup {folder}/backup.sqlite
"""
# As large as the workspace, and timed as a command.
_DOWNLOADS = ("/api/backup", "/data/backup")
_SMALL_BATCH = 40
_ROUNDS = 3


def commands(folder: Path, unseen: list[bytes]) -> None:
    values = _values(folder)
    lines = [f"{line} --limit 20" for line in _lines(LISTS)] + _lines(OTHERS)
    runs = {line: termtide(folder, *(word.format(**values) for word in line.split())) for line in lines}
    runs["terms decide, 100 rows"] = review(folder, terms=100)
    runs["retrain"] = termtide(folder, "retrain")
    runs[f"ingest, {_SMALL_BATCH} reports"] = ingest(folder, ("few.jsonl", b"".join(unseen[:_SMALL_BATCH])))
    for line, run in sorted(runs.items(), key=lambda pair: -pair[1].seconds):
        print(f"  {run}  {line}")


def service(folder: Path, unseen: list[bytes]) -> None:
    """Jobs are timed the second time, when the worker has loaded what they need."""
    values, seconds = _values(folder), {}
    with (
        label_studio(folder.parent) as server,
        sitting(folder, server) as running,
        client_of(running, "admin@example.org") as client,
    ):
        for number in (1, 2):
            few = f"few-{number}.jsonl", b"".join(unseen[number * _SMALL_BATCH :][:_SMALL_BATCH])
            seconds[f"A batch of {_SMALL_BATCH} reports"] = _job(running, running.jobs.ingest([few]))
            review(folder, terms=10, topics=2)
            seconds["A retraining"] = _job(running, running.jobs.retrain())
        for address in [*_routes(client, values), *_pages(client)]:
            answers = [client.get(address) for _ in range(_ROUNDS)]
            seconds[f"{answers[0].status_code} {address}"] = median(one.elapsed.total_seconds() for one in answers)
    for name, taken in sorted(seconds.items(), key=lambda pair: -pair[1]):
        print(f"  {taken * 1000:8,.0f} ms  {name}")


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


def _pages(client: httpx.Client) -> list[str]:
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
