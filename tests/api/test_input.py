"""The same files and options through each way in."""

import os
from dataclasses import fields

import pytest
from playwright.sync_api import expect

from api.jobs import ingesting, watching
from curation.messages import silently
from curation.reports.options import ReadingOptions
from tests.files import zipped

TABLE = (
    "Monthly log\n\nReport No.;Date;Plant;Problem;Action\n"
    "007;01/02/2024;Café;The seal leaked badly.;A new seal was fitted.\n"
    "008;01/03/2024;Yard;The door jammed twice.;The hinge was oiled well.\n"
    "009;01/03/2024;Yard;;\n"
).encode("cp1252")
OPTIONS = {"text_column": "problem", "date_order": "day-first", "split": "month"}
WORDS = [word for name, value in OPTIONS.items() for word in (f"--{name.replace('_', '-')}", value)]
EXPECTED = [("007", "log-2024-02", "2024-02-01", "Café"), ("008", "log-2024-03", "2024-03-01", "Yard")]


def rows(reports):
    return [(one["id"], one["batch"], one["date"], one["site"]) for one in reports]


@pytest.mark.parametrize("way", ["command", "upload", "watched folder"])
def test_each_way_in_gives_the_same_reports_and_remarks(way, empty, service_of, termtide, write):
    file, service = write("inbox/log.zip", zipped({"log.csv": TABLE})), service_of(empty)
    if way == "command":
        said = termtide(empty.folder, "ingest", file, *WORDS).messages
        assert said.index("the text is 'problem'") < said.index("Loading the models")
    else:
        if way == "upload":
            service.client().post("/api/batches", files={"files": (file.name, file.read_bytes())}, data=OPTIONS)
        else:
            watched = {
                f"watch_{name}": value for name, value in (OPTIONS | {"folder": "../inbox", "seconds": 0}).items()
            }
            empty.settings = empty.settings.model_copy(update=watched)
            watching.look(empty)
            watching.look(empty)
        said = ingesting.ingest(empty, service.jobs.list()[0].id, silently, lambda *_: None)
    assert rows(termtide(empty.folder, "reports", "list", "--format", "jsonl").rows) == EXPECTED
    assert "log.zip/log.csv, row 6: there is no text." in said
    assert "interrupted" not in said


def test_a_dry_run_stores_nothing(empty, service_of, termtide, write):
    listed = termtide(empty.folder, "ingest", write("log.csv", TABLE), *WORDS, "--dry-run", "--format", "jsonl")
    client, files = service_of(empty).client(), {"files": ("log.csv", TABLE)}
    answered = client.post("/api/batches/preview", files=files, data=OPTIONS).json()
    assert rows(listed.rows) == rows(answered["reports"]) == EXPECTED
    assert "2 new, 0 revised and 0 known" in listed.messages
    assert answered["batches"] == {"log-2024-02": 1, "log-2024-03": 1}
    refused = client.post("/api/batches/preview", files=files, data={"text_column": ["problem", "action"]})
    assert (refused.status_code, "--date-order day-first" in refused.json()["detail"]) == (422, True)
    assert (empty.reports(), client.get("/api/jobs").json()) == ([], [])


def test_the_upload_form_shows_how_a_file_will_be_read(empty, service_of, browser, write):
    service = service_of(empty)
    context = browser.new_context(extra_http_headers={"Authorization": f"Bearer {service.token()}"})
    (page := context.new_page()).goto(service.url)
    page.get_by_label("Tables, documents or ZIP files").set_input_files(write("log.csv", TABLE))
    expect(page.locator("#preview")).to_contain_text("which column holds the reports' text?")
    page.get_by_label("problem is taken for").select_option("text")
    expect(page.locator("#preview")).to_contain_text("Say which with “Date order: day-first” or “Date order: month")
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Date order")).to_have_attribute("aria-invalid", "true")
    expect(page.get_by_label("Text column")).to_have_value("problem")
    page.get_by_label("Date order").select_option("day-first")
    expect(page.locator("#preview")).to_contain_text("the date 'date' (day-first), the site 'plant'")
    page.get_by_label("plant is taken for").select_option("title")
    expect(page.locator("#preview")).to_contain_text("the title 'plant'. No column gives the site.")
    with context.expect_page() as opened:
        page.get_by_role("button", name="Dry run").click()
    expect(opened.value.locator(".rows .excerpt")).to_have_text(["The seal leaked badly.", "The door jammed twice."])
    page.get_by_label("Tables, documents or ZIP files").set_input_files(write("b.csv", "site,text\nNorth,It leaked."))
    expect(page.locator("#preview")).to_contain_text("b.csv: the text is 'text', the site 'site'.")
    assert service.jobs.list() == []


def test_an_argument_that_is_not_utf_8_is_named(workspace, termtide, write):
    file = write("a.csv", [{"term": "turbidity meter", "decision": "accept"}])
    ended = termtide(workspace.folder, "terms", "decide", file, "--reviewer", os.fsdecode(b"Ren\xe9"))
    assert (ended.code, "is not UTF-8" in ended.messages, workspace.decisions()) == (1, True, [])


@pytest.mark.parametrize(
    ("command", "table", "listing", "route"),
    [
        ("terms decide", "term,decision,corrected\nvalve,correct,Plzeň\n", "decisions list", "review-sheet"),
        ("abbreviations import", "short,long\nPZ,Plzeň\n", "abbreviations list", "abbreviations"),
        ("termbase import", "term\nPlzeň\n", "termbase list", "termbase/import"),
        ("topics import", "topic\nPlzeň\n", "topics list --status accepted", "topic-imports"),
    ],
    ids=["decisions", "abbreviations", "termbase", "topics"],
)
def test_each_table_tells_a_guessed_encoding_and_takes_another(
    command, table, listing, route, workspace, service_of, termtide, write
):
    file, doubt = write("a.csv", table.encode("cp1250")), "a.csv: it was read as cp1252, which gives 'Plzeò'"
    assert "was read as" not in termtide(workspace.folder, *command.split(), file, "--encoding", "cp1250").messages
    assert "Plzeň" in str(termtide(workspace.folder, *listing.split(), "--format", "jsonl").rows)
    assert doubt in termtide(workspace.folder, *command.split(), file).messages
    client, files = service_of(workspace).client(), {"file": (file.name, file.read_bytes())}
    refused = client.post(f"/api/{route}", files=files, data={"encoding": "utf-8"})
    assert "it is not in the encoding utf-8" in refused.json()["detail"]


def test_the_command_the_route_and_the_page_offer_every_reading_option(empty, service_of, termtide):
    service, names = service_of(empty), [field.name for field in fields(ReadingOptions)]
    usage, page = termtide(empty.folder, "ingest", "--help").output.decode(), service.client("admin").get("/").text
    form = service.app.openapi()["components"]["schemas"]["Body_upload_batch"]["properties"]
    for name in names:
        assert (f"--{name.replace('_', '-')}" in usage, name in form, f'name="{name}"' in page) == (True,) * 3, name
