"""The examples of each release's docs still run, and all that those docs name still exists.

Each page starts from a copy of the released workspace. Its lines run as written, but for the ports, which must be
free ones, and for the ids and addresses that a reader would also replace with their own.
"""

import json
import os
import re
import shlex
import subprocess
import sys
import tomllib
import zipfile
from functools import reduce
from itertools import cycle, islice
from pathlib import Path

import pytest
from openpyxl import Workbook, load_workbook

from curation import Workspace
from tests.processes import Termtide

LEFT_OUT = {
    r"^\./run (test|lock)|^bash \.ci/run|api\.cli\.reference": "It is for working on Termtide, in a checkout.",
    r"^sudo -u postgres": "It is PostgreSQL's own command, and needs a server's administrator.",
    r"^termtide ask |--generated": "It needs a large model, for answers or for summaries.",
    r"settings set encoder": "It needs a large model. The rebuild after it runs with the default one.",
}
# The systemd unit is left out too. It only runs `serve`.
FREE_PORTS = ["--port=0", "--label-studio-port=0"]
# These come last, since they wait for the Label Studio that the README's demo starts.
WITH_LABEL_STUDIO = ["README.md", "api.md", "terminologists.md", "access.md", "reviewers.md"]
GLOSSARY = """<?xml version="1.0" encoding="UTF-8"?>
<tbx type="TBX-Basic" style="dca" xml:lang="en" xmlns="urn:iso:std:iso:30042:ed-2"><text><body>
<conceptEntry id="c1"><langSec xml:lang="en"><termSec><term>emergency diesel</term></termSec></langSec></conceptEntry>
</body></text></tbx>
"""


def pages_of(examples):
    """Return each page's blocks of code, as pairs of a language and a text."""
    parts = re.split(r"^## (\S+\.md)\n", examples, flags=re.MULTILINE)[1:]
    blocks = (re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL) for text in parts[1::2])
    return dict(zip(parts[::2], blocks, strict=True))


EXAMPLES = {file.parent.name: pages_of(file.read_text("utf-8")) for file in Path(__file__).parent.glob("*/examples.md")}
PAGES = sorted(
    ((version, page) for version, pages in EXAMPLES.items() for page in pages),
    key=lambda case: (case[1] in WITH_LABEL_STUDIO, case),
)


@pytest.fixture(scope="module", autouse=True)
def demo(tmp_path_factory):
    """The README's `demo`. It starts first, and loads its sample while the other pages run."""
    folder = tmp_path_factory.mktemp("demo")
    running = Termtide(folder / "workspace", ["demo", *FREE_PORTS], folder / "demo.log")
    yield running
    running.process.terminate()
    running.exit_code()


@pytest.fixture
def inputs(release, tmp_path, write, monkeypatch):
    """Write the files that the examples name into the current folder. Each has reports of its own."""
    monkeypatch.chdir(tmp_path)
    later = release.later_reports
    unused = cycle({key: report[key] for key in ("id", "date", "site", "title", "text")} for report in later)

    def reports(number=2, **columns):
        return [report | columns for report in islice(unused, number)]

    def workbook(name, rows):
        book = Workbook()
        for row in [rows[0], *(row.values() for row in rows)]:
            book.active.append(list(row))
        book.save(name)

    write("march.csv", [{"id": one["id"], "narrative": one["text"]} for one in reports()])
    write("march.jsonl", reports())
    write("history.csv", reports(3, category="Upkeep"))
    write("week-12.csv", reports())
    write("log.csv", [{"Date": "01/02/2025", "Problem": one["title"], "Action": one["text"]} for one in reports()])
    write("inspections/round.txt", next(unused)["text"])
    with zipfile.ZipFile("scans.zip", "w") as archive:
        archive.writestr("scan.txt", next(unused)["text"])
    workbook("export.xlsx", reports())
    workbook("week-12.xlsx", reports())
    write("corpus.jsonl", reports(3, batch="one") + reports(3, batch="two"))
    write("terms.txt", "battery\nfire door\nUPS\nbearing\npump\ngenerator\nactuator\n")
    write("glossary.tbx", GLOSSARY)
    write("categories.csv", [{"topic": "Calibration", "seeds": "calibration; drift"}])
    workbook("labels.xlsx", [{"topic": "Dampers", "report": report} for report in ("MR-026", "MR-064")])
    for name in ("abbreviations.xlsx", "glossary.xlsx"):
        workbook(name, [{"abbreviation": "CCW", "full form": "component cooling water"}])


