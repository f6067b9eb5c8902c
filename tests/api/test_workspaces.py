import os
import stat

import pytest
from typer.main import get_group

from api.cli.main import app
from api.jobs.client import Jobs
from curation import Workspace
from curation.settings import write_setting

ADDING = {
    ("termbase", "add"): ["pump"],
    ("termbase", "import"): ["table.csv"],
    ("abbreviations", "import"): ["table.csv"],
    ("reference", "import"): ["text.txt"],
    ("topics", "create"): ["Doors"],
    ("topics", "import"): ["table.csv"],
    ("users", "add"): ["one@example.org", "--no-label-studio"],
}
# Each of these has a test of its own, here or with its subject.
OTHERS = {("ingest",), ("serve",), ("demo",), ("restore",), ("worker",), ("doctor",), ("settings", "set")}


@pytest.fixture
def files(write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("table.csv", "term,decision,topic,short,long\npump,accept,Pumps,PM,pump motor\n")
    write("text.txt", "The door of the pump room was stuck. " * 1300)


@pytest.fixture
def lax_umask():
    before = os.umask(0)
    yield
    os.umask(before)


def filled(parameter):
    value = {"reply": "take", "keep": "verdict"}.get(parameter.name, "1")
    return [parameter.opts[0], value] if parameter.opts[0].startswith("-") else [value]


def commands(group, words=()):
    """Each command's words, and a value for each argument that it needs."""
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, (*words, name))
        else:
            needed = [one for one in command.params if one.required or (name, one.name) == ("exclude", "reports")]
            yield (*words, name), [word for one in needed for word in filled(one)]


def open_to_others(folder):
    return {path.name for path in folder.iterdir() if stat.S_IMODE(path.stat().st_mode) & 0o077}


@pytest.mark.usefixtures("files")
def test_no_command_but_one_that_adds_something_takes_a_mistyped_workspace(termtide, tmp_path):
    missing = tmp_path / "mistyped" / "plant"
    ended = {
        words: termtide(missing, *words, *arguments)
        for words, arguments in commands(get_group(app))
        if words not in OTHERS | ADDING.keys()
    }
    assert ended.keys() >= {("backup",), ("termbase", "export"), ("settings", "list"), ("models", "save")}
    refusal = f"There is no workspace in {missing}."
    assert {words: one.messages for words, one in ended.items() if one.code != 1 or refusal not in one.messages} == {}
    assert {path.name for path in tmp_path.iterdir()} == {"table.csv", "text.txt"}


def test_a_folder_or_a_database_without_a_workspace_is_left_alone(termtide, tmp_path, write, postgresql_server):
    write_setting(tmp_path / "remote", "database_url", postgresql_server.new_database())
    good = write("terms.tbx", "good")
    for folder in (tmp_path, tmp_path / "remote"):
        for _ in range(2):
            assert "There is no workspace" in termtide(folder, "termbase", "export", good).messages
    assert good.read_text() == "good"
    assert {path.name for path in tmp_path.rglob("*")} == {"terms.tbx", "remote", "termtide.toml"}


def test_a_worker_or_the_doctor_says_that_there_is_no_workspace(termtide, start, tmp_path, no_large_models):
    worker, doctor = start(tmp_path / "mistyped", "worker"), termtide(tmp_path / "mistyped", "doctor")
    assert (doctor.code, b"MEND  Workspace: There is no workspace" in doctor.output) == (1, True)
    assert (worker.exit_code(), "There is no workspace" in worker.output) == (1, True)
    assert not (tmp_path / "mistyped").exists()


def test_another_machine_needs_only_the_databases_address(on_postgresql, termtide, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMTIDE_DATABASE_URL", on_postgresql().settings.database_url.get_secret_value())
    assert termtide(tmp_path / "elsewhere", "batches", "list").code == 0


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("words", ADDING, ids=" ".join)
def test_a_command_that_adds_something_creates_the_workspace_and_says_so(termtide, tmp_path, words):
    ended = termtide(tmp_path / "new", *words, *ADDING[words])
    assert (ended.code, f"Created the workspace {tmp_path / 'new'}." in ended.messages) == (0, True)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("words", [("ingest", "text.txt"), ("termbase", "import", "table.csv")])
def test_a_dry_run_needs_no_workspace_and_leaves_none(termtide, tmp_path, words):
    ended = termtide(tmp_path / "new", *words, "--dry-run")
    assert (ended.code, "an empty one is assumed" in ended.messages, (tmp_path / "new").exists()) == (0, True, False)


@pytest.mark.usefixtures("files")
@pytest.mark.parametrize("folder", ["new/plant", "."])
@pytest.mark.parametrize(
    "words",
    [("ingest", "none.csv"), ("restore", "table.csv"), ("termbase", "import", "none.tbx"), ("users", "add", "x")],
)
def test_a_command_that_fails_leaves_no_new_workspace(termtide, tmp_path, folder, words):
    assert termtide(tmp_path / folder, *words).code == 1
    assert {path.name for path in tmp_path.iterdir()} == {"table.csv", "text.txt"}


@pytest.mark.usefixtures("lax_umask")
def test_a_workspaces_files_are_private_in_a_folder_that_others_can_read(tmp_path, write, ended):
    folder = write("shared/minutes.txt", "Not the workspace's.").parent
    workspace = Workspace.open(folder)
    write_setting(folder, "window", "3")
    workspace.keeping.back_up()
    with Jobs(workspace) as jobs:
        ended(jobs, jobs.retrain())
        assert {"termtide.sqlite-wal", "queues.sqlite-wal"} <= {path.name for path in folder.iterdir()}
        assert open_to_others(folder) == {"minutes.txt"}

        # As an earlier release left them, or a copy.
        (folder / "label-studio").mkdir()
        for path in folder.iterdir():
            path.chmod(0o755)
        Workspace.open(folder).close()
        assert open_to_others(folder) == {"minutes.txt"}
    workspace.close()
    assert stat.S_IMODE(folder.stat().st_mode) == 0o777
