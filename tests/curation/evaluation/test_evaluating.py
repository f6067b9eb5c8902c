import pytest

from curation import InputError, Status
from curation.evaluation.evaluating import evaluate
from curation.evaluation.measures import measure
from tests.files import rows_in

GOLD = """actuator
battery
battery charger
bearing
calibration
Diesel Generators
fire barrier
fire door
gate valve
limit switch
mechanical seal
pump
solenoid
torque switch
transmitter
valve
zeppelin
"""
METHODS = ["ours, k=16", "ours, k=1", "published features", "SVM trained once", "static ranker"]


def test_the_measures_on_a_worked_case():
    measured = measure("m", "b", {1: 0.9, 2: 0.8, 3: 0.7, 4: 0.1}, lowest=0.8, good={1, 3}, wanted=4)
    assert (measured.precision, measured.recall, measured.candidate_recall) == (0.5, 0.25, 0.5)
    assert measured.average_precision == pytest.approx((1 + 2 / 3) / 4)


def test_a_corpus_with_a_gold_list(termtide, empty, sample, write, tmp_path):
    reports = [row | {"batch": f"<i>{file.stem}"} for file in sample for row in rows_in(file)]
    words = (
        write("corpus.jsonl", reports),
        "--gold",
        write("gold.txt", GOLD),
        "--k",
        1,
        "--plot",
        tmp_path / "plot.html",
    )
    rows = termtide(empty.folder, "evaluate", *words, "--format", "jsonl").rows
    batches = {row["batch"] for row in rows}
    means = {row["method"]: row for row in rows if row["batch"] is None}
    assert list(means) == METHODS
    assert "<i>batch-3" in batches
    assert "<i>batch-1" not in batches
    assert means["ours, k=16"]["candidate_recall"] == 1
    assert means["ours, k=16"]["average_precision"] > means["published features"]["average_precision"]
    plot = (tmp_path / "plot.html").read_text()
    assert all(method in plot for method in METHODS)
    assert "\\u003ci\\u003ebatch" not in plot
    assert empty.reports() == list(empty.folder.glob(".evaluation-*")) == []


def test_a_workspaces_own_decisions(workspace, sample, answer):
    with pytest.raises(InputError, match="it takes decisions in two batches"):
        evaluate(workspace)
    for file in sample[:2]:
        workspace.ingest([file])
        for term in workspace.terms(status=Status.PENDING, batch=file.stem, limit=30):
            answer(workspace, term, "accept" if term.term.endswith(("pump", "valve", "switch")) else "reject")
    before = workspace.models.versions(), workspace.terms()
    rows = {row.method: row for row in evaluate(workspace, windows=[1]) if row.batch == "batch-2"}
    assert list(rows) == METHODS
    assert rows["ours, k=16"].average_precision > rows["static ranker"].average_precision
    assert rows["ours, k=16"].candidate_recall is None
    assert (workspace.models.versions(), workspace.terms()) == before


@pytest.mark.parametrize(
    ("files", "gold", "message"),
    [(1, "pump", "needs two batches or more"), (2, "\n", "holds no terms"), (2, None, "both a corpus and its gold")],
)
def test_what_cannot_be_evaluated(empty, sample, write, files, gold, message):
    with pytest.raises(InputError, match=message):
        evaluate(empty, sample[:files], gold and write("gold.txt", gold))


def test_a_gold_list_may_have_labels_and_must_have_something_new(empty, write):
    corpus = [write("first.txt", "The pump leaked."), write("second.txt", "The valve and the pump stuck.")]
    assert evaluate(empty, corpus, write("gold.tsv", "pump\tCommon\nvalve\tSpecific\n"))[0].candidate_recall == 1
    with pytest.raises(InputError, match="no batch after the first has a gold term that is new"):
        evaluate(empty, corpus, write("gold.txt", "pump\n"))
