import html
import re
from collections import defaultdict
from dataclasses import astuple
from io import BytesIO

import pytest
from openpyxl import load_workbook

from api.pages.charts import chart
from api.pages.rendering import link
from api.pages.trend_reports import trend_report_file
from curation import Status
from curation.insight.questions import Hierarchy, Keywords, Map, Names, Quality, Reduction, Wording
from curation.insight.results import Alarm, Alarms, Breakdown, Group, Series, TrendReport

HOSTILE = '<b id="x">&"Fire"'


def test_the_command_line_counts_studies_and_accepts(workspace, termtide, write):
    def rows(*words):
        done = termtide(workspace.folder, "insight", *words, "--format", "jsonl")
        assert done.code == 0, done.messages
        return done.rows

    topics = workspace.topics()
    fire = next(topic for topic in topics if "fire" in topic.name)
    assert sum(row["reports"] for row in rows("breakdown", "--by", "site", "--topic", fire.id)) == fire.reports
    assert "%" in termtide(workspace.folder, "insight", "breakdown").output.decode()
    assert len(rows("compare", "site")) == len(topics)
    assert len(rows("hierarchy")) == 2 * len(topics) - 1
    assert [row["method"] for row in rows("keywords", "--topic", fire.id, "--method", "mmr")] == ["mmr"]
    assert rows("names", "--topic", fire.id, "--label", "Fire safety", "--label", "Pay")[0]["name"] == "Fire safety"
    assert rows("quality", write("manual.txt", " ".join(fire.keywords)))[0]["keywords_found"] >= len(fire.keywords)
    assert rows("wording", fire.id, "--by", "batch")[0]["reports"] == fire.reports
    assert rows("distribution", fire.report_ids[0])[0]["topic_id"] == fire.id
    assert len(rows("map")) == 36
    proposed = termtide(workspace.folder, "insight", "reduce", "--number", "1")
    assert termtide(workspace.folder, *proposed.messages.split("termtide ")[1].split()).code == 0
    assert [topic.status for topic in workspace.topics()] == [Status.ACCEPTED]
    assert rows("rising") == []
    refused = termtide(workspace.folder, "insight", "accept", "999")
    assert (refused.code, "No proposal has the id 999" in refused.messages) == (1, True)


def test_facets_downloads_and_the_trend_report(service, termtide, answer, tmp_path):
    workspace, client = service.workspace, service.client()
    topics = workspace.topics(limit=3)
    first, second, third = (topic.id for topic in topics)
    for topic, name in zip(topics, (HOSTILE, "=1+1", "Wear"), strict=True):
        answer(workspace, topic, "accept", text=name)
    assert termtide(workspace.folder, "topics", "facet", "Part", first, third, "--one-of").code == 0
    assert client.post("/api/facets", json={"name": "Cause", "add": [third]}).status_code == 200
    edited = {"facet": "Part", "name": HOSTILE, "had": [first], "ticked": [first, second]}
    assert "<b " not in client.post("/topics/facets", data=edited, follow_redirects=True).raise_for_status().text
    listed = termtide(workspace.folder, "topics", "facets", "--format", "jsonl").rows
    assert [(row["exclusive"], row["topic_ids"]) for row in listed] == [(False, [first, second]), (False, [third])]
    workspace.steering.refile()

    crossed = {"facet": HOSTILE, "by": "facet:Cause"}
    cells = workspace.insight.breakdown(**crossed).cells
    sheet = load_workbook(BytesIO(client.get("/api/insight/breakdown.xlsx", params=crossed).content)).active
    assert [row[-3:] for row in sheet.values] == [("estimate", "low", "high"), *(astuple(cell)[-3:] for cell in cells)]
    assert {cell.data_type for cell in sheet["B"]} == {"s"}
    for address in ("/insight", "/api/insight/report.html"):
        assert client.get(address, params=crossed).text.count('class="interval"') == len(cells) == 2

    assert termtide(workspace.folder, "insight", "report", "--output", tmp_path / "trends.html").code == 0
    report = (tmp_path / "trends.html").read_text()
    assert report == service.client("reader").get("/api/insight/report.html").text
    assert (report.count('class="band"'), re.findall("<b |<script|href=|src=", report)) == (3, [])

    workspace.rules.add("column", ["id=MR-002"], "a drill")
    assert "<dd>1 report with “id=MR-002”: a drill" in client.get("/api/insight/report.html").text
    assert "No expert has checked the filing of any topic" in report


@pytest.mark.parametrize(("usual", "is_marked"), [(20.0, True), (62.0, False)])
def test_a_trend_report_does_not_pass_off_a_rising_share_as_a_rising_count(empty, usual, is_marked):
    series = Series("topic-1", "Fire", 0, [0, 0], [0.1, 0.2], [usual, 58.0], [usual, 50.0], [usual, 65.0])
    groups = [Group("2018", 600), Group("2019", 250)]
    rise = Alarm("topic-1", "Fire", "2019", 58, 0.23, ["2018"], 0, usual / 600, 0.01, 58.0, 50.0, 65.0, usual)
    found = Breakdown("year", Status.ACCEPTED, None, groups, *[0] * 7, [series])
    alarms = Alarms("year", "2019", 0, [rise], [], [], [])
    report = trend_report_file(empty, TrendReport(found, alarms, [], ("2018-01-02", "2019-06-30"), []))
    assert f"58 reports (50\u201365), against {usual:.0f} in an average year" in report
    assert ('<path class="rising"' in report, "its count shows no rise" in report) == (is_marked, not is_marked)
    assert "dated 2018-01-02 to 2019-06-30" in report


