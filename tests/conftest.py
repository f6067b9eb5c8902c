import csv
import json
import os
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright
from sqlmodel import select

import api
from api.cli.main import main
from curation import Answer, Kind, Verdict, Workspace
from curation.settings import write_setting
from models.tables import Report
from tests import postgresql
from tests.contents import SECRETS
from tests.processes import Termtide
from tests.recurring import AIRLOCKS, CRANE
from tests.work_orders import WORK_ORDERS

# As in a command, and before NumPy is imported: tests compare this process's results with a worker's to the last digit.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@pytest.fixture(autouse=True, scope="session")
def _default_settings():
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("TERMTIDE_")]:
            patch.delenv(name)
        # It would add seconds to every ingest. test_second_encoder.py turns it on.
        patch.setenv("TERMTIDE_SECOND_ENCODER_WORDS", "0")
        yield


@pytest.fixture(scope="session")
def sample():
    return sorted(Path(api.__file__).with_name("sample").glob("*.jsonl"))


@pytest.fixture(scope="session")
def first_batch_folder(tmp_path_factory, sample):
    workspace = Workspace.open(tmp_path_factory.mktemp("first-batch"))
    workspace.ingest(sample[:1])
    workspace.close()
    return workspace.folder


@pytest.fixture
def open_copy(tmp_path, first_batch_folder):
    """Opens a copy of a workspace that has the sample's first batch."""
    opened = []

    def open_(name):
        opened.append(Workspace.open(shutil.copytree(first_batch_folder, tmp_path / name)))
        return opened[-1]

    yield open_
    for workspace in opened:
        workspace.close()


@pytest.fixture
def workspace(open_copy):
    return open_copy("workspace")


@pytest.fixture(scope="session")
def recurring_folder(tmp_path_factory, first_batch_folder):
    scratch = tmp_path_factory.mktemp("recurring")
    (file := scratch / "recurring.jsonl").write_text("".join(json.dumps(row) + "\n" for row in AIRLOCKS + CRANE))
    workspace = Workspace.open(shutil.copytree(first_batch_folder, scratch / "workspace"))
    workspace.ingest([file])
    workspace.close()
    return workspace.folder


@pytest.fixture
def recurring(tmp_path, recurring_folder):
    """A workspace whose second batch has a series of one problem, and two accounts of one event."""
    workspace = Workspace.open(shutil.copytree(recurring_folder, tmp_path / "recurring"))
    yield workspace
    workspace.close()


@pytest.fixture(scope="session")
def multilingual_folder(tmp_path_factory, sample):
    workspace = Workspace.open(tmp_path_factory.mktemp("multilingual"))
    workspace.ingest([sample[0], *sorted(sample[0].with_name("languages").glob("*.jsonl"))])
    workspace.close()
    return workspace.folder


@pytest.fixture
def multilingual(tmp_path, multilingual_folder):
    """One batch on the same five subjects in English (MR-001 to 036), German (DE-01 to 16) and French (FR-01 to 16)."""
    workspace = Workspace.open(shutil.copytree(multilingual_folder, tmp_path / "multilingual"))
    yield workspace
    workspace.close()


@pytest.fixture
def empty(tmp_path):
    workspace = Workspace.open(tmp_path / "empty")
    yield workspace
    workspace.close()


@pytest.fixture
def write(tmp_path):
    """Writes bytes, text, or rows in the format that the name ends in."""

    def write_(name, content):
        file = tmp_path / name
        file.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str | bytes):
            file.write_bytes(content.encode() if isinstance(content, str) else content)
        elif file.suffix == ".jsonl":
            file.write_text("".join(json.dumps(row) + "\n" for row in content))
        else:
            with file.open("w", newline="", encoding="utf-8") as table:
                writer = csv.DictWriter(table, list(content[0]))
                writer.writeheader()
                writer.writerows(content)
        return file

    return write_


@pytest.fixture
def answer():
    """Records one answer about a candidate, or about a term given as text."""

    def answer_(workspace, subject, verdict, reviewer="first", **details):
        if isinstance(subject, str):
            details |= {"kind": Kind.TERM, "term": subject}
        else:
            details |= {"kind": Kind.TERM if hasattr(subject, "term") else Kind.TOPIC, "candidate": subject.id}
        return workspace.record([Answer(verdict=Verdict(verdict), reviewer=reviewer, **details)])

    return answer_


