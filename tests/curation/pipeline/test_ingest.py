import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from curation import InputError, ReadingOptions
from tests.files import rows_in


def everything(workspace):
    return workspace.reports(), workspace.terms(), workspace.topics(), workspace.decisions()


def test_the_same_file_twice_changes_nothing(workspace, sample):
    before = everything(workspace), workspace.models.versions()
    again = workspace.ingest(sample[:1], batch="another name")
    assert (again.batch, again.reports, again.known) == (None, 0, 36)
    assert (everything(workspace), workspace.models.versions()) == before


def test_an_export_that_grew_adds_only_its_new_rows(empty, write):
    rows = [{"text": "The seal leaked."}, {"text": "The seal leaked."}]
    empty.ingest([write("log.csv", rows)])
    grown = empty.ingest([write("log.csv", [{"text": "The door jammed."}, *rows])])
    assert (grown.batch, grown.reports, grown.known) == ("log-2", 1, 2)
    assert len({report.id for report in empty.reports()}) == 3


def test_a_folder_of_text_files(empty, write):
    write("week/north/a.txt", "The gland packing leaked.")
    write("week/.hidden.txt", "Not a report.")
    write("week/photo.jpg", b"\xff\xd8")
    folder = write("week/b.txt", "The gland packing was replaced.").parent
    ingested = empty.ingest([folder])
    assert [(report.id, report.batch) for report in empty.reports()] == [("b", "week"), ("north/a", "week")]
    assert "photo.jpg: reports are read from" in ingested.notes[0]
    assert empty.term("gland packing").reports == 2
    assert empty.ingest([folder]).reports == 0


def test_a_named_text_column(empty, write):
    empty.ingest(
        [write("a.csv", [{"ID": "007", "Narrative": "The strainer clogged."}])],
        options=ReadingOptions(text_column="narrative"),
    )
    assert empty.term("strainer").contexts[0].report_id == "007"


@pytest.mark.parametrize("count", [1, 2, 10])
def test_a_small_batch_has_terms_and_says_why_it_has_no_topics(empty, sample, write, count):
    ingested = empty.ingest([write("few.jsonl", "".join(sample[0].read_text().splitlines(keepends=True)[:count]))])
    assert empty.terms()
    assert empty.topics() == []
    assert f"Too few reports for new topics: {count} distinct" in ingested.notes[0]


def test_small_batches_add_up_to_topics(empty, sample, write):
    lines = sample[0].read_text().splitlines(keepends=True)
    for start in (0, 10):
        empty.ingest([write(f"from-{start}.jsonl", "".join(lines[start : start + 10]))])
    assert empty.topics()


def test_identical_reports_are_all_kept(empty, write):
    ingested = empty.ingest([write("same.jsonl", [{"text": "The relief valve lifted."}] * 20)])
    assert empty.term("relief valve").reports == ingested.reports == 20
    assert "Too few reports for new topics: 1 distinct" in ingested.notes[0]


@pytest.mark.parametrize("text", ["?{}", "It is {}.", "{} \u200b", "ポンプ{}が故障", "ﾞ {} ͺ", "🔥 {}"])
def test_reports_with_hardly_a_word(empty, write, text):
    ingested = empty.ingest([write("odd.jsonl", [{"text": text.format("!" * n + str(n))} for n in range(15)])])
    assert ingested.reports == len(empty.reports()) == 15


def test_a_long_report_is_read_to_its_end(empty, write):
    text = "The inspector walked down the turbine hall and found nothing of note. " * 2000 + "A snubber had seized."
    empty.ingest([write("long.txt", text)])
    assert empty.term("turbine hall").count == 2000
    assert empty.term("snubber").contexts[0].after == " had seized."


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"cause": "It was worn.", "action": "It was mended."}], r"bad\.jsonl: which column .*--text-column"),
        (
            [{"id": 1, "text": "A."}, {"id": "1", "text": "B."}],
            r"row 2: the id '1' is used for another text at .*row 1",
        ),
    ],
)
def test_bad_input_stores_nothing(workspace, sample, write, rows, message):
    before = workspace.reports()
    with pytest.raises(InputError, match=message):
        workspace.ingest([sample[1], write("bad.jsonl", rows)])
    assert workspace.reports() == before


def test_a_batch_name_is_used_once(workspace, sample):
    with pytest.raises(InputError, match="There is a batch called 'batch-1' already"):
        workspace.ingest(sample[1:2], batch="batch-1")


@pytest.mark.parametrize("step", ["Analysing reports", "Retraining", "Finding terms", "Finding topics"])
def test_an_interrupted_ingest_ends_as_an_undisturbed_one(open_copy, sample, step):
    def interrupt(current, done, total):
        if current == step:
            raise KeyboardInterrupt

    interrupted, undisturbed = open_copy("interrupted"), open_copy("undisturbed")
    with pytest.raises(KeyboardInterrupt):
        interrupted.ingest(sample[1:2], progress=interrupt)
    assert "had been interrupted" in interrupted.ingest(sample[1:2]).notes[-1]
    undisturbed.ingest(sample[1:2])
    assert everything(interrupted) == everything(undisturbed)


def test_two_ingests_of_one_file_at_once(workspace, sample):
    with ThreadPoolExecutor(2) as pool:
        added = [ingested.reports for ingested in pool.map(workspace.ingest, [sample[1:2]] * 2)]
    assert sorted(added) == [0, 36]
    ids = [row["id"] for row in rows_in(*sample[:2])]
    assert [report.id for report in workspace.reports()] == ids


def test_a_file_whose_name_is_not_utf_8_is_named(empty, write):
    folder = write(os.fsdecode(b"unzipped/caf\xe9.txt"), "The door stuck.").parent
    with pytest.raises(InputError, match=r"caf.*: its name, or its folder's, is not UTF-8"):
        empty.ingest([folder])
