import pytest

from curation import InputError, ReadingOptions, Status
from tests.files import rows_in

STORY = "During the night shift the gland packing of the second raw water pump began to leak onto the floor below it."


def preview(workspace, *files, batch=None, **options):
    return workspace.intake.preview(workspace.intake.read(files, ReadingOptions(**options)), batch)


def test_a_known_id_with_changed_text_is_a_revision(workspace, sample, write, answer):
    rows = rows_in(sample[0])
    answer(workspace, "turbidity meter", "accept")
    rows[0]["text"] = rows[0]["text"].replace("optics", "quartz window")
    rows[1]["site"] = "Harbour"
    rows[2]["date"] = ""
    ingested = workspace.ingest([file := write("again.jsonl", rows)])
    assert (ingested.reports, ingested.revised, ingested.known) == (3, 3, 33)
    assert [(one.id, one.site) for one in workspace.reports(batch="again")] == [
        (row["id"], row["site"]) for row in rows[:3]
    ]
    assert len(workspace.reports()) == 36
    assert workspace.term("quartz window").contexts[0].report_id == "MR-001"
    assert "MR-001" not in {report.id for report in workspace.reports(search="optics")}
    assert workspace.term("turbidity meter").status is Status.ACCEPTED
    assert workspace.ingest([file]).reports == 0


def test_choices_are_remembered_by_an_ingest_and_not_by_a_dry_run(empty, write):
    row = {"problem": STORY, "action": STORY.upper(), "date": "01/02/2024", "area": "North"}
    first, second = write("a.csv", [row]), write("b.csv", [row | {"date": "03/04/2024"}])
    options = {"text_column": "action", "site_column": "area", "date_order": "day-first"}
    preview(empty, first, **options)
    with pytest.raises(InputError, match="--text-column"):
        preview(empty, second)
    empty.ingest([first], options=ReadingOptions(**options))
    (report,) = (shown := preview(empty, second)).reports
    assert (report.text, report.site, report.date) == (STORY.upper(), "North", "2024-04-03")
    assert "as last time" in shown.summary[0]
    assert preview(empty, write("c.csv", [row | {"date": "", "shift": "A"}])).layouts[0].text == ["action"]


@pytest.mark.parametrize(
    ("split", "batches"),
    [
        ("month", {"log-undated": 1, "log-2023-12": 1, "log-2024-01": 1, "log-2024-03": 2}),
        ("quarter", {"log-undated": 1, "log-2023-Q4": 1, "log-2024-Q1": 3}),
        ("year", {"log-undated": 1, "log-2023": 1, "log-2024": 3}),
        (2, {"log-1": 2, "log-2": 2, "log-3": 1}),
    ],
)
def test_a_file_is_split_oldest_first(empty, write, split, batches):
    file = write(
        "log.csv", [{"text": STORY, "date": day} for day in ["202403", "2024-01-31", "", "2023-12-01", "2024-03-09"]]
    )
    assert list(preview(empty, file, split=split).batches.items()) == list(batches.items())


def test_a_split_gives_what_separate_ingests_give(open_copy, sample, write):
    lines = sample[1].read_text().splitlines(keepends=True)
    split, separate = open_copy("split"), open_copy("separate")
    ingested = split.ingest(sample[1:2], "part", ReadingOptions(split="18"))
    for number in (1, 2):
        separate.ingest([write(f"part-{number}.jsonl", "".join(lines[18 * number - 18 : 18 * number]))])
    assert ingested.summary == ["Added 36 reports as 2 batches, 'part-1' to 'part-2'."]
    assert (split.reports(), split.terms(), split.topics()) == (separate.reports(), separate.terms(), separate.topics())
