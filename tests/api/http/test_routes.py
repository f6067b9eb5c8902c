from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from curation import Kind, Status
from curation.settings import Settings


def decide(client, candidate, verdict, **details):
    kind = "topic" if candidate.startswith("topic") else "term"
    body = [{"kind": kind, "candidate": candidate, "verdict": verdict, **details}]
    return client.post("/api/decisions", json=body).raise_for_status().json()


def test_an_upload_is_answered_with_a_job_that_ingests_it(service, sample, ended):
    client = service.client()
    answer = client.post("/api/batches", files=[("files", ("../../new.jsonl", sample[1].read_bytes()))])
    assert (answer.status_code, answer.json()["status"]) == (202, "waiting")
    with service.jobs as jobs:
        ended(jobs, jobs.get(answer.json()["id"]))
    assert client.get(answer.headers["Location"]).json()["status"] == "done"
    batches = client.get("/api/batches").json()["items"]
    assert [(batch["name"], batch["reports"]) for batch in batches] == [("new", 36), ("batch-1", 36)]


def test_an_upload_over_the_limit_is_refused(workspace, service_of):
    workspace.settings = Settings(upload_megabytes=1)
    service = service_of(workspace)
    assert service.client().post("/api/batches", files={"files": ("a.txt", b"a" * 2**20)}).status_code == 413
    assert service.jobs.list() == []


def test_lists_are_paged_filtered_and_searched(service):
    client, workspace = service.client("reader"), service.workspace
    page = client.get("/api/terms", params={"search": "Pumps", "offset": 2, "limit": 3, "contexts": 1}).json()
    expected = workspace.terms(search="pump")
    assert ([term["id"] for term in page["items"]], page["total"]) == ([t.id for t in expected[2:5]], len(expected))
    term = client.get(f"/api/terms/{page['items'][0]['id']}").json()
    assert term["contexts"][:1] == page["items"][0]["contexts"]
    reports = client.get("/api/reports", params={"term": term["id"]}).json()
    assert reports["total"] == term["reports"]
    assert term["term"].lower() in client.get(f"/api/reports/{reports['items'][0]['id']}").json()["content"].lower()
    [topic] = client.get("/api/topics", params={"limit": 1}).json()["items"]
    assert client.get(f"/api/topics/{topic['id']}").json()["examples"][0]["report_id"] == topic["report_ids"][0]


@pytest.mark.parametrize(
    ("address", "code", "cause"),
    [
        ("/api/terms?batch=none", 422, "No batch is called 'none'"),
        ("/api/terms?serach=pump", 422, "query.serach"),
        ("/api/terms?limit=0", 422, "query.limit"),
        ("/api/reports?site=%00", 422, "query.site"),
        ("/api/reports?topic=topic-999", 422, "No topic has the id or name 'topic-999'"),
        ("/api/terms/pump", 404, "No term has the id 'pump'"),
        ("/api/topics/topic-999/history", 404, "No topic has the id"),
        ("/api/reports/etc/passwd", 404, "No report has the id 'etc/passwd'"),
        ("/api/jobs/none", 404, "No job has the id"),
    ],
)
def test_a_refusal_names_its_cause(service, address, code, cause):
    answer = service.client("reader").get(address)
    assert (answer.status_code, cause in answer.json()["detail"]) == (code, True)


