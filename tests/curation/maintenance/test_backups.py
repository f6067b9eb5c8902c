import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from curation import InputError, TermtideError, Workspace
from curation.doctor import check_database
from curation.learning.log import all_decisions
from curation.settings import read_settings, write_setting
from models.tables import Fact
from tests.contents import rows_of


@pytest.fixture
def decided(workspace, answer):
    first, *_, last = sorted(workspace.topics(), key=lambda topic: int(topic.id.partition("-")[2]))
    answer(workspace, last, "accept", text="Pumps")
    # The earlier row then refers to the later one.
    answer(workspace, first, "merge", merge_into=last.id)
    answer(workspace, "mechanical seal", "accept")
    answer(workspace, "week", "reject")
    return workspace


def test_a_workspace_moves_to_postgresql_and_back(decided, on_postgresql, empty, answer, sample, write):
    moved = on_postgresql()
    moved.keeping.restore(decided.keeping.back_up())
    assert rows_of(moved) == rows_of(decided)
    assert moved.terms(limit=20, contexts=2) == decided.terms(limit=20, contexts=2)

    answer(moved, "thrust bearing", "accept")
    moved.ingest([write("more.jsonl", "\n".join(sample[1].read_text().splitlines()[:3]))])
    empty.keeping.restore(moved.keeping.back_up())
    assert rows_of(empty) == rows_of(moved)
    assert len(empty.decisions()) == len(decided.decisions()) + 1


@pytest.mark.parametrize("database", ["SQLite", "PostgreSQL"])
def test_a_backup_neither_waits_for_a_writer_nor_has_its_unfinished_work(request, database, empty):
    source = request.getfixturevalue("on_postgresql")() if database == "PostgreSQL" else empty
    with source.database.write() as session:
        session.add(Fact(name="committed", value=0.75))
    with source.database.write() as session:
        session.add(Fact(name="unfinished", value=1))
        session.flush()
        file = source.keeping.back_up()
    with closing(sqlite3.connect(file)) as backup:
        assert {name for (name,) in backup.execute("SELECT name FROM fact")} & {"committed", "unfinished"} == {
            "committed"
        }
    assert list(file.parent.iterdir()) == [file]
    assert file.stat().st_mode & 0o077 == 0


def test_replacing_is_asked_for_and_keeps_what_was_there(decided, answer, empty):
    file, then = decided.keeping.back_up(), rows_of(decided)
    answer(decided, "thrust bearing", "accept")
    since = rows_of(decided)
    with pytest.raises(InputError, match=r"is not empty.*--replace"):
        decided.keeping.restore(file)

    with decided.database.read() as reader:
        seen = len(all_decisions(reader))
        before = decided.keeping.restore(file, replace=True)
        assert len(all_decisions(reader)) == seen
    assert rows_of(decided) == then
    empty.keeping.restore(before)
    assert rows_of(empty) == since


def test_the_settings_that_suit_any_machine_come_along(tmp_path, empty):
    for name, value in {"window": "3", "topic_size": "9", "label_studio_token": "hush", "watch_folder": "in"}.items():
        write_setting(tmp_path / "source", name, value)
    file = Workspace.open(tmp_path / "source").keeping.back_up()
    write_setting(empty.folder, "topic_size", "12")
    Workspace.open(empty.folder).keeping.restore(file)
    settings = read_settings(empty.folder)
    assert (settings.window, settings.topic_size, settings.watch_folder) == (3, 12, None)
    assert b"hush" not in file.read_bytes()


def newer(file):
    with closing(sqlite3.connect(file)) as backup, backup:
        backup.execute("UPDATE alembic_version SET version_num = 'later'")


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (newer, "written by a newer Termtide"),
        (lambda file: file.write_bytes(file.read_bytes()[:300_000]), "malformed|damaged"),
        (lambda file: file.write_text("id,text\n" * 100), "not a database"),
        (lambda file: file.write_bytes(b""), "not a backup"),
        (lambda file: file.unlink(), "no such file"),
    ],
)
def test_a_bad_backup_changes_nothing(workspace, spoil, message):
    reports = workspace.reports()
    spoil(file := workspace.keeping.back_up())
    with pytest.raises(InputError, match=message):
        workspace.keeping.restore(file, replace=True)
    assert workspace.reports() == reports


def test_a_backup_replaces_no_file_and_names_a_missing_folder(empty, tmp_path):
    with pytest.raises(InputError, match="exists already"):
        empty.keeping.back_up(empty.database.file)
    with pytest.raises(TermtideError, match="cannot be written: No such file or directory"):
        empty.keeping.back_up(tmp_path / "absent" / "backup.sqlite")


def test_commands_at_once_take_turns_on_postgresql(with_secret, on_postgresql, write):
    file = with_secret.keeping.back_up()
    on_postgresql().keeping.restore(file)
    machines = [on_postgresql(f"machine-{number}") for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        running = [
            pool.submit(machines[0].keeping.rebuild),
            pool.submit(machines[1].keeping.remove_batch, "batch-1"),
            pool.submit(machines[2].ingest, [write("new.txt", "A heron nested on the Zorblatt.")]),
            pool.submit(machines[3].keeping.back_up),
        ]
    *_, meanwhile = (work.result() for work in running)
    assert (len(machines[0].reports()), machines[0].term("Zorblatt").reports) == (16, 6)
    assert [check for check in check_database(machines[0]) if check.remedy] == []

    machines[0].keeping.restore(file, replace=True)
    assert (machines[1].browse.batch_names(), len(machines[1].reports())) == (["second"], 15)
    with_secret.keeping.restore(meanwhile, replace=True)
    assert [check for check in check_database(with_secret) if check.subject == "Database" and check.remedy] == []
