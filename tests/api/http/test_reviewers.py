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
    assert "is not a side" in client.post(settle, json={"side": "nobody"}).json()["detail"]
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


def form_of(page, action):
    """The hidden fields of the page's first form with that action."""
    form = re.search(rf'<form[^>]* action="{action}".*?</form>', page, re.DOTALL)[0]
    return dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', form))


@pytest.mark.parametrize("kind", ["term", "topic"])
def test_nothing_on_a_stale_page_reverses_anothers_settlement(service, answer, kind):
    workspace, late = service.workspace, service.client(email="late@example.org")
    listed = getattr(workspace, f"{kind}s")
    [candidate] = listed(limit=1)
    answer(workspace, candidate, "accept")
    answer(workspace, candidate, "reject", "second")
    uphold, own_page = f"/disputes/{candidate.id}/settle", f"/{kind}s/{candidate.id}"
    upholding, deciding = form_of(late.get("/reviewers").text, uphold), form_of(late.get(own_page).text, "/decisions")
    assert service.client().post(uphold, data=upholding | {"side": "first"}).status_code == 303

    for refused in (
        late.post(uphold, data=upholding | {"side": "second"}),
        late.post(f"/api{uphold}", json={"side": "second"}),
        late.post("/decisions", data=deciding | {"verdict": "reject"}),
        late.post("/decisions", data=deciding | {"verdict": "reopen"}),
    ):
        assert (refused.status_code, "curator@example.org has decided on" in refused.text) == (409, True)
    assert listed(ids=[candidate.id])[0].status is Status.ACCEPTED

    deciding = form_of(late.get(own_page).text, "/decisions")
    assert [late.post("/decisions", data=deciding | {"verdict": "reject"}).status_code for _ in range(2)] == [303, 303]
    assert listed(ids=[candidate.id])[0].status is Status.REJECTED


def test_an_uphold_does_not_uphold_what_its_side_has_said_since(service, answer, disputed):
    client, uphold = service.client(), f"/disputes/{disputed[0]}/settle"
    upholding = form_of(client.get("/reviewers").text, uphold)
    term = service.workspace.term(disputed[0])
    answer(service.workspace, term, "reject", "first")
    answer(service.workspace, term, "accept", ODD)
    assert client.post(uphold, data=upholding | {"side": "first"}).status_code == 409


def test_the_overview_counts_each_decided_term_once(service, answer):
    workspace, client = service.workspace, service.client()
    for step in (
        "pump a accept",
        "pump b accept",
        "valve a accept",
        "valve a reject",
        "door a accept",
        "door a withdraw",
    ):
        term, reviewer, verdict = step.split()
        answer(workspace, term, verdict, reviewer)
    answer(workspace, "shaft", "accept")
    answer(workspace, "shaft", "reject", "second")
    answer(workspace, "seal", "correct", text="mechanical seal")

    overview, [batch] = workspace.browse.overview(), workspace.browse.batches().items
    assert (batch.accepted, batch.rejected) == (overview.terms.accepted, overview.terms.rejected) == (2, 2)
    assert [(run.decisions, run.accepted) for run in overview.acceptance] == [(4, 2)]
    links = re.findall(r'href="(/decisions\?[^"]*)">(\d+)', client.get("/").text)
    assert [(int(count), client.get(unescape(to)).text.count('<th scope="row">')) for to, count in links] == [
        (4, 4),
        (2, 2),
        (2, 2),
    ]
