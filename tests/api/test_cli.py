import csv
import io
import os
import subprocess
import sys

import pytest
from openpyxl import load_workbook
from typer.main import get_group

from api.cli.main import app

FIELDS = {
    "terms": {"id", "term", "variants", "score", "recommended", "status"},
    "topics": {"id", "name", "keywords", "score", "recommended", "status", "report_ids"},
    "reports": {"id", "topic", "confidence"},
}


def in_a_process(*words, **environment):
    command = [sys.executable, "-c", "from api.cli.main import main; main()", *map(str, words)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=True).stdout


def test_the_loop_by_command_line(termtide, tmp_path, sample, write):
    folder = tmp_path / "new"
    ingested = termtide(folder, "ingest", sample[0], "--batch", "January")
    assert (ingested.code, ingested.output) == (0, b"")
    assert "Analysing reports" in ingested.messages
    assert "Terms are ranked by statistics" in ingested.messages
    for noun in ("terms", "topics"):
        good, bad = termtide(folder, noun, "list", "--status", "pending", "--limit", 2, "--format", "jsonl").rows
        table = f"id,decision,name\n{good['id']},accept,Named\n{bad['id']},reject,\n"
        assert "Recorded 2 decisions" in termtide(folder, noun, "decide", write("decided.csv", table)).messages
    assert termtide(folder, "retrain").messages.count("ranked by a linear SVM") == 2
    filed = termtide(folder, "reports", "list", "--batch", "January", "--format", "jsonl").rows
    assert {row["id"] for row in filed if row["topic"] == "Named"} >= set(good["report_ids"])
    assert len(termtide(folder, "decisions", "list", "--format", "jsonl").rows) == 4
    assert termtide(folder, "models", "list", "--format", "jsonl").rows[0]["decision_ids"] == [3, 4]


@pytest.mark.parametrize("noun", FIELDS)
def test_every_format_has_the_same_rows(termtide, workspace, noun):
    def listed(form):
        return termtide(workspace.folder, noun, "list", "--format", form)

    rows = listed("jsonl").rows
    ids = [row["id"] for row in rows]
    assert FIELDS[noun] <= rows[0].keys()
    assert len(ids) == len(getattr(workspace, noun)())
    assert [row["id"] for row in csv.DictReader(io.StringIO(listed("csv").output.decode()))] == ids
    assert [cell.value for cell in load_workbook(io.BytesIO(listed("xlsx").output)).active["A"][1:]] == ids
    assert [line.split()[0] for line in listed("table").output.decode().splitlines()[1:]] == ids


@pytest.mark.parametrize("name", ["=1+1", "{=1+1}", "@SUM(A1)", "+A1", "-A1", "https://example.org", "<r>&</r>"])
def test_users_text_stays_text_in_a_spreadsheet(termtide, workspace, answer, write, name):
    answer(workspace, workspace.topics()[0], "accept", text=name, keywords=[name, "seal"])
    words = workspace.folder, "topics", "list", "--status", "accepted", "--format"
    cell = load_workbook(io.BytesIO(termtide(*words, "xlsx").output)).active["B2"]
    assert (cell.value, cell.data_type, cell.hyperlink) == (name, "s", None)
    (row,) = csv.DictReader(io.StringIO(termtide(*words, "csv").output.decode()))
    assert row["name"][0] not in "=+-@"
    back = write("back.csv", [row | {"decision": "accept"}])
    assert "said nothing new" in termtide(workspace.folder, "topics", "decide", back, "--reviewer", "first").messages


def test_show(termtide, workspace):
    assert b"[mechanical seal]" in termtide(workspace.folder, "terms", "show", "Mechanical Seals").output
    assert b"Keywords: " in termtide(workspace.folder, "topics", "show", "topic-1").output


def test_a_report_is_shown_whole_and_listed_with_each_of_its_topics(termtide, workspace):
    for name in ("Doors", "Audit"):
        workspace.steering.create(name, examples=["MR-002"])
    shown = termtide(workspace.folder, "reports", "show", "MR-002").output.decode()
    assert shown.endswith(f"\n\n{workspace.browse.report('MR-002').content}\n")
    row = termtide(workspace.folder, "reports", "list", "--topic", "Audit").output.decode().splitlines()[1]
    assert [(name in row, f"In {name}" in shown) for name in ("Doors", "Audit")] == [(True, True)] * 2


