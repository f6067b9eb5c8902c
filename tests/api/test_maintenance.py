import errno
import resource
import signal
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager

import pytest
from sqlalchemy import event
from sqlalchemy.engine import Engine

from api.jobs import maintenance
from curation import Workspace
from curation.doctor import check_database
from curation.messages import silently
from curation.settings import read_settings, write_setting
from tests.contents import SECRETS, files_with, rows_of

pytestmark = pytest.mark.usefixtures("no_large_models")


@contextmanager
def disk_with_room_for(size):
    """No file of this process can grow past that size."""
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)


@contextmanager
def ctrl_c_at(statement):
    def interrupt(_connection, _cursor, sql, *_):
        if sql.startswith(statement):
            signal.raise_signal(signal.SIGINT)

    event.listen(Engine, "after_cursor_execute", interrupt)
    # A shell's background job starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)
        event.remove(Engine, "after_cursor_execute", interrupt)


def test_backup_and_restore(termtide, workspace, tmp_path):
    file = termtide(workspace.folder, "backup").output.decode().strip()
    assert "Restored 36 reports" in termtide(tmp_path / "new", "restore", file).messages
    assert "--replace" in termtide(tmp_path / "new", "restore", file).messages
    assert "What was there is in" in termtide(tmp_path / "new", "restore", file, "--replace").messages


def test_a_script_must_say_yes_to_a_removal(termtide, with_secret):
    folder = with_secret.folder
    assert "the batch 'second', with 15 reports" in termtide(folder, "batches", "remove", "second").messages
    assert [row["reports"] for row in termtide(folder, "batches", "list", "--format", "jsonl").rows] == [15, 36]
    assert "Removed 15 reports." in termtide(folder, "batches", "remove", "second", "--yes").messages
    assert [row["name"] for row in termtide(folder, "batches", "list", "--format", "jsonl").rows] == ["batch-1"]


def test_a_full_disk_stops_an_ingest_and_the_next_goes_on(termtide, open_copy, sample):
    full, undisturbed = open_copy("full"), open_copy("undisturbed")
    with disk_with_room_for(700_000):
        ended = termtide(full.folder, "ingest", sample[1])
    assert ended.code == 1
    assert "Error: The database failed: disk I/O error" in ended.messages
    for workspace in (full, undisturbed):
        workspace.ingest(sample[1:2])
    assert (full.terms(), full.topics()) == (undisturbed.terms(), undisturbed.topics())


def test_a_full_disk_leaves_no_half_of_anything(termtide, with_secret):
    folder, file, before = with_secret.folder, with_secret.keeping.back_up(), rows_of(with_secret)
    write_setting(folder, "window", "3")
    for words in (["backup"], ["restore", file, "--replace"], ["batches", "remove", "second", "--yes"]):
        with disk_with_room_for(100_000):
            assert termtide(folder, *words).code == 1
    with disk_with_room_for(4):
        assert termtide(folder, "settings", "set", "window", "4").code == 1
    assert (rows_of(with_secret), read_settings(folder).window) == (before, 3)
    assert list(file.parent.iterdir()) == [file]


def test_ctrl_c_undoes_a_removal_or_a_restore(termtide, with_secret, workspace):
    before, file = rows_of(with_secret), workspace.keeping.back_up()
    with ctrl_c_at("DELETE FROM report"):
        assert termtide(with_secret.folder, "reports", "remove", *SECRETS, "--yes").code == 130
    with ctrl_c_at("INSERT INTO sighting"):
        assert termtide(with_secret.folder, "restore", file, "--replace").code == 130
    assert rows_of(with_secret) == before


def test_the_doctor_sees_what_an_interrupted_removal_left(termtide, with_secret):
    with ctrl_c_at("VACUUM"):
        termtide(with_secret.folder, "reports", "remove", *SECRETS, "--yes")
    ended = termtide(with_secret.folder, "doctor")
    assert (ended.code, "Run `termtide compact`." in ended.output.decode()) == (1, True)
    termtide(with_secret.folder, "compact")
    ended = termtide(with_secret.folder, "doctor")
    assert (ended.code, "Answer model: never/fetched is not downloaded yet" in ended.output.decode()) == (0, True)
    assert files_with(with_secret.folder, "zorblatt") == set()


def test_a_command_that_has_to_wait_says_why(workspace, caplog):
    with ThreadPoolExecutor(1) as pool, workspace.database.lock("ingest"):
        compacting = pool.submit(workspace.keeping.compact)
        assert not wait([compacting], timeout=0.5).done
    compacting.result()
    assert "Waiting for another ingest" in caplog.text


