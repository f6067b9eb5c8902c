"""Adding a batch and removing it leaves the workspace as it was."""

import shutil
from dataclasses import replace

import pytest

from curation import Kind, Status, Workspace
from curation.insight.questions import Hierarchy
from tests.contents import rows_of, tables_with
from tests.files import rows_in
from tests.recurring import AIRLOCKS, CRANE


def shown(workspace):
    """What users see, with scores rounded, since their last digits depend on what is scored beside them."""
    return {
        "terms": [replace(term, score=round(term.score, 4)) for term in workspace.terms(status=Status.PENDING)],
        "decided": workspace.terms(status=Status.ACCEPTED),
        "topics": [replace(topic, score=round(topic.score, 4)) for topic in workspace.topics()],
        "filings": workspace.reports(),
        "recurrences": workspace.recurrences.groups().items,
        "abbreviations": workspace.abbreviations(),
    }


@pytest.fixture(scope="module")
def reviewed_folder(tmp_path_factory, recurring_folder, sample):
    workspace = Workspace.open(shutil.copytree(recurring_folder, tmp_path_factory.mktemp("reviewed") / "workspace"))
    workspace.ingest(sample[1:2])
    workspace.close()
    return workspace.folder


@pytest.fixture
def reviewed(tmp_path, reviewed_folder, answer):
    workspace = Workspace.open(shutil.copytree(reviewed_folder, tmp_path / "reviewed"))
    for at, term in enumerate(workspace.terms(status=Status.PENDING, limit=8)):
        answer(workspace, term, "reject" if at % 2 else "accept")
    for topic, verdict in zip(workspace.topics(), ["accept", "reject", "accept"], strict=False):
        answer(workspace, topic, verdict)
    workspace.retrain()
    yield workspace
    workspace.close()


def again(rows):
    return [row | {"id": f"{row['id']}-again", "text": f"{row['text']} It happened again."} for row in rows]


def test_batches_leave_no_trace(reviewed, write, sample):
    before, study = shown(reviewed), reviewed.insight.study(Hierarchy(status=Status.PENDING))
    reviewed.ingest([write("one row.jsonl", again(AIRLOCKS[:1]))])
    between = shown(reviewed)
    assert all(between[name] != before[name] for name in ("terms", "topics", "recurrences"))
    reviewed.ingest([write("more.jsonl", again(CRANE) + rows_in(sample[2])[:10])])

    reviewed.keeping.remove_batch("more")
    assert shown(reviewed) == between
    reviewed.keeping.remove_batch("one row")
    assert shown(reviewed) == before
    assert [row.startswith(f"({study.id},") for row in rows_of(reviewed)["study"]] == [True]


def test_nor_if_the_earlier_goes_first(workspace, write, sample):
    before, rows = shown(workspace), rows_in(sample[1])
    for name, some in [("earlier", rows[:10]), ("later", rows[10:12])]:
        workspace.ingest([write(f"{name}.jsonl", some)])
    workspace.keeping.remove_batch("earlier")
    assert len({id_ for topic in workspace.topics() for id_ in topic.report_ids}) > 30
    workspace.keeping.remove_batch("later")
    assert shown(workspace) == before


def test_nor_does_a_revision(recurring, write):
    before = shown(recurring)
    recurring.ingest([write("revised.jsonl", [row | {"text": f"{row['text']} It was mended."} for row in CRANE[:1]])])
    recurring.keeping.remove_batch("revised")
    assert shown(recurring) == before


def test_a_removal_keeps_a_rollback(with_secret, answer):
    statistical = with_secret.models.serving(Kind.TERM)
    for term, verdict in [("wooden wedge", "accept"), ("lunch", "reject"), ("pump", "accept"), ("week", "reject")]:
        answer(with_secret, term, verdict)
    with_secret.retrain()
    rolled_back = with_secret.models.roll_back(statistical.id)
    with_secret.keeping.remove_batch("second")
    with_secret.retrain()
    serving = with_secret.models.serving(Kind.TERM)
    assert (serving.id, serving.ranking) == (rolled_back.id, "statistics")

    answer(with_secret, "bearing", "accept")
    assert [model.ranking for model in with_secret.retrain()] == ["svm"]


def test_a_label_goes_with_its_last_report(labelled, write):
    texts = ["The lift stuck.", "The lift stuck again.", "A lift door stuck.", "The lift was stuck all day."]
    rows = [{"id": f"L{at}", "text": text, "area": "Zorblatt lifts"} for at, text in enumerate(texts)]
    labelled.ingest([write("lifts.jsonl", [*rows, {"id": "bare", "text": "The lift stuck again all day."}])])
    labelled.categories.train("area")
    assert labelled.categories.classified(report="bare").items[0].category == "Zorblatt lifts"

    labelled.keeping.remove_reports([row["id"] for row in rows])
    assert tables_with(labelled, "zorblatt") == set()
    assert len(labelled.categories.classified(report="bare").items) >= 1
    assert labelled.categories.classified(report="MR-002").items[0].category == "doors"
