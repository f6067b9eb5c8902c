import re

from playwright.sync_api import expect

GLOSSARY = "id,term,status\nd/1,fire barrier door,preferred\nd/1,fire door,deprecated\n"
MARKUP = '<b>"x"&{{7*7}}'


def test_the_commands(workspace, termtide, write, tmp_path):
    def run(*words):
        done = termtide(workspace.folder, "termbase", *words)
        assert done.code == 0, done.messages
        return done

    file = write("glossary.csv", GLOSSARY)
    assert "nothing was stored" in run("import", file, "--preview").messages
    chosen = run("import", write("own.csv", "Wort\nTür\n"), "--preview", "--column", "Wort=term", "--languages", "de")
    assert "Column 'wort' is taken for: term (de)." in chosen.messages
    assert "1 new" in run("import", file, "--author", "editor").messages
    door = run("add", "door", "portal", "--definition", "It shuts.").output.decode().strip()
    run("term", "portals", "--status", "superseded", "--type", "variant")
    run("edit", "d/1", "--broader", "door", "--note", "Kept shut")
    shown = run("show", "fire doors").output.decode()
    assert f"Broader: door ({door})" in shown
    assert re.search(r"MR-\d+: .*\[fire door\]", shown)
    listed = run("list", "--deprecated", "--format", "jsonl").rows
    assert [(row["term"], row["deprecated"]) for row in listed] == [
        ("door", ["portal"]),
        ("fire barrier door", ["fire door"]),
    ]
    queued = run("suggest", "--format", "jsonl")
    concept, first = re.search(r"\((\S+)\)", queued.messages)[1], queued.rows[0]["id"]
    run("answer", concept, first, "refuse")
    assert first not in run("suggest", concept, "--format", "csv").output.decode()
    assert [row["id"] for row in run("gaps", "--format", "jsonl").rows] == ["d/1"]
    uses = run("check", "--format", "jsonl").rows
    assert {row["use_instead"] for row in uses} == {"fire barrier door"}
    assert len(run("concordance", "fire door", "--format", "jsonl").rows) == len(uses)
    assert [row["count"] for row in run("frequency", "fire door", "--format", "jsonl").rows] == [len(uses)]
    run("merge", door, run("split", "door", "portal").output.decode().strip())
    run("remove", "door")
    assert "Removed 'door'" in run("undo").messages
    assert run("history", "--format", "jsonl").rows[-1]["author"] == "editor"
    assert "2 concepts" in run("export", tmp_path / "old.tbx", "--format", "tbx-2008").messages
    assert "<martif" in (tmp_path / "old.tbx").read_text()
    assert "Report MR-" not in (tmp_path / "old.tbx").read_text()


def test_the_routes(service):
    client = service.client()
    assert client.post("/api/termbase/import", files={"file": ("g.csv", GLOSSARY)}).json()["added"] == 1
    refused = client.post("/api/termbase/import", files={"file": ("g.tbx", "<tbx>\n<a></tbx>")})
    assert (refused.status_code, refused.json()["detail"][:14]) == (422, "g.tbx, line 2:")
    door = client.post("/api/concepts", json={"terms": [{"text": "door"}]}).json()["concept"]
    suggested = client.get("/api/termbase/suggestions", params={"concept": "d/1"}).json()
    refusal = {"concept": "d/1", "suggestion": next(one["id"] for one in suggested if one["concept"] == door)}
    assert client.post("/api/termbase/suggestions", json=refusal | {"reply": "refuse"}).json()["change"] is None
    assert refusal["suggestion"] not in client.get("/api/termbase/suggestions", params={"concept": "d/1"}).text
    assert client.get("/api/termbase/enrich").json()["total"] == client.get("/api/termbase/gaps").json()["total"] == 2
    assert "Likely duplicates<" in client.get("/termbase/gaps").text
    assert "Likely duplicates (" in client.get("/termbase/gaps?kind=duplicates").text
    assert client.patch("/api/concepts/d%2F1", json={"broader": [door], "version": 1}).status_code == 200
    assert client.patch("/api/concepts/d%2F1", json={"broader": [], "version": 1}).status_code == 409
    assert client.get(f"/api/concepts/{door}").json()["narrower"] == [{"id": "d/1", "name": "fire barrier door"}]
    new = client.post("/api/termbase/split", json={"concept": "d/1", "terms": ["fire door"]}).json()["concept"]
    client.post("/api/termbase/merge", json={"concepts": ["d/1", new]})
    assert client.get(f"/api/concepts/{new}").json()["entry"]["id"] == "d/1"
    lines = client.get("/api/termbase/concordance", params={"term": "fire door"}).json()["lines"]
    assert client.get("/api/termbase/check").json()["total"] == lines["total"] > 0
    client.delete(f"/api/concepts/{door}")
    assert client.get(f"/api/concepts/{door}").status_code == 404
    assert client.post("/api/termbase/undo", json={}).json()["author"] == "curator@example.org"
    assert client.get("/api/concepts").json()["total"] == 2
    assert "skos:hiddenLabel" in client.get("/api/termbase/export", params={"format": "skos"}).text
    assert ["Report MR-" in client.get(f"/api/termbase/export{end}").text for end in ("", "?contexts=1")] == [
        False,
        True,
    ]