def overwrite_a_page(workspace):
    workspace.close()
    with workspace.database.file.open("r+b") as file:
        file.seek(workspace.database.file.stat().st_size // 8192 * 4096)
        file.write(b"\xff" * 4096 * 8)


@pytest.mark.parametrize(
    ("spoil", "finding", "remedy"),
    [
        (overwrite_a_page, "MEND  Database: It is damaged", "termtide restore"),
        (lambda w: w.close() or w.database.file.write_text("minutes " * 99), "not a database", "termtide restore"),
        (lambda w: (w.folder / "termtide.toml").write_text("window = 0"), "MEND  Settings", "settings set"),
        (lambda w: write_setting(w.folder, "entity_model", str(w.folder / "absent")), "MEND  Entity", "models save"),
    ],
)
def test_the_doctor_says_how_to_mend(termtide, workspace, spoil, finding, remedy):
    spoil(workspace)
    ended = termtide(workspace.folder, "doctor")
    assert ended.code == 1
    assert finding in ended.output.decode()
    assert remedy in ended.output.decode()


def test_an_admin_backs_up_removes_and_rebuilds_through_the_service(with_secret, service_of, ended, tmp_path):
    service = service_of(with_secret)
    admin = service.client("admin")
    (file := tmp_path / "download.sqlite").write_bytes(admin.get("/api/backup").raise_for_status().content)
    for body in ({}, {"batch": "second", "reports": SECRETS}, {"batch": "third"}, {"reports": ["absent"]}):
        assert admin.post("/api/removals", json=body).status_code == 422

    assert "/data/removal?report=secret-1" in admin.get("/reports/secret-1").text
    assert "15 reports</a> will be removed" in admin.get("/data/removal", params={"batch": "second"}).text
    assert admin.post("/data/removal", data={"report": SECRETS[0]}).status_code == 303
    assert admin.post("/api/removals", json={"reports": SECRETS[1:]}).status_code == 202
    assert admin.post("/api/rebuild").status_code == 202
    assert "Removal" in admin.get("/data").text
    with service.jobs:
        jobs = [ended(service.jobs, job) for job in service.jobs.list()]
    assert [(job.study, job.error) for job in jobs] == [("rebuild", None), ("removal", None), ("removal", None)]
    assert files_with(with_secret.folder, "zorblatt") == set()

    (restored := Workspace.open(tmp_path / "restored")).keeping.restore(file)
    assert (len(restored.reports()), len(with_secret.reports())) == (51, 46)


def test_a_fault_after_the_removal_is_told_as_it_is(termtide, with_secret, workspace, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr("curation.recurrences.finding.find_recurrences", full)
        ended = termtide(with_secret.folder, "batches", "remove", "second", "--yes")
    assert "Removed 15 reports.\nClearing up failed: No space left on device." in ended.messages
    assert "undone" not in ended.messages
    assert "termtide compact" in termtide(with_secret.folder, "reports", "remove", SECRETS[0], "--yes").messages
    assert termtide(with_secret.folder, "compact").code == 0
    assert [topic.id for topic in with_secret.topics()] == [topic.id for topic in workspace.topics()]
    assert [check for check in check_database(with_secret) if check.remedy] == []


def test_a_removal_that_is_taken_up_again_says_that_it_was_done(with_secret):
    confirmed = with_secret.keeping.select(None, SECRETS).digest
    with ctrl_c_at("VACUUM"), pytest.raises(KeyboardInterrupt):
        maintenance.remove(with_secret, silently, None, SECRETS, confirmed)
    said = maintenance.remove(with_secret, silently, None, SECRETS, confirmed)
    assert said == "Removed 5 reports. That was done by an earlier attempt."
    assert files_with(with_secret.folder, "zorblatt") == set()


def test_an_admin_erases_wording_by_page_api_and_command(with_secret, service_of, ended, termtide):
    service, folder = service_of(with_secret), with_secret.folder
    admin, form = service.client("admin"), {"wordings": "Zorblatt\r\n\r\nZFP"}
    assert admin.post("/api/erasures", json={"wordings": ["?"]}).status_code == 422
    assert "It is in 5 reports and 0 decisions" in admin.post("/data/erasure/check", data=form).text
    assert admin.post("/data/erasure", data=form).status_code == 303
    with service.jobs:
        [job] = [ended(service.jobs, job) for job in service.jobs.list()]
    assert (job.role, job.result) == ("admin", "Erased the wording. It was in 5 reports and 0 decisions.")
    assert files_with(folder, "zorblatt") == set()

    assert "This would erase wording that is in 1 report" in termtide(folder, "erase", "brine at").messages
    assert "It was in 1 report" in termtide(folder, "erase", "brine at", "--by", "officer", "--yes").messages
    listed = [(row["erased_by"], row["wordings"]) for row in termtide(folder, "erasures", "--format", "jsonl").rows]
    assert listed == [("officer", 1), ("admin@example.org", 2)]
    assert [(row["erased_by"], row["wordings"]) for row in admin.get("/api/erasures").json()] == listed
    assert "<td>officer</td>" in admin.get("/data").text