def test_a_report_without_a_title_is_listed_by_its_first_words(termtide, empty, write):
    text = "The seal of the standby pump\nleaked oil during the monthly test run."
    empty.ingest([write("new.jsonl", [{"id": "a", "text": text}, {"id": "b", "title": "Leak", "text": "It drips."}])])
    assert [report.heading for report in empty.reports()] == [
        "The seal of the standby pump leaked oil during the monthly…",
        "Leak",
    ]
    assert "during the monthly…" in termtide(empty.folder, "reports", "list").output.decode()


def test_a_dispute_is_reported_and_can_be_settled(termtide, workspace, answer, write):
    answer(workspace, "pump", "accept")
    words = workspace.folder, "terms", "decide", write("no.csv", "term,decision\npump,reject\n")
    assert "1 term now disputed" in termtide(*words).messages
    termtide(*words, "--settle")
    assert workspace.term("pump").status == "rejected"


def test_settings(termtide, tmp_path, monkeypatch):
    def listed():
        return {row["name"]: row["value"] for row in termtide(tmp_path, "settings", "list", "--format", "jsonl").rows}

    assert listed()["window"] == 16
    termtide(tmp_path, "settings", "set", "window", "4")
    termtide(tmp_path, "settings", "set", "label_studio_token", "secret")
    assert (listed()["window"], listed()["label_studio_token"]) == (4, "**********")
    monkeypatch.setenv("TERMTIDE_WINDOW", "8")
    assert listed()["window"] == 8
    termtide(tmp_path, "settings", "set", "window", "5")
    assert termtide(tmp_path, "settings", "set", "window", "none").code == 1
    monkeypatch.delenv("TERMTIDE_WINDOW")
    assert listed()["window"] == 5


def test_a_settings_file_that_cannot_be_used_is_named(termtide, write):
    file = write("termtide.toml", "window = = 3")
    for folder in (file.parent, file):
        assert termtide(folder, "settings", "set", "window", "4").messages.startswith(f"Error: {file}")
    assert file.read_text() == "window = = 3"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("ingest absent.csv", "absent.csv: there is no such file or folder"),
        ("terms decide absent.csv", "absent.csv: No such file"),
        ("terms list --batch March", "No batch is called 'March'. The latest are: batch-1"),
        ("terms show zeppelin", "No candidate is 'zeppelin'"),
        ("reports show MR-999", "No report has the id 'MR-999'"),
        ("settings set window 0", "The setting window"),
        ("settings set window 100000000000000000000", "The setting window"),
        ("settings set public_url nowhere", "The setting public_url"),
        ("settings set windw 3", "no setting is called 'windw'"),
    ],
)
def test_an_error_is_one_message(termtide, workspace, words, message):
    failed = termtide(workspace.folder, *words.split())
    assert (failed.code, failed.output) == (1, b"")
    assert failed.messages.startswith("Error: ")
    assert message in failed.messages


def test_another_process_gets_the_same_results(open_copy, sample, answer):
    here, there = open_copy("here"), open_copy("there")
    for workspace in (here, there):
        for verdict, term, topic in zip(("accept", "reject") * 2, workspace.terms(), workspace.topics(), strict=False):
            answer(workspace, term, verdict)
            answer(workspace, topic, verdict)
    here.ingest(sample[1:2])
    in_a_process("ingest", sample[1], TERMTIDE_WORKSPACE=str(there.folder), PYTHONHASHSEED="7")
    assert (here.terms(), here.topics(), here.reports()) == (there.terms(), there.topics(), there.reports())


def test_an_empty_table_says_so(workspace, termtide):
    assert "There are none." in termtide(workspace.folder, "reports", "list", "--search", "okapi").messages


@pytest.mark.parametrize("noun", ["categories", "batches", "abbreviations"])
def test_an_empty_list_says_so(termtide, empty, noun):
    assert termtide(empty.folder, noun, "list").messages == "There are none.\n"


def test_every_list_takes_a_limit(termtide, empty):
    groups = [name for name, group in get_group(app).commands.items() if "list" in getattr(group, "commands", {})]
    assert {termtide(empty.folder, name, "list", "--limit", 1).code for name in groups} == {0}
    assert len(termtide(empty.folder, "settings", "list", "--limit", 2, "--format", "jsonl").rows) == 2