@pytest.fixture
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH.")
    expect.set_options(timeout=30_000)
    quiet = ["--disable-background-networking", "--disable-component-update"]
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=chromium, args=quiet) as launched:
        yield launched


@dataclass
class Finished:
    code: int
    output: bytes
    messages: str

    @property
    def rows(self):
        return [json.loads(line) for line in self.output.splitlines()]


@pytest.fixture
def termtide(monkeypatch, capsysbinary):
    """Runs the command in this process, which has the models loaded already."""

    def run(folder, *words):
        monkeypatch.setattr(sys, "argv", ["termtide", *map(str, words), "--workspace", str(folder)])
        with pytest.raises(SystemExit) as ended:
            main()
        output, messages = capsysbinary.readouterr()
        return Finished(ended.value.code or 0, output, messages.decode())

    return run


@pytest.fixture
def no_large_models(monkeypatch):
    """`doctor` loads those that this machine happens to have."""
    for setting in ("ANSWER", "SUMMARY", "GENERATION"):
        monkeypatch.setenv(f"TERMTIDE_{setting}_MODEL", "never/fetched")
    monkeypatch.setenv("TERMTIDE_MULTILINGUAL_ENCODER", "never/fetched")


@pytest.fixture
def start(tmp_path):
    started = []

    def start_(folder, *arguments):
        started.append(Termtide(folder, arguments, tmp_path / f"termtide-{len(started)}.log"))
        return started[-1]

    yield start_
    for command in started:
        command.process.kill()
        command.process.wait()


@pytest.fixture(scope="session")
def postgresql_server():
    if not postgresql.programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL's server is not installed.")
    with postgresql.Server() as server:
        yield server


@pytest.fixture
def on_postgresql(tmp_path, postgresql_server):
    """Opens a workspace on this test's database, in a folder of that name, as each machine would have its own."""
    url, opened = postgresql_server.new_database(), []

    def open_(name="on-postgresql"):
        write_setting(tmp_path / name, "database_url", url)
        opened.append(Workspace.open(tmp_path / name))
        return opened[-1]

    yield open_
    for workspace in opened:
        workspace.close()


@pytest.fixture
def labelled(workspace):
    """Its reports have the column `area`, going by their words, except for MR-002, which is about a door."""
    with workspace.database.write() as session:
        for report in session.exec(select(Report).where(Report.name != "MR-002")):
            areas = [f"{word}s" for word in ("door", "pump", "cable") if word in report.content]
            report.columns = {"area": "; ".join(areas) or "other"}
    return workspace


@pytest.fixture(scope="session")
def secret_folder(tmp_path_factory, first_batch_folder, sample):
    """The first batch, and a second of 15 in which only the reports `SECRETS` have the word Zorblatt."""
    folder = shutil.copytree(first_batch_folder, tmp_path_factory.mktemp("secret") / "workspace")
    text = (
        "The Zorblatt feed pump (ZFP) tripped again, as in MR-003. A Zorblatt coupling is a flexible link between two "
        "shafts. The Zorblatt coupling had cracked, and the mechanical seal of the Zorblatt leaked {}."
    )
    about = {"title": "Zorblatt pump tripped", "site": "Zorblatt Works", "note": "Zorblatt"}
    fluids = "oil", "brine at the gland", "steam into the hall", "acid on the floor", "water over a cable"
    secrets = [{"id": id_, "text": text.format(fluid), **about} for id_, fluid in zip(SECRETS, fluids, strict=True)]
    file = folder.parent / "second.jsonl"
    file.write_text("\n".join([*map(json.dumps, secrets), *sample[1].read_text().splitlines()[:10]]))
    workspace = Workspace.open(folder)
    workspace.ingest([file])
    workspace.close()
    return folder


@pytest.fixture
def with_secret(tmp_path, secret_folder):
    workspace = Workspace.open(shutil.copytree(secret_folder, tmp_path / "with-secret"))
    yield workspace
    workspace.close()


@pytest.fixture(scope="session")
def work_orders_folder(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("work-orders")
    (file := scratch / "orders.jsonl").write_text("".join(json.dumps(row) + "\n" for row in WORK_ORDERS))
    workspace = Workspace.open(scratch / "workspace")
    workspace.ingest([file])
    workspace.close()
    return workspace.folder


@pytest.fixture
def work_orders(tmp_path, work_orders_folder):
    workspace = Workspace.open(shutil.copytree(work_orders_folder, tmp_path / "work-orders"))
    yield workspace
    workspace.close()
