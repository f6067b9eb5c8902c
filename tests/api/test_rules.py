import csv
import html
import io
import re


def test_the_commands_exclude_merge_list_and_export(work_orders, termtide):
    def run(*words):
        return termtide(work_orders.folder, *words)

    assert "Rule 1 excludes 1 report" in run("reports", "exclude", "--where", "status=retracted").messages
    assert "Give either" in run("reports", "exclude").messages
    run("sites", "group", "Watts Bar", "Islay", "--into", "Far")
    listed = run("reports", "list", "--site", "far", "--since", "2024", "--format", "csv")
    rows = list(csv.DictReader(io.StringIO(listed.output.decode())))
    assert [(row["id"], row["asset"], row["hours"]) for row in rows] == [("WO-4", "P-202B", "16"), ("WO-6", "", "24")]
    assert (rows[0]["topic"], rows[0]["column:topic"]) == ("", "'=1+1")
    assert "Left out 1 excluded report" in listed.messages
    assert b"Retracted" in run("reports", "list", "--show", "all", "--column", "Status").output
    assert "No report has the column 'state'" in run("reports", "list", "--column", "state").messages
    run("rules", "withdraw", 1)
    assert [row["subject"] for row in run("rules", "list", "--format", "jsonl").rows] == ["Watts Bar", "Islay"]
    assert run("sites", "list", "--format", "jsonl").rows[-1]["reports"] == 2


def test_the_routes_and_pages_do_the_same(work_orders, service_of):
    service = service_of(work_orders)
    client, reader = service.client(), service.client("reader")
    assert reader.post("/api/exclusions", json={"reports": ["WO-1"]}).status_code == 403
    assert client.post("/exclusions", data={"reports": "WO-1", "reason": "<b>twice"}).status_code == 303
    assert "by hand: &lt;b&gt;twice" in reader.get("/reports/WO-1").text
    term = work_orders.term("mechanical seal")
    (uses,) = re.findall(r'href="(/reports\?term=[^"]+)"', reader.get(f"/terms/{term.id}").text)
    assert "/reports/WO-1" in reader.get(html.unescape(uses)).text
    client.post("/rules", data={"kind": "merge", "subjects": ["Islay"], "target": "Port Ellen"})
    asked = {"site": "Port Ellen", "where": ["status=closed", ""], "until": ""}
    assert reader.get("/api/reports", params=asked).json()["total"] == 3
    assert reader.get("/api/reports.csv", params=asked).text.count("closed") == 3
    page = reader.get("/reports", params={"column": ["hours", "column:topic"]}).text
    assert all(part in page for part in ("Excluded 1", "<th>hours", "=1+1", '<option value="Watts Bar 2"'))
    assert "is no condition" in client.post("/api/rules", json={"kind": "column", "subjects": ["x"]}).text
    (rule,) = client.post("/api/rules", json={"kind": "passage", "subjects": ["Distribution: **"]}).json()
    assert [job.study for job in service.jobs.list()] == ["reanalysis"]
    assert "Distribution: **" in client.get("/rules").text
    assert client.post(f"/api/rules/{rule['id']}/withdraw").json()["withdrawn_by"] == "curator@example.org"
