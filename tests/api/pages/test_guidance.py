"""Pages say what to do next, name what they are about, and keep neighbours apart."""

import lxml.html

from api.pages.insight.drawing import drawn
from curation.insight.findings import Point


def next_steps(client):
    return lxml.html.fromstring(client.get("/").text).xpath("//*[@id='next']//p[@class='name']/text()")


def test_the_overview_puts_a_dispute_first_and_gives_a_reader_no_tasks(service, answer):
    client = service.client()
    assert next_steps(client)[0] == f"Review {service.workspace.browse.overview().terms.recommended} terms"
    answer(service.workspace, "fire door", "accept")
    answer(service.workspace, "fire door", "reject", "second")
    assert (next_steps(client)[0], next_steps(service.client("reader"))) == ("Settle 1 disputed term", [])


def test_a_change_names_its_reports_and_a_pasted_id_is_found(service):
    steering, client = service.workspace.steering.by("first"), service.client("admin")
    topic = steering.create("Seals").topics[0]
    concept = client.post("/termbase/add", data={"term": "gland"}).headers["Location"].rpartition("/")[2]
    assert service.workspace.termbase.concept(f" {concept} ").entry.id == concept
    steering.file(["MR-002 ", "MR-001"], [topic])
    assert steering.changes()[0].reports == ["MR-001", "MR-002"]
    assert "Report MR-002" in client.get("/topics/changes").text
    for path in ("/data/removal", "/recurrences/similar"):
        assert client.get(path, params={"report": " MR-001\t"}).status_code == 200


def test_neighbours_on_the_map_differ_in_hue():
    # In order of size, the eleventh topic would get the hue of the first, which it touches.
    places = [number / 10 for number in range(10)] + [0.01]
    points = [
        Point(report_id=f"r{number}", x=x, y=0.5, topic_id=f"topic-{number}", topic=str(number))
        for number, x in enumerate(places)
    ]
    hues = [cloud.hue for cloud in drawn(points)]
    assert (len(set(hues)), hues[-1]) == (10, hues[9])


def test_a_decided_topic_leads_to_the_next_and_an_empty_queue_to_its_list(service, answer):
    workspace, client = service.workspace, service.client()
    answer(workspace, decided := workspace.topics(limit=1)[0], "reject")
    assert 'href="/next/topics"' in client.get(f"/topics/{decided.id}").text
    pending = workspace.browse.topics(status="pending").items
    assert client.get("/next/topics").headers["Location"] == f"/topics/{pending[0].id}"
    for topic in pending:
        answer(workspace, topic, "reject")
    assert client.get("/next/topics").headers["Location"] == "/topics?status=pending"
