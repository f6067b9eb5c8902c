"""Freeze a release: make a workspace that uses every stored thing, and record what the release shows and promises.

Run it with the Python of a checkout of that release. It takes a few minutes, and writes the folder of that version:

    OPENBLAS_NUM_THREADS=1 CHECKOUT/.venv/bin/python tests/release/freeze.py

| File | Holds |
|---|---|
| `workspace.tar.xz` | The workspace with its job queues, and its backup. Not Label Studio's own data |
| `lists.jsonl.xz` | Each row that the commands and routes in `LISTS`, `ROUTES` and `DETAILS` showed |
| `tokens.json` | The secrets of the workspace's tokens, which open nothing else |
| `later-reports.jsonl` | The rest of the sample, for the tests to ingest |
| `examples.md`, `names.txt` | The docs' blocks of code, and their commands, settings, routes and Python methods |

A released folder is never made again. For the next release, first add what that one stores to `uses.py`.
"""

import json
import lzma
import os
import re
import socket
import sqlite3
import tarfile
import tempfile
from contextlib import chdir, closing
from importlib.metadata import version
from pathlib import Path

import uses
from filelock import FileLock

FROZEN = Path(__file__).resolve().with_name(version("termtide"))
DATABASES = ["workspace/termtide.sqlite", "workspace/queues.sqlite", "backup.sqlite"]
LISTS = """
    terms list, terms list --status pending --limit 20, termbase list, termbase history, termbase check --batch batch-2,
    termbase frequency pump, termbase concordance EDG, abbreviations list, topics list, topics changes,
    topics list --status merged, topics list --status superseded,
    topics uncertain, insight breakdown --by area, recurrences list, recurrences list --status dismissed,
    recurrences marks, reports list, reports list --search seal, gists list, entities list, categories list,
    categories scores area, categories reports area, words related pump, batches list, decisions list, reviewers list,
    reviewers agreement, disputes list, models list, jobs list, users list, tokens list
"""
ROUTES = """
    overview reference entities/coverage terms?status=accepted&contexts=2 decisions?limit=1000 reports/MR-022
    reports/MR-047 insight/hierarchy insight/quality?reference=true
"""
DETAILS = {
    "termbase list": ["concepts/{}"],
    "topics list": ["topics/{}", "topics/{}/seeds", "topics/{}/lineage", "topics/{}/history", "topics/{}/summaries"],
    "recurrences list": ["recurrences/{}"],
    "recurrences list --status dismissed": ["recurrences/{}"],
}


def shown(api):
    """Return the rows of each list, by the command or the route that gives it."""
    lists = {command.strip(): uses.rows(command) for command in LISTS.split(",")}
    details = [route.format(row["id"]) for name, routes in DETAILS.items() for row in lists[name] for route in routes]
    return lists | {f"/api/{route}": [api.get(f"/api/{route}").json()] for route in ROUTES.split() + details}


def names(schema):
    """Yield the commands, settings and Python methods in the docs' tables, and the routes in the API's schema."""
    commands, settings = (uses.CHECKOUT / "docs/reference.md").read_text().split("## Settings")
    for command, cell in re.findall(r"^\| `([a-z -]+)[^|]*\|.*\|(.*)\|$", commands, re.MULTILINE):
        options = re.findall(r"--[\w-]+", cell.replace("*list*", "--format --limit"))
        yield " ".join(["command", command.strip(), *options])
    yield from (f"setting {name}" for name in re.findall(r"^\| `(\w+)`", settings, re.MULTILINE))
    for path, methods in schema["paths"].items():
        for method, route in methods.items():
            query = [one["name"] for one in route.get("parameters", []) if one["in"] == "query"]
            yield " ".join(["route", method.upper(), path, *query])
    python = (uses.CHECKOUT / "docs/python.md").read_text()
    for owners, cell in re.findall(r"^\|([^|]*)\| (.*`.*) \| \[", python, re.MULTILINE):
        for owner, methods in zip(re.findall(r"\.\w+", owners) or [""], cell.split(";"), strict=True):
            yield from (f"python workspace{owner}.{method}" for method in re.findall(r"`(\w+)", methods))


def examples():
    """Yield each page's name as a heading, and its blocks of code."""
    for page in [uses.CHECKOUT / "README.md", *sorted(uses.CHECKOUT.glob("docs/*.md"))]:
        if blocks := re.findall(r"```.*?```\n", page.read_text(), re.DOTALL):
            yield from [f"## {page.name}\n", *blocks]


def check(file, scratch):
    """Fold a database's log into it, and refuse one that has an empty table or names this machine."""
    with closing(sqlite3.connect(file)) as database:
        database.execute("VACUUM")
        tables = [name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
        empty = [name for name in tables if not database.execute(f'SELECT 1 FROM "{name}"').fetchone()]
    assert not empty or "queues" in file, empty
    for private in (scratch, uses.CHECKOUT, Path.home()):
        assert os.fsencode(private) not in Path(file).read_bytes(), (file, private)


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)


def main():
    FROZEN.mkdir(exist_ok=True)
    # A port that is bound and never listens stands for a Label Studio that cannot be reached.
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), socket.socket() as down:
        down.bind(("127.0.0.1", 0))
        os.environ.update(uses.WHILE_FREEZING)
        uses.add_reports()
        tokens = uses.add_users()
        uses.decide_by_table()
        uses.steer_topics()
        with uses.serving(tokens["curator"], "Review in Label Studio") as api:
            uses.decide_in_label_studio(api)
            uses.decide_over_http(api, tokens["second"])
            uses.use_the_watched_folder(api)
        os.environ["TERMTIDE_LABEL_STUDIO_URL"] = f"http://127.0.0.1:{down.getsockname()[1]}"
        uses.edit_the_termbase()
        uses.revise_and_remove()
        uses.rule_on_recurrences()
        uses.study()
        with FileLock("workspace/.ingest.lock") as ingesting, uses.serving(tokens["curator"], "Termtide is at") as api:
            uses.leave_jobs(api, ingesting)
            lists, schema = shown(api), api.get("/api/openapi.json").json()
        uses.termtide("backup backup.sqlite")
        for file in DATABASES:
            check(file, scratch)
        with tarfile.open(FROZEN / "workspace.tar.xz", "w:xz") as archive:
            for file in ["workspace/termtide.toml", *DATABASES]:
                archive.add(file, filter=anonymous)
    with lzma.open(FROZEN / "lists.jsonl.xz", "wt") as file:
        file.writelines(json.dumps({"list": name, "row": row}) + "\n" for name, rows in lists.items() for row in rows)
    uses.write(FROZEN / "later-reports.jsonl", uses.sample(3)[uses.UPLOADED :])
    (FROZEN / "tokens.json").write_text(json.dumps(tokens, indent=2) + "\n")
    (FROZEN / "names.txt").write_text("".join(f"{name}\n" for name in names(schema)))
    (FROZEN / "examples.md").write_text("\n".join(examples()))


if __name__ == "__main__":
    main()