@pytest.mark.parametrize(
    ("by", "names"),
    [
        ("year", ["2020"]),
        ("year", [str(year) for year in range(1970, 2026)]),
        ("month", [f"{year}-{month:02}" for year in range(2010, 2026) for month in range(1, 13)]),
        ("batch", [f"The reports of the long week {week}" for week in range(30)]),
    ],
)
def test_each_period_of_a_chart_has_room_for_its_label(by, names):
    series = Series("topic-1", "Fire", 0, *([value] * len(names) for value in (3, 0.3, 4.0, 3.0, 7.0)))
    found = Breakdown(by, Status.ACCEPTED, None, [Group(name, 10) for name in names], *[0] * 7, [series])
    drawn = chart(found, series, counts=True)
    assert drawn.step >= (11 if drawn.upright else 7 * max(len(point.label) for point in drawn.points))
    assert len({(point.label, point.cell.group[:4] if by == "month" else "") for point in drawn.points}) == len(names)
    assert all(0 < point.y_high < point.y < point.y_low < drawn.bottom for point in drawn.points)
    assert drawn.points[-1].x < drawn.width


def test_a_study_through_the_api_is_a_job_whose_answer_readers_get(service, ended):
    curator, reader, address = service.client(), service.client("reader"), "/api/insight/reduction?number=2"
    assert reader.get(address).status_code == 404
    assert curator.post("/api/insight/keywords?topic=topic-99").status_code == 422
    jobs = [curator.post(address), curator.post("/api/insight/reference", files={"files": ("a.txt", b"Fire door.")})]
    assert "data-busy" in reader.get(address.removeprefix("/api")).text
    with service.jobs:
        assert [ended(service.jobs, service.jobs.get(job.json()["id"])).error for job in jobs] == [None, None]
    assert reader.get("/api/insight/quality?reference=true").json()["result"]["texts"] == 1
    studied = reader.get(address).json()
    assert (studied["current"], studied["result"]["after"]) == (True, 2)
    change = curator.post(f"/api/insight/proposals/{studied['id']}/accept", json={"mergers": [1]}).json()
    assert change["reviewer"] == "curator@example.org"
    assert set(change["topics"]) == {part["topic_id"] for part in studied["result"]["mergers"][0]["parts"]}
    assert not reader.get(f"{address}&status=pending").json()["current"]


def test_every_link_of_the_pages_leads_somewhere_and_names_stay_text(service, answer):
    workspace, client = service.workspace, service.client()
    for number, topic in enumerate(workspace.topics()):
        answer(workspace, topic, "accept", text=f"{HOSTILE} {number}")
    names = Names(method="zero-shot", labels=[HOSTILE, "Pumps"])
    for question in (
        Hierarchy(),
        Reduction(),
        Keywords(method="c-tf-idf"),
        names,
        Quality(),
        Map(),
        Wording(topic=topic.id),
    ):
        workspace.insight.study(question)
    waiting = [
        *("/insight", "/insight?by=site", "/insight/keywords?method=c-tf-idf", f"/insight/wording?topic={topic.id}"),
        *("/insight/distribution?report=MR-001", link("/insight/names", method="zero-shot", labels=names.labels)),
    ]
    shapes = set()
    while waiting:
        answered = client.get(address := waiting.pop())
        assert answered.status_code == 200, (address, answered.text)
        assert "<b " not in answered.text
        for found in map(html.unescape, re.findall(r'href="(/insight[^"]*)"', answered.text)):
            if (shape := re.sub(r"(topic|group)=[^&]*", r"\1", found)) not in shapes:
                shapes.add(shape)
                waiting.append(found)
    assert len(shapes) > 20
    assert client.get("/insight/map").text.count("<circle") > 36


@pytest.mark.parametrize("page", ["", "/rising", "/comparison", "/map", "/quality", "/reports"])
def test_the_pages_of_an_empty_workspace(empty, service_of, page):
    assert service_of(empty).client("reader").get(f"/insight{page}").status_code == 200


def test_the_forms_start_a_study_and_accept_merges(service):
    workspace, client = service.workspace, service.client()
    started = client.post("/insight/reduction", data={"status": "", "number": "2", "min_size": ""})
    assert started.headers["Location"] == "/insight/reduction?number=2"
    assert [job.study for job in service.jobs.list()] == ["topic reduction"]
    studied = workspace.insight.study(Reduction(number=2))
    assert client.post(f"/insight/proposals/{studied.id}/accept").status_code == 422
    client.post(f"/insight/proposals/{studied.id}/accept", data={"mergers": ["1"]})
    [merged] = workspace.topics(status=Status.ACCEPTED)
    assert merged.reports == studied.result.mergers[0].reports
    assert "/topics/refile" in client.get("/insight").text


@pytest.mark.parametrize("is_accepted", [False, True])
def test_a_button_adopts_a_suggested_name_or_keywords(service, answer, is_accepted):
    workspace, client = service.workspace, service.client()
    named, seeded, *_ = workspace.topics()
    for topic in [named, seeded] * is_accepted:
        answer(workspace, topic, "accept")
    names = Names(topic=named.id, method="zero-shot", labels=[named.keywords[0], "Payroll"])
    keywords, expected = Keywords(topic=seeded.id, method="mmr"), []
    for question in (names, keywords):
        expected.append(workspace.insight.study(question).result[0])
        page = client.get(link(f"/insight/{question.kind}", **question.model_dump())).text
        action, inside = re.search(
            r'(?s)<form method="post" action="(/topics/.*?|/decisions)">(.*?)</form>', page
        ).groups()
        fields = defaultdict(list)
        for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', inside):
            fields[name].append(html.unescape(value))
        assert client.post(action, data=fields).status_code == 303
    now = {topic.id: topic for topic in workspace.topics(status=Status.ACCEPTED)}
    assert (now[named.id].name, now[seeded.id].keywords) == (expected[0].name, expected[1].keywords)
