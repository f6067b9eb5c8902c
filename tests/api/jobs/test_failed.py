import re
import sys

import pytest
from sqlmodel import select

from api.jobs import records
from curation import InputError, Workspace
from models.jobs import JobFile, JobRecord
from tests.contents import files_with

UNREADABLE = {"files": ("notes.csv", b'id,Zorblatt\n1,"The Zorblatt pump' + b" leaked" * 2000)}


@pytest.fixture(params=["SQLite", "PostgreSQL"])
def either(request):
    return request.getfixturevalue("empty") if request.param == "SQLite" else request.getfixturevalue("on_postgresql")()


def failed(service, answer):
    """Ends the job that an answer gave, as a worker that met a fault would."""
    with service.workspace.database.read() as session:
        record = session.get_one(JobRecord, answer.raise_for_status().json()["id"])
    records.end(service.workspace.database, record, error="It stumbled over 'Zorblatt'.")
    return record.id


def add_late(workspace, write, text):
    workspace.ingest([write("late.jsonl", [{"id": "late-1", "text": text}])])


@pytest.mark.parametrize(("route", "body"), [("removals", {"batch": "batch-1"}), ("rebuild", None)])
def test_only_an_admin_retries_or_discards_an_admins_job(service, route, body):
    admin, curator = service.client("admin"), service.client("curator")
    job = failed(service, admin.post(f"/api/{route}", json=body))
    refused = [curator.post(path) for path in (f"/api/jobs/{job}/retry", f"/jobs/{job}/retry", f"/jobs/{job}/discard")]
    assert [answer.status_code for answer in [*refused, curator.delete(f"/api/jobs/{job}")]] == [403] * 4
    assert [f"/jobs/{job}/retry" in client.get("/jobs").text for client in (curator, admin)] == [False, True]
    assert admin.post(f"/api/jobs/{job}/retry").json()["status"] == "waiting"


def test_only_an_admin_brings_a_removed_report_back(service, sample, ended):
    admin, curator = service.client("admin"), service.client("curator")
    service.workspace.keeping.remove_reports(["MR-001"])
    form = {"files": {"files": (sample[0].name, sample[0].read_bytes())}, "data": {"bring_back": "MR-001"}}
    paths = "/api/batches", "/api/batches/preview", "/batches", "/batches/preview"
    assert [curator.post(path, **form).status_code for path in paths] == [403] * 4
    assert ['name="bring_back"' in client.get("/").text for client in (curator, admin)] == [False, True]
    assert curator.post("/api/batches", **form | {"data": {"bring_back": " "}}).json()["role"] == "curator"

    job = failed(service, admin.post("/api/batches", **form))
    assert [client.post(f"/api/jobs/{job}/retry").status_code for client in (curator, admin)] == [403, 202]
    with service.jobs:
        assert ended(service.jobs, service.jobs.get(job)).role == "admin"
    assert service.workspace.browse.report("MR-001")


def test_a_removal_spares_reports_that_got_the_name_after_it_was_confirmed(empty, service_of, write, ended):
    service = service_of(empty)
    admin = service.client("admin")
    add_late(empty, write, "The door of the pump room was stuck.")
    shown = re.search(r'name="confirmed" value="(\w+)"', admin.get("/data/removal?batch=late").text)[1]
    retried = failed(service, admin.post("/api/removals", json={"batch": "late"}))
    admin.post("/api/removals", json={"reports": ["late-1"]}).raise_for_status()

    empty.keeping.remove_batch("late")
    add_late(empty, write, "A crane dropped its load in the yard.")
    assert admin.post("/data/removal", data={"batch": "late", "confirmed": shown}).status_code == 409
    admin.post(f"/api/jobs/{retried}/retry").raise_for_status()
    with service.jobs:
        jobs = [ended(service.jobs, job) for job in service.jobs.list()]
    assert ["no longer the reports whose removal was confirmed" in job.error for job in jobs] == [True, True]
    assert [report.id for report in empty.reports()] == ["late-1"]


def test_the_prompt_and_the_page_count_what_a_batch_takes_with_it(empty, service_of, termtide, write):
    text = "The door of the pump room {} was stuck during the night shift."
    for batch, ids in {"first": "abc", "second": "abcd", "third": "c"}.items():
        empty.ingest(
            [write(f"{batch}.jsonl", [{"id": id_, "text": f"{text.format(id_)} See {batch}."} for id_ in ids])]
        )
    going = "1 report, the revision of 2 other reports and 1 earlier version"
    assert f"with {going}, for good" in termtide(empty.folder, "batches", "remove", "second").messages
    assert f"{going}</a> will be removed" in service_of(empty).client("admin").get("/data/removal?batch=second").text
    removed = empty.keeping.remove_batch("second")
    assert (removed.reports, removed.reverted, len(empty.reports())) == (1, 2, 3)


