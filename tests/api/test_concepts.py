"""The forms of a concept, and conflicts between verdicts and the termbase, by command, route and page."""

from curation.termbase.requests import Edit


def test_the_page_of_a_term_decides_the_forms_that_are_ticked(service):
    client, term = service.client(), service.workspace.term("emergency diesel generator")
    assert 'name="together_with" value="EDG" checked' in client.get(f"/terms/{term.id}").text
    for ticked, status in (([], "pending"), (["EDG"], "accepted")):
        form = {"kind": "term", "candidate": term.id, "verdict": "accept", "together_with": [" ", *ticked]}
        assert client.post("/decisions", data=form).status_code == 303
        assert service.workspace.term("EDG").status == status
    assert "accepted together with" in client.get(f"/terms/{service.workspace.term('EDG').id}").text
    assert client.get("/api/decisions").json()["items"][0]["together_with"] == ["EDG"]


def test_a_conflict_with_a_verdict_is_shown_and_resolved_by_command_route_and_page(service, termtide, answer):
    workspace, client = service.workspace, service.client()
    for text in ("pump", "valve", "shaft"):
        answer(workspace, text, "accept")
        workspace.termbase.by("editor").edit(text, Edit(definition="A part."))
        answer(workspace, text, "reject")
    listed = termtide(workspace.folder, "termbase", "conflicts", "--format", "jsonl").rows
    assert listed == client.get("/api/termbase/conflicts").json()["items"]
    assert [row["term"] for row in listed] == ["pump", "shaft", "valve"]
    for address in ("/termbase/conflicts", f"/termbase/concepts/{listed[0]['concepts'][0]}"):
        assert "Take it out of the termbase" in client.get(address).text
    assert b"Conflict: 'pump' is rejected" in termtide(workspace.folder, "termbase", "show", "pump").output

    assert termtide(workspace.folder, "termbase", "resolve", "pumps", "--keep", "verdict").code == 0
    assert client.post("/api/termbase/resolve", json={"term": "valve", "keep": "termbase"}).status_code == 204
    assert client.post("/termbase/resolve", data={"term": listed[1]["id"], "keep": "termbase"}).status_code == 303
    assert [one.term for one in workspace.termbase.concepts().items] == ["shaft", "valve"]
    assert client.post("/api/termbase/resolve", json={"term": "valve", "keep": "termbase"}).status_code == 422
