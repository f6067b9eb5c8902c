def test_a_term_s_page_links_its_long_forms_and_abbreviations(empty, write, service_of):
    empty.ingest([write("report.txt", "The preventive maintenance (PM) was late.")])
    empty.import_abbreviations(write("list.csv", "short,long,count\nPM,<b>post meridiem</b>,0\n"))
    client, short, long = service_of(empty).client(), empty.term("PM"), empty.term("preventive maintenance")
    page = client.get(f"/terms/{short.id}").text
    assert f'Stands for<dd><a href="/terms/{long.id}">preventive maintenance</a>' in page
    assert "defined 1 time" in page
    assert "Stands for<dd>&lt;b&gt;post meridiem" in page
    assert f'Abbreviated<dd><a href="/terms/{short.id}">PM</a>' in client.get(f"/terms/{long.id}").text


def test_a_list_comes_in_by_route_or_page_and_is_searched_in_each_way(empty, service_of, termtide):
    client = service_of(empty).client()
    files = {"file": ("list.csv", b"code,note,name\nPM,a,preventive maintenance\nEDG,b,<b>diesel generator\n")}
    assert client.post("/api/abbreviations", files=files).status_code == 422
    columns = {"short_column": "code", "long_column": "name"}
    imported = client.post("/api/abbreviations", files=files, data=columns).json()
    assert imported == {"new": 2, "known": 0, "doubt": "", "list_id": 1}
    again = client.post("/termbase/abbreviations", files=files, data=columns | {"encoding": ""}).text
    assert "had 2 meanings of the list already" in again
    assert "<b>" not in again

    second = client.get("/api/abbreviations", params={"offset": 1}).json()
    assert ([one["short"] for one in second["items"]], second["total"]) == (["PM"], 2)
    page = client.get("/termbase/abbreviations", params={"search": "Prevent pm"}).text
    assert ("preventive maintenance" in page, "EDG" in page, "listed in list.csv" in page) == (True, False, True)
    rows = termtide(empty.folder, "abbreviations", "list", "--search", "edg", "--format", "jsonl").rows
    assert [row["short"] for row in rows] == ["EDG"]


def test_a_list_is_taken_back_by_command_route_or_page(empty, service_of, termtide, write):
    client = service_of(empty).client()
    for name in "abc":
        said = termtide(
            empty.folder, "abbreviations", "import", write(f"{name}.csv", f"short,long\nX,{name}x\n")
        ).messages
    assert "`termtide abbreviations remove 3` takes it back" in said
    assert "1 meaning with it" in termtide(empty.folder, "abbreviations", "remove", 3).messages
    assert client.delete("/api/abbreviation-lists/2").status_code == 204
    assert "No list of abbreviations has the id 2" in client.delete("/api/abbreviation-lists/2").text
    left = [{"id": 1, "name": "a.csv", "meanings": 1}]
    assert termtide(empty.folder, "abbreviations", "imports", "--format", "jsonl").rows == left
    assert client.get("/api/abbreviation-lists").json() == left
    assert "/termbase/abbreviations/1/remove" in client.get("/termbase/abbreviations").text
    assert client.post("/termbase/abbreviations/1/remove").status_code == 303
    assert empty.abbreviations() == []