def test_a_terminologist_works_in_the_pages(service, browser, write):
    page = browser.new_page(base_url=service.url)
    service.sign_in(page, "/termbase/files")
    for button, said in (("Preview", "Nothing was stored"), ("Import", "1 new")):
        page.locator("[type=file]").set_input_files(write("glossary.csv", GLOSSARY))
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role("status")).to_contain_text(said)

    def press(name):
        with page.expect_navigation():
            page.get_by_role("button", name=name).first.click()

    page.get_by_role("link", name="Concepts", exact=True).click()
    page.get_by_label("A new concept’s term").fill("door")
    press("Add concept")
    page.goto("/termbase/check")
    page.get_by_role("link", name="“fire door” is deprecated").first.click()
    press("Add as broader")
    for text in (MARKUP, ""):
        page.get_by_text("Edit the concept").click()
        page.get_by_role("textbox", name="Definition", exact=True).fill(text)
        press("Save concept")
        expect(page.locator("dd").first).to_have_text(text or "None yet")
    page.get_by_text("Edit “fire door”").click()
    page.get_by_role("combobox", name="Status").select_option("preferred")
    press("Save term")
    expect(page.locator("h1")).to_contain_text("fire door")
    press("Undo change")
    expect(page.locator("h1")).to_contain_text("fire barrier door")
    page.get_by_text("Merge, split or remove").click()
    page.get_by_label("Move fire door to a new concept").check()
    press("Split")
    assert [one.name for one in service.workspace.termbase.concept("fire door").broader] == ["door"]
    page.get_by_role("link", name=re.compile(r"times? in \d+ report")).click()
    expect(page.locator("mark").first).to_have_text(re.compile("fire door", re.IGNORECASE))

    page.goto("/termbase/enrich")
    asked = page.locator("main li p").first.inner_text()
    for key, is_asked in (("n", False), ("u", True), ("y", False)):
        with page.expect_navigation():
            page.keyboard.press(key)
        assert (page.locator("main li p").first.inner_text() == asked) is is_asked
    assert service.workspace.termbase.history().items[0].summary.startswith("Took a suggestion")
    page.get_by_role("link", name="Gaps").click()
    expect(page.get_by_role("link", name="fire barrier door").first).to_be_visible()


def test_the_import_page_asks_what_is_unclear_and_keeps_the_file(service, browser, write):
    page = browser.new_page(base_url=service.url)
    service.sign_in(page, "/termbase/files")
    page.locator("[type=file]").set_input_files(write("a.csv", "source,target,Status\nnut,Nuss,avoid\n,,draft\n"))

    def press(button, role, said):
        page.get_by_role("button", name=button).click()
        expect(page.get_by_role(role)).to_contain_text(said)

    press("Import", "alert", "with “Languages”")
    page.get_by_label("Languages: if").fill("en,German")
    press("Import", "alert", "'status' gives a status")
    page.get_by_label("Language of status").fill("de")
    press("Import", "alert", "row 3: The row has no term. To import the rest, 1 concept, choose “Skip faulty”")
    page.get_by_label("Skip faulty").select_option("true")
    press("Preview", "status", "Nothing was stored")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="Imported")).to_be_visible()
    expect(page.get_by_role("status")).to_contain_text("Faulty entries left out: 1.")
    terms = service.workspace.termbase.concept("nut").entry.terms
    assert [(term.language, term.status) for term in terms] == [("en", None), ("de", "deprecated")]


def test_filtered_terms_are_decided_in_bulk(service, termtide):
    client, workspace = service.client(), service.workspace
    page = client.get("/terms", params={"min_words": 3, "min_count": 2, "term_kind": "", "status": "pending"}).text
    ticked = re.findall(r'name="terms" value="(\w+)"', page)
    listed = termtide(
        workspace.folder, "terms", "list", "--min-words", "3", "--min-count", "2", "--format", "jsonl"
    ).rows
    assert ticked
    assert set(ticked) <= {row["id"] for row in listed if len(row["term"].split()) >= 3}
    sheets = (client.get("/api/review-sheet", params={"kind": kind, "term_kind": "code"}) for kind in ("term", "topic"))
    assert [sheet.status_code for sheet in sheets] == [200, 422]
    for verdict, status in (("reject", "rejected"), ("withdraw", "pending")):
        assert client.post("/terms", data={"verdict": verdict, "terms": ticked}).status_code == 303
        assert {term.status for term in workspace.terms(ids=ticked)} == {status}
    assert "No term is ticked" in client.post("/terms", data={"verdict": "accept"}).text


def test_a_deprecated_term_does_not_pass_for_a_good_one_among_the_candidates(workspace, termtide, write, service_of):
    bad, ambiguous = [term for term in workspace.terms() if term.recommended][:2]
    table = f"id,term,status\n1,{bad.term},deprecated\n2,{ambiguous.term},superseded\n3,{ambiguous.term},\n"
    workspace.termbase.by("editor").import_file(write("terms.csv", table))
    rows = termtide(workspace.folder, "terms", "list", "--status", "accepted", "--format", "jsonl").rows
    assert {row["id"]: (row["usage"], row["recommended"]) for row in rows} == {
        bad.id: (["deprecated"], False),
        ambiguous.id: (["admitted", "superseded"], True),
    }
    assert b"deprecated" in termtide(workspace.folder, "terms", "show", bad.id).output
    assert "badge deprecated" in service_of(workspace).client().get("/terms?status=accepted").text
