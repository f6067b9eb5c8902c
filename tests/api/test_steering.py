import re
from io import BytesIO

from openpyxl import load_workbook

from curation import Status


def test_the_command_line_makes_reshapes_and_undoes(workspace, termtide, write):
    def run(*words):
        done = termtide(workspace.folder, "topics", *words)
        assert done.code == 0, done.messages
        return done

    made = run("create", "Power", "--seed", "diesel generator", "--seed", "okapi", "--reviewer", "first")
    assert re.search(r"“diesel generator” captured \d reports; “okapi” captured nothing", made.messages)
    id_ = made.output.decode().strip()
    assert "Fire: “Fire” captured" in run("import", write("list.csv", "topic\nFire\n")).messages
    assert [row["seed"] for row in run("seeds", id_, "--set", "generator", "--format", "jsonl").rows] == ["generator"]
    least = run("uncertain", "--limit", "1", "--format", "jsonl").rows[0]
    run("check", least["id"], "Power")
    assert [row["checks"] for row in run("audit", "--format", "jsonl").rows] == [1, 1]
    for words in (["file", "Fire", least["id"]], ["rename", id_, "Both"], ["merge", "Both", "Fire"], ["split", id_]):
        run(*words)
    assert "Split into" in run("lineage", id_).output.decode()
    for words in (["undo"], ["retire", "Both"], ["refile"]):
        run(*words)
    actions = [row["action"] for row in run("changes", "--format", "jsonl").rows]
    assert actions == ["retire", "undo", "split", "merge", "edit", "file", "file", "edit", "import", "create"]
    assert [topic.id for topic in workspace.topics(status=Status.RETIRED)] == [id_]


def test_undoing_a_merge_gives_each_topic_its_reports_of_later_batches(workspace, termtide, sample):
    for name in ("Diesel generator", "Fire door"):
        workspace.steering.create(name)
    workspace.steering.merge(["Diesel generator", "Fire door"])
    workspace.ingest(sample[1:2])
    assert termtide(workspace.folder, "topics", "undo").code == 0
    undone = {topic.name: topic.report_ids for topic in workspace.topics(status=Status.ACCEPTED)}
    workspace.steering.refile()
    assert {topic.name: topic.report_ids for topic in workspace.topics(status=Status.ACCEPTED)} == undone
    assert undone["Fire door"]
    assert set(undone["Fire door"]).isdisjoint(undone["Diesel generator"])


def test_the_api_makes_reshapes_and_undoes(service):
    client, workspace = service.client(), service.workspace
    first, second, *_ = workspace.topics()

    def call(method, path, **sent):
        return client.request(method, f"/api{path}", **sent).raise_for_status().json()

    (id_,) = call("POST", "/topics", json={"name": "Own", "seeds": ["diesel"], "examples": ["MR-001"]})["topics"]
    assert len(service.jobs.open_studies("refile")) == 1
    assert call("GET", f"/topics/{id_}/seeds")[0]["waiting"]
    assert call("POST", "/topic-imports", files={"file": ("list.csv", "topic\nFire\n")})["change"]["via"] == "api"
    call("PATCH", f"/topics/{id_}", json={"name": "Mine"})
    call("POST", "/topic-merges", json={"topics": [first.id, second.id, "Mine"]})
    workspace.retrain()
    least = call("GET", "/filings/uncertain")[0]
    call("POST", "/filings/checks", json={"report": least["id"], "topics": []})
    assert [(one["name"], one["checks"]) for one in call("GET", "/filings/quality")] == [("Fire", 1), ("Mine", 1)]
    call("POST", "/filings", json={"reports": [least["id"]], "under": ["Fire"]})
    split = call("POST", f"/topics/{id_}/split", json={"parts": 3})
    assert len(call("GET", f"/topics/{id_}/lineage")["split_into"]) == 3
    call("POST", f"/topic-changes/{split['id']}/undo")
    call("POST", f"/topics/{id_}/retire")
    changes = call("GET", "/topic-changes", params={"topic": id_})
    assert [change["action"] for change in changes] == ["retire", "undo", "split", "file", "merge", "edit", "create"]
    assert {change["reviewer"] for change in changes} == {"curator@example.org"}
    assert client.post(f"/api/topics/{id_}/retire").status_code == 422
    assert client.post("/api/topics/topic-999/retire").status_code == 404


