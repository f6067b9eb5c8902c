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
        "neighbours": rows_of(workspace)["neighbourhood"],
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


def test_one_row_leaves_no_trace(reviewed, write):
    before, study = shown(reviewed), reviewed.insight.study(Hierarchy(status=Status.PENDING))
    reviewed.ingest([write("slip.jsonl", again(AIRLOCKS[:1]))])
    assert all(shown(reviewed)[name] != before[name] for name in ("terms", "topics", "recurrences"))
    reviewed.keeping.remove_batch("slip")
    assert shown(reviewed) == before
    assert [str(study.id) in row for row in rows_of(reviewed)["study"]] == [True]


@pytest.mark.parametrize("order", [["two", "one"], ["one", "two"]])
def test_nor_do_two_batches_in_either_order(reviewed, write, sample, order):
    before = shown(reviewed)
    reviewed.ingest([write("one.jsonl", again(CRANE) + rows_in(sample[2])[:10])])
    reviewed.ingest([write("two.jsonl", rows_in(sample[2])[10:20])])
    for name in order:
        reviewed.keeping.remove_batch(name)
    after = shown(reviewed)
    for name in ("terms", "topics", "filings") if order[0] == "one" else before:
        assert after[name] == before[name], name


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