class Reader:
    """Somebody who follows one page, in a terminal of their own."""

    def __init__(self, request, folder):
        self.folder, self.fixture, self.own, self.last = folder, request.getfixturevalue, {}, None

    def run(self, *words):
        self.last = self.fixture("succeed")(self.folder, *words)
        return self.last

    def first(self, command, **fields):
        return next(row for row in self.fixture("listed")(self.folder, command) if fields.items() <= row.items())

    def decide(self, reviewer, verdict, term):
        table = self.fixture("write")("decisions.csv", [{"term": term, "decision": verdict}])
        self.run("terms", "decide", table, "--reviewer", reviewer)

    def prepare(self, page):
        """Bring about what the page takes for granted, and note the reader's `own` ids."""
        if page in WITH_LABEL_STUDIO:
            (demo := self.fixture("demo")).says("Ctrl+C stops")
            credentials = json.loads((demo.log.parent / "workspace/label-studio/credentials.json").read_text())
            self.run("settings", "set", "label_studio_url", re.search(r"Label Studio, at (\S+)", demo.output)[1])
            self.run("settings", "set", "label_studio_token", credentials["token"])
            # Each page has its own copy of one workspace, and they share this server.
            self.run("sync", "--take-over")
        if page in {"access.md", "api.md"}:
            self.run("users", "add", "you@example.org", "--no-label-studio")
        if page == "api.md":
            self.own = {"JOB_ID": self.first("jobs list", status="waiting")["id"]}
        elif page == "jobs.md":
            self.own = {"retry ID": f"retry {self.first('jobs list', status='failed')['id']}"}
        elif page == "keeping-data.md":
            self.own = {"postgresql://user:password@host/database": self.fixture("postgresql_server").new_database()}
        elif page == "recurrences.md":
            group = self.first("recurrences list --report AL-2025-001")["id"]
            self.run("recurrences", "reopen", group)
            self.own = {"rec-12": group, "MR-044": "AL-2025-003"}
        elif page == "reviewers.md":
            self.decide("reviewer@example.org", "accept", "trip valve")
            self.decide("second@example.org", "reject", "trip valve")
            self.own = {"settle ID": f"settle {self.first('disputes list')['id']}"}
        elif page == "termbase.md":
            self.run("termbase", "add", "standby diesel")
        elif page == "insight.md":
            # Five mergers that leave twenty topics take many more than the workspace has.
            topics = [{"topic": f"Kind {number}", "report": f"MR-{number:03}"} for number in range(6, 36)]
            self.run("topics", "import", self.fixture("write")("kinds.csv", topics))

    def enter(self, line):
        """Run one line of a shell example."""
        for theirs, ours in self.own.items():
            line = line.replace(theirs, ours)
        program, *words = shlex.split(line, comments=True)
        assert program in {"termtide", "./run"}, line
        match words:
            case ["demo"]:
                assert "What to do next" in self.fixture("demo").output
            case ["serve"]:
                self.serve()
            case ["--workspace", "FOLDER", "worker"]:
                self.fixture("start")(self.folder, "worker").says("Taking jobs")
            case [*command, ">", file]:
                Path(file).write_bytes(self.run(*command).output)
                assert load_workbook(file).active["A1"].value
            case ["terms", "decide", "terms.xlsx"]:
                sheet = (book := load_workbook("terms.xlsx")).active
                sheet.cell(2, [cell.value for cell in sheet[1]].index("decision") + 1, "accept")
                book.save("terms.xlsx")
                assert "1 decision" in self.run(*words).messages
            case ["insight", "accept", "7", *mergers]:
                self.run("insight", "accept", re.search(r"insight accept (\d+)", self.last.messages)[1], *mergers)
            case _:
                self.run(*words)

    def serve(self):
        (service := self.fixture("start")(self.folder, "serve", *FREE_PORTS)).says("Termtide is at")
        return re.search(r"Termtide is at (\S+)", service.output)[1]

    def script(self, block):
        """Run a block that needs a real shell, and the service."""
        block = block.replace("http://127.0.0.1:8000", self.serve()).replace("JOB_ID", self.own["JOB_ID"])
        Path(".curlrc").write_text("fail-with-body\nsilent\nshow-error\nnoproxy = *\n")
        path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        variables = os.environ | {"PATH": path, "CURL_HOME": str(Path.cwd()), "TERMTIDE_WORKSPACE": str(self.folder)}
        done = subprocess.run(["sh", "-ec", block], env=variables, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.usefixtures("inputs")
@pytest.mark.parametrize(("release", "page"), PAGES, indirect=["release"])
def test_the_examples_run(release, page, request, tmp_path, listed, write):
    reader = Reader(request, release.unpack(tmp_path))
    reader.prepare(page)
    for language, block in EXAMPLES[release.folder.name][page]:
        if language == "python":
            exec(block, names := {})
            assert names["best"].term.lower() in Path("termbase.tbx").read_text("utf-8").lower()
        elif language == "toml":
            # These name other hosts, so they are only read.
            settings = listed(write("settings/termtide.toml", block).parent, "settings list")
            assert tomllib.loads(block).keys() <= {row["name"] for row in settings if row["value"]}
        elif language == "sh" and "curl" in block:
            reader.script(block)
        elif language == "sh":
            for line in block.replace(" && ", "\n").splitlines():
                if not line.startswith("#") and not any(re.search(pattern, line) for pattern in LEFT_OUT):
                    reader.enter(line)


def named(release, kind):
    return [words for kind_, *words in map(str.split, release.text("names.txt").splitlines()) if kind_ == kind]


def test_commands_and_their_options_exist(release, tmp_path, succeed):
    for words in named(release, "command"):
        command = [word for word in words if not word.startswith("--")]
        # An option that takes a value takes the `--help` after it, and one that is gone is an error.
        options = [word for option in words[len(command) :] for word in (option, "--help")]
        assert succeed(tmp_path, *command, "--help", *options).output.startswith(b"Usage:")


def test_settings_exist(release, tmp_path, listed):
    assert {name for (name,) in named(release, "setting")} <= {row["name"] for row in listed(tmp_path, "settings list")}


def test_routes_their_filters_and_pages_exist(release, tmp_path, client_of):
    client = client_of(release.unpack(tmp_path))
    client.headers["Authorization"] = f"Bearer {release.tokens['curator']}"
    paths = {re.sub(r"{\w+}", "{}", path): to for path, to in client.get("/api/openapi.json").json()["paths"].items()}
    for method, path, *filters in named(release, "route"):
        route = paths.get(re.sub(r"{\w+}", "{}", path), {}).get(method.lower())
        assert route, (method, path)
        assert set(filters) <= {parameter["name"] for parameter in route.get("parameters", [])}, (method, path)
    group = release.lists["recurrences list"][0]["id"]
    for page in ("", "termbase", "digest", *(f"recurrences{end}" for end in ("", "/marks", "/similar", f"/{group}"))):
        assert client.get(f"/{page}").status_code == 200, page


def test_python_methods_exist(release, tmp_path):
    workspace = Workspace.open(tmp_path)
    try:
        for (name,) in named(release, "python"):
            assert callable(reduce(getattr, name.split(".")[1:], workspace)), name
    finally:
        workspace.close()