def test_the_pages_make_reshape_and_undo(service):
    client, workspace = service.client(), service.workspace
    candidate = workspace.topics()[0]

    def submit(path, **fields):
        return client.post(path, data=fields, follow_redirects=True).raise_for_status()

    page = submit("/topics/new", name="<b>Power</b>", seeds="diesel generator\r\nokapi")
    here = page.url.path
    assert "&lt;b&gt;Power&lt;/b&gt;" in page.text
    assert "<b>Power" not in page.text
    workspace.retrain()
    captured = {seed.seed: seed for seed in workspace.steering.seeds("<b>Power</b>")}["diesel generator"]
    assert f'captured?seed=diesel+generator">{captured.reports}</a>' in client.get(here).text
    listed = client.get(f"{here}/captured", params={"seed": "diesel generator"}).text
    assert re.findall(r'href="/reports/(MR-\d+)"', listed) == captured.report_ids

    least = next(one for one in workspace.steering.uncertain(limit=25) if one.topics)
    topic = least.topics[0].topic_id
    assert (
        "by an expert"
        in submit("/topics/filings", report=least.id, under=topic, out_of=topic, back=f"/reports/{least.id}").text
    )
    (other,) = workspace.steering.create("Other", examples=[candidate.report_ids[-1]]).topics
    submit("/topics/filings", report=least.id, under=[topic, other], out_of=[topic, other])
    sheet = load_workbook(BytesIO(client.get("/api/reports.xlsx", params={"topic": "other"}).content)).active
    header, *cells = sheet.iter_rows(values_only=True)
    rows = {row[0]: (row[header.index("topic")], row[header.index("other_topics")]) for row in cells}
    assert rows.keys() == {least.id, candidate.report_ids[-1]}
    assert rows[least.id] == ("<b>Power</b>", "Other")
    assert "Also under Other" in client.get(here).text
    submit("/topics/filings", report=least.id, out_of=[one.id for one in workspace.topics(status="accepted")])
    assert [report.topic for report in workspace.reports() if report.id == least.id] == [None]
    assert submit(f"/topics/{candidate.id}/merge", into=topic).url.path == here
    assert "Was called" in submit(f"{here}/rename", name="Power").text
    assert "okapi</a>" not in submit(f"{here}/seeds", seeds="generator").text
    assert "Split into" in submit(f"{here}/split", parts="2", by="").text
    assert "undone" in submit(f"/topics/changes/{workspace.steering.changes()[0].id}/undo").text
    assert "Bring back" in submit(f"{here}/retire").text
    assert (
        "list.csv"
        in client.post("/topics/import", files={"file": ("list.csv", "topic\nFire\n")}, follow_redirects=True).text
    )
    assert "Undo</button>" not in service.client("reader").get("/topics/changes").text


def test_an_expert_ticks_each_drawn_reports_topics_on_the_audit_page(service):
    client, workspace = service.client(), service.workspace
    both = [workspace.steering.create(name).topics[0] for name in ("Diesel generator", "Fire")]
    workspace.retrain()
    assert "/topics/checks" not in service.client("reader").get("/topics/uncertain").raise_for_status().text
    first, skipped, third = (report.id for report in workspace.steering.uncertain(limit=3))
    for address, report, ticked in [("", first, both), ("?skipped=1", third, [])]:
        page = client.get(f"/topics/uncertain{address}").text
        form = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page))
        assert form["report"] == report
        client.post("/topics/checks", data=form | {"ticked": ticked}, follow_redirects=True).raise_for_status()
        assert [one.topic_id for one in workspace.browse.report(report).topics if one.origin == "expert"] == ticked
    assert f'value="{skipped}"' in client.get("/topics/uncertain").text
    assert "<dt>Checks<dd>2 " in client.get(f"/topics/{both[0]}").text


def test_a_name_serves_for_an_id_wherever_a_topic_is_asked_for(workspace, termtide):
    id_ = termtide(workspace.folder, "topics", "create", "Power", "--example", "MR-001").output.decode().strip()
    assert id_ in termtide(workspace.folder, "topics", "show", "power").output.decode()
    assert workspace.insight.breakdown(topic="Power") == workspace.insight.breakdown(topic=id_)
    assert "MR-001" in [report.id for report in workspace.browse.reports(topic="Power").items]


def test_a_candidates_page_leaves_out_unticked_reports_and_offers_the_merge(service, browser):
    workspace, page = service.workspace, browser.new_page()
    page.set_extra_http_headers({"Authorization": f"Bearer {service.token()}"})
    topic = workspace.topics(status="pending")[0]
    workspace.steering.create("Same", examples=topic.report_ids[:-2])
    workspace.retrain()
    page.goto(f"{service.url}/topics/{topic.id}")
    page.get_by_label(f"{topic.report_ids[-1]} belongs in it").uncheck()
    page.get_by_role("button", name="Merge into “Same”").click()
    page.get_by_text("It is now part of").wait_for()
    assert set(workspace.topic("Same").report_ids) & set(topic.report_ids) == set(topic.report_ids[:-1])
    page.goto(f"{service.url}/topics/{workspace.topic('Same').id}")
    page.get_by_text("Change the seeds").click()
    page.get_by_label("Words that exclude").fill("drill\nexercise")
    page.get_by_role("button", name="Save the seeds").click()
    page.get_by_role("link", name="exercise", exact=True).wait_for()
    assert workspace.topic("Same").excluding == ["drill", "exercise"]
    sheet = service.client().get("/api/review-sheet", params={"kind": "topic", "status": "accepted"})
    assert load_workbook(BytesIO(sheet.content)).active["B2"].value == "Same"
    assert "Take the next topics" in service.client().get("/review-sheet?kind=topic").text