@pytest.mark.parametrize("noun", ["terms", "topics"])
def test_decisions_are_named_safe_to_repeat_and_can_be_settled_and_reopened(service, noun):
    first, second = service.client(email="first@example.org"), service.client(email="second@example.org")
    id_ = first.get(f"/api/{noun}").json()["items"][0]["id"]

    def state():
        history = first.get(f"/api/{noun}/{id_}/history").json()
        counting = [one["reviewer"] for one in history["decisions"] if one["id"] in history["counting"]]
        return first.get(f"/api/{noun}/{id_}").json()["status"], counting

    assert [decide(first, id_, "accept")["new"] for _ in range(2)] == [1, 0]
    assert decide(second, id_, "reject")["disputed"] == [id_]
    assert state() == ("disputed", ["second@example.org", "first@example.org"])
    assert [decide(second, id_, "reject", settles=True)["new"] for _ in range(2)] == [1, 0]
    assert state() == ("rejected", ["second@example.org"])
    assert [decide(first, id_, "reopen")["new"] for _ in range(2)] == [1, 0]
    assert state() == ("pending", [])


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ({"candidate": "t0"}, "Decision 2: no term has the id 't0'"),
        ({"term": "x", "reviewer": "other@example.org"}, "body.1.reviewer"),
        ({"term": "pump", "verdict": "reject"}, "but accept at Decision 1"),
    ],
)
def test_one_unusable_decision_stores_none(service, second, cause):
    accept = {"kind": "term", "verdict": "accept"}
    answer = service.client().post("/api/decisions", json=[accept | {"term": "pump"}, accept | second])
    assert (answer.status_code, cause in answer.json()["detail"], service.workspace.decisions()) == (422, True, [])


def test_an_admin_rolls_a_model_back(service):
    admin, workspace = service.client("admin"), service.workspace
    before, first = workspace.terms(status=Status.PENDING), workspace.models.serving(Kind.TERM)
    for number, term in enumerate(before[:10]):
        decide(admin, term.id, "accept" if number % 2 else "reject")
    workspace.retrain()
    assert [model["ranking"] for model in admin.get("/api/models?kind=term").json()["items"]] == ["svm", "statistics"]
    assert admin.post(f"/api/models/{first.id}/roll-back").json()["restores"] == first.id
    after = admin.get("/api/terms?status=pending&limit=10").json()["items"]
    scores = {term.id: term.score for term in before[10:]}
    assert len(after) == 10
    assert [term["score"] for term in after] == pytest.approx([scores[term["id"]] for term in after])


def test_metrics_count_the_workspace_and_the_requests(service):
    client = service.client()
    decide(client, service.workspace.terms(limit=1)[0].id, "accept")
    client.get("/api/reports/MR-001")
    client.post("/api/sync")
    text = client.get("/metrics").text
    values = {(s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples}
    assert values["termtide_reports",] == 36
    assert values["termtide_candidates", "term", "accepted"] == values["termtide_jobs", "sync", "waiting"] == 1
    assert values["termtide_request_seconds_count", "get_report", "200"] == 1
    assert "MR-001" not in text


def test_decisions_posted_during_an_ingest_and_a_retraining_are_each_stored_once(service, sample, ended):
    clients = [service.client(email=f"{number}@example.org") for number in range(8)]
    terms, posted = service.workspace.terms(limit=800), []

    def review(number):
        """Until the jobs have ended, so that they overlap however fast the machine is."""
        for count, term in enumerate(terms[number::8]):
            if count >= 10 and all(jobs.get(job.id).status in {"done", "failed"} for job in started):
                return
            verdict = "accept" if count % 2 else "reject"
            assert [decide(clients[number], term.id, verdict)["new"] for _ in range(2)] == [1, 0]
            posted.append((term.id, verdict, f"{number}@example.org"))

    with service.jobs as jobs, ThreadPoolExecutor(8) as pool:
        started = [jobs.ingest([("new.jsonl", sample[1].read_bytes())]), jobs.retrain()]
        list(pool.map(review, range(8)))
        assert [ended(jobs, job).status for job in started] == ["done", "done"]
    assert sorted((one.candidate, one.verdict, one.reviewer) for one in service.workspace.decisions()) == sorted(posted)
    statuses = {term.id: term.status for term in service.workspace.terms(ids=[id_ for id_, *_ in posted])}
    assert statuses == {id_: f"{verdict}ed" for id_, verdict, _ in posted}


@pytest.mark.parametrize("address", ["/reports", "/tools", "/tools/entities", "/insight/reports"])
def test_a_page_shows_the_topic_that_it_is_filtered_by_name(service, answer, address):
    answer(service.workspace, service.workspace.topics(limit=1)[0], "accept", text="Worn parts")
    assert "Topic</span> Worn parts" in service.client().get(address, params={"topic": "worn parts"}).text
