import re
from html import unescape

import pytest

from curation import Status
from models.vocabulary import Manner

ODD = "<i>a&b</i>"


@pytest.fixture
def disputed(workspace, answer):
    agreed, *disputed = workspace.terms(limit=3)
    for term in (agreed, *disputed):
        answer(workspace, term, "accept", "first", manner=Manner.FOLLOWED)
        answer(workspace, term, "accept" if term is agreed else "reject", ODD, manner=Manner.RECHECK)
    return [term.id for term in disputed]


def test_the_commands_show_and_settle(workspace, disputed, termtide):
    def rows(*words):
        return termtide(workspace.folder, *words, "--format", "jsonl").rows

    assert [(row["reviewer"], row["overturned"]) for row in rows("reviewers", "list")] == [(ODD, 0), ("first", 2)]
    assert [(row["shared"], row["kappa"]) for row in rows("reviewers", "agreement")] == [(3, 0)]
    assert termtide(workspace.folder, "disputes", "settle", workspace.term(disputed[0]).term, "reject").code == 0
    assert workspace.term(disputed[0]).status is Status.REJECTED
    [left] = rows("disputes", "list")
    assert (left["id"], left["sides"]) == (disputed[1], ["first: accept", f"{ODD}: reject"])


def test_the_routes_show_and_settle(service, disputed):
    client = service.client()
    assert [row["overturned"] for row in client.get("/api/reviewers").json()] == [0, 2]
    assert client.get("/api/reviewers/agreement").json()[0]["disagreed"] == 2
    assert [dispute["id"] for dispute in client.get("/api/disputes?offset=1").json()["items"]] == disputed[1:]
    settle = f"/api/disputes/{disputed[0]}/settle"
    assert "is no side" in client.post(settle, json={"side": "nobody"}).json()["detail"]
    assert [client.post(settle, json={"side": "first"}).json()["new"] for _ in range(2)] == [1, 0]
    last = service.workspace.decisions()[-1]
    assert (last.verdict, last.reviewer, last.via) == ("accept", "curator@example.org", "api")


def test_each_count_on_the_page_opens_onto_what_was_counted_and_a_side_is_upheld(service, disputed):
    client = service.client()
    page = client.get("/reviewers").text
    counts = re.findall(r'href="(/reviewers/counted[^"]*)">(\d+)<', page)
    assert (len(counts), ODD in page, ODD in unescape(page)) == (7, False, True)
    for address, count in counts:
        assert client.get(unescape(address)).text.count('<th scope="row">') == int(count)
    assert "Uphold" not in service.client("reader").get("/reviewers").text

    action, side = re.findall(r'action="(/disputes/[^"]*)".*?name="side" value="([^"]*)"', page, re.DOTALL)[1]
    assert client.post(action, data={"side": unescape(side)}).status_code == 303
    assert service.workspace.term(disputed[0]).status is Status.REJECTED
