import re
from dataclasses import replace

import lxml.html
import pytest

from api.pages.digests import digest_file
from curation.settings import write_setting
from tests.recurring import AIRLOCKS

FIRST, SECOND, THIRD = (report["id"] for report in AIRLOCKS)


@pytest.fixture
def series(recurring):
    return recurring.recurrences.groups(report=FIRST).items[0].id


def test_the_commands_list_show_and_decide(recurring, series, termtide):
    def run(*words):
        return termtide(recurring.folder, "recurrences", *words)

    assert ["CR-1", "CR-2"] in [
        row["report_ids"] for row in run("list", "--kind", "same-event", "--format", "jsonl").rows
    ]
    assert f"{THIRD} and {FIRST}: cites" in run("show", series).output.decode()
    assert run("confirm", series, "--without", SECOND).messages == f"{series} is confirmed: recurring, 2 reports.\n"
    assert [row["id"] for row in run("list", "--status", "confirmed", "--format", "jsonl").rows] == [series]
    assert run("reopen", series).code == run("dismiss", series).code == 0
    assert run("list", "--report", FIRST, "--format", "jsonl").rows == []
    assert [row["report_id"] for row in run("marks", "--batch", "recurring", "--format", "jsonl").rows] == [THIRD]
    assert "No recurrence has the id 'rec-999'" in run("dismiss", "rec-999").messages


def test_the_command_finds_similar_reports(recurring, termtide):
    found = termtide(recurring.folder, "similar", "forklfit", "--site", "Quay", "--format", "jsonl")
    assert "Read 'forklfit' as 'forklift'." in found.messages
    assert ["forklift" in row["sentence"] for row in found.rows] == [True, True]


def test_similar_reports_without_titles_are_shown_by_a_sentence(empty, write, termtide):
    texts = ["The sling of the crane frayed.", "A door stuck."]
    empty.ingest([write("untitled.csv", [{"text": text} for text in texts])])
    assert texts[0] in termtide(empty.folder, "similar", "sling").output.decode()


def test_the_digest_is_one_file_that_links_only_to_a_public_address(recurring, series, termtide, tmp_path):
    assert termtide(recurring.folder, "digest", "--output", tmp_path / "digest.html").code == 0
    html = (tmp_path / "digest.html").read_text()
    assert recurring.recurrences.group(series).name in html
    assert not re.search(r"\b(?:href|src)=|<script|url\(", html)
    write_setting(recurring.folder, "public_url", "https://termtide.example.org")
    assert (
        f'href="https://termtide.example.org/recurrences/{series}"'.encode()
        in termtide(recurring.folder, "digest").output
    )


def test_the_routes_serve_readers_and_take_a_curator_s_ruling(recurring, series, service_of):
    service = service_of(recurring)
    reader, curator, address = service.client("reader"), service.client(), f"/api/recurrences/{series}"
    assert reader.get("/api/recurrences", params={"site": "Quay"}).json()["items"][0]["kind"] == "same-event"
    assert reader.get("/api/similar", params={"report": "CR-1"}).json()["reports"][0]["id"] == "CR-2"
    assert series in [one["group"]["id"] for one in reader.get("/api/digest").json()["appeared"]]
    assert "attachment" in reader.get("/api/digest.html").headers["Content-Disposition"]
    assert reader.post(f"{address}/decisions", json={"ruling": "confirm"}).status_code == 403
    assert curator.post(f"{address}/decisions", json={"ruling": "confirm", "seen": 2}).status_code == 409
    assert curator.post(f"{address}/decisions", json={"ruling": "confirm"}).json()["status"] == "confirmed"
    assert reader.get(address).json()["decisions"][0]["reviewer"] == "curator@example.org"
    assert reader.get("/api/recurrences/rec-999").status_code == 404


def test_the_pages_draw_a_group_and_take_a_ruling(recurring, series, service_of):
    client = service_of(recurring).client()
    for address in ("/recurrences", f"/reports/{FIRST}", "/digest"):
        assert f'href="/recurrences/{series}"' in client.get(address).text
    assert "reported in 25-001" in client.get("/recurrences/marks?mark=repeated-failure").text
    page = client.get(f"/recurrences/{series}").text
    assert (page.count('r="13"'), page.count('<line class="cites"')) == (3, 1)
    form = {"ruling": "confirm", "kind": "recurring", "seen": 3, "without": [SECOND]}
    assert "Reopen" in client.post(f"/recurrences/{series}/decisions", data=form, follow_redirects=True).text
    assert recurring.recurrences.group(series).left_out == [SECOND]
    page = client.get("/recurrences/similar", params={"text": "</textarea><b>sling", "since": ""}).text
    assert "<mark>sling</mark>" in page
    assert "<b>" not in page


def test_the_digest_fits_a_page_with_the_most_urgent_first(recurring):
    digest = recurring.recurrences.digest()
    (series,) = (one for one in digest.appeared if FIRST in one.added)
    urgent = replace(series, group=replace(series.group, name="The urgent one", assets=["P-1"]), is_new=False)
    html = digest_file(recurring, replace(digest, appeared=digest.appeared * 30, grew=[urgent]))
    shown = lxml.html.fromstring(html).find(".//main").text_content()
    assert len(shown.split()) < 350
    assert shown.index("The urgent one") < shown.index(series.group.name)