def test_the_command_removes_only_what_it_asked_about(empty, termtide, write, monkeypatch):
    def replace_meanwhile(*_, **__):
        empty.keeping.remove_batch("late")
        add_late(empty, write, "A crane dropped its load in the yard.")

    add_late(empty, write, "The door of the pump room was stuck.")
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", replace_meanwhile)
    assert "Nothing was removed" in termtide(empty.folder, "batches", "remove", "late").messages
    assert len(empty.reports()) == 1


def test_a_backup_has_the_waiting_uploads_and_nothing_of_the_failed(either, service_of, tmp_path):
    service = service_of(either)
    jobs = [failed(service, service.client().post(f"/api/{to}", files=UNREADABLE)) for to in ("batches", "reference")]
    waiting = service.jobs.ingest([("door.txt", b"The door was stuck.")])
    file = either.keeping.back_up()
    assert b"Zorblatt" not in file.read_bytes()

    (restored := Workspace.open(tmp_path / "restored")).keeping.restore(file)
    assert [upload.content for upload in records.attached(restored.database, waiting.id)] == [b"The door was stuck."]
    for job in jobs:
        with pytest.raises(InputError, match=r"no file to try again with.*left out of the backup"):
            service_of(restored).jobs.retry(job)
        assert service.jobs.retry(job).status == "waiting"


def test_a_failed_upload_is_discarded_with_its_files(either, service_of, termtide):
    service = service_of(either)
    curator = service.client()
    by_page, by_route, by_command = (failed(service, curator.post("/api/batches", files=UNREADABLE)) for _ in range(3))
    waiting = service.jobs.ingest([("door.txt", b"The door was stuck.")])
    assert f"/jobs/{by_page}/discard" in curator.get("/").text
    assert curator.post(f"/jobs/{by_page}/discard").status_code == 303
    assert curator.delete(f"/api/jobs/{by_route}").status_code == 204
    assert termtide(either.folder, "jobs", "discard", by_command).code == 0
    assert "Only one that failed can be discarded" in curator.delete(f"/api/jobs/{waiting.id}").text
    assert files_with(either.folder, "zorblatt") == set()
    with either.database.read() as session:
        assert (service.jobs.list(), session.exec(select(JobFile.name)).all()) == ([waiting], ["door.txt"])


def test_retry_is_not_offered_once_the_files_are_deleted(service):
    admin = service.client("admin")
    job = failed(service, admin.post("/api/batches", files=UNREADABLE))
    assert f"/jobs/{job}/retry" in admin.get("/jobs").text
    service.workspace.keeping.erase(["Zorblatt"])
    page = admin.get("/jobs").text
    assert (f"/jobs/{job}/retry" in page, f"/jobs/{job}/discard" in page) == (False, True)


def test_a_job_names_its_subject_and_a_failure_fades_once_later_work_has_succeeded(service):
    jobs, database, admin = service.jobs, service.workspace.database, service.client("admin")

    def end(job, batch=None, **outcome):
        with database.write() as session:
            record = session.get_one(JobRecord, job.id)
            record.batch = batch or record.batch
        records.end(database, record, **outcome)
        return job.id

    started = [jobs.ingest([("march.csv", b"")]), jobs.study("word vectors")]
    started.append(jobs.study(records.REMOVAL, batch=None, reports=["MR-001"]))
    failures = [end(job, error="It stumbled.") for job in started]
    assert [jobs.get(one).subject for one in failures] == ["march.csv", None, "report MR-001"]
    assert ["It stumbled." in admin.get(path).text for path in ("/tools/words", "/data")] == [True, True]
    assert "See to 3 failed jobs" in admin.get("/").text

    end(jobs.ingest([("april.csv", b"")]), "april")
    end(jobs.study(records.REMOVAL, batch=None, reports=["MR-002"]))
    assert [jobs.get(one).outdated for one in failures] == [False, True, False]
    assert "It stumbled." not in admin.get("/tools/words").text
    end(jobs.ingest([("march.csv", b"")]), "march")
    end(jobs.study(records.REMOVAL, batch=None, reports=["MR-001"]))
    assert [jobs.get(one).outdated for one in failures] == [True] * 3
