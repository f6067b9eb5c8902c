"""Filing, counts and intervals on labelled corpora, in one process. The labels play the expert.

python -m benchmarks.filing counts DATA/nrc-events/reports.jsonl.gz --cache FOLDER
python -m benchmarks.filing guesses DATA/asrs/reports.jsonl.gz --cache FOLDER [--withhold LABEL]

`counts` reviews each batch's candidates, checks the audit's reports, and compares yearly counts with the truth.
`guesses` reviews candidates only, and measures each new batch before it is reviewed. Reports are analysed once and
kept in the cache. Terms and recurrences are not looked for.
"""

import argparse
import shelve
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from statistics import mean
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.metrics import roc_auc_score
from sqlmodel import select

from benchmarks.corpora import Reports, add, read
from curation import Answer, Kind, Status, Verdict, Workspace
from curation.results import TopicCandidate
from curation.text.analysis import Analyser
from curation.topics.estimates import Estimates, read_doubt
from models.tables import Passage, Report, Topic

type Labels = dict[str, list[str]]

_REVIEWED, _SMALLEST_REVIEWED, _PURITY = 30, 8, 0.6
_SHOWN = "id", "date", "site", "title", "text"
_BATCHES_GUESSED = 5


def counts(workspace: Workspace, batches: Sequence[Reports], labels: Labels, checks: int) -> dict[str, float]:
    """Replay the batches with that many checks each, and measure the yearly counts of the topics that were found."""
    for number, reports in enumerate(batches):
        add(workspace, reports, str(number), _SHOWN)
        _review(workspace, labels)
        workspace.retrain()
        names = {topic.name for topic in workspace.steering.accepted()}
        for report in workspace.steering.uncertain(str(number), checks):
            workspace.steering.check(report.id, sorted(names.intersection(labels[report.id])))
    workspace.retrain()
    years: dict[str, dict[int, str]] = defaultdict(dict)
    errors, margins, totals, covered, f1 = [], [], [], [], []
    with workspace.database.read() as session:
        for id_, name, date in session.exec(select(Report.id, Report.name, Report.date)):
            years[(date or "")[:4]][id_] = name
        topics = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
        estimates, doubt = Estimates.read(session, topics), read_doubt(session)
    for topic, label in topics.items():
        true = np.array([sum(label in labels[name] for name in year.values()) for year in years.values()])
        estimate, low, high = map(np.array, estimates.count(topic, list(years.values()))[:3])
        errors.append(np.abs(estimate - true).sum())
        margins.append((high - low).sum() / 2)
        totals.append(true.sum())
        covered += ((low <= true) & (true <= high)).tolist()
        filed = [report.id for report in workspace.reports(topic=label)]
        right = sum(label in labels[id_] for id_ in filed)
        precision, recall, _, halve = estimates.quality(topic, doubt)
        f1.append(2 * right / (len(filed) + true.sum()))
        print(
            f"{label}: {estimate.sum():.0f} of {true.sum()}, precision {precision or 0:.2f} estimated and "
            f"{right / max(len(filed), 1):.2f} true, recall {recall or 0:.2f} and {right / true.sum():.2f}, "
            f"{halve} checks to halve"
        )
    return {
        "count_accuracy": 1 - sum(errors) / sum(totals),
        "worst_topic_accuracy": min(1 - np.divide(errors, totals)),
        "filing_f1": mean(f1),
        "covered": mean(covered),
        "tightness": 1 - sum(margins) / sum(totals),
    }


def guesses(workspace: Workspace, batches: Sequence[Reports], labels: Labels, withheld: str | None) -> dict[str, float]:
    """Measure the likeliest topics of each batch but the first. Only the last batch has the `withheld` label."""
    figures = defaultdict(list)
    for number, reports in enumerate(batches):
        kept = [one for one in reports if withheld not in labels[one["id"]] or reports is batches[-1]]
        add(workspace, kept, str(number), _SHOWN)
        rows = sorted(workspace.reports(batch=str(number)), key=lambda row: -(row.confidence or 0))
        pending = _pending(workspace)
        if number:
            right = [row.topic in labels[row.id] for row in rows]
            figures["filed_correctly"].append(mean(right))
            figures["filed_precision"].append(sum(right) / max(sum(bool(row.topic) for row in rows), 1))
            figures["confident_precision"].append(mean(right[: len(rows) // 5]))
            if len(set(good := [_label(topic, labels) is not None for topic in pending])) > 1:
                figures["candidate_auc"].append(roc_auc_score(good, [topic.score for topic in pending]))
        if strangers := [row for row in rows if labels[row.id] == [withheld]]:
            figures["withheld_filed"].append(mean(bool(row.topic) and not row.guess for row in strangers))
        _review(workspace, labels)
    return {name: mean(values) for name, values in figures.items()}


def _pending(workspace: Workspace) -> list[TopicCandidate]:
    return [topic for topic in workspace.topics(status=Status.PENDING) if topic.reports >= _SMALLEST_REVIEWED]


def _label(topic: TopicCandidate, labels: Labels) -> str | None:
    """Return the label that most of a candidate's reports share. Of two such, the rarer says more."""
    own = Counter(label for id_ in topic.report_ids for label in labels[id_])
    shared = [label for label, count in own.items() if count >= _PURITY * topic.reports]
    return min(shared, key=lambda label: sum(label in some for some in labels.values()), default=None)


def _review(workspace: Workspace, labels: Labels) -> None:
    names = {topic.id: _label(topic, labels) for topic in _pending(workspace)[:_REVIEWED]}
    workspace.record(
        Answer(
            kind=Kind.TOPIC,
            verdict=Verdict.ACCEPT if name else Verdict.REJECT,
            reviewer="labels",
            candidate=id_,
            text=name,
        )
        for id_, name in names.items()
    )


@contextmanager
def _quick_workspace(cache: Path) -> Iterator[Workspace]:
    """Open a new workspace whose ingests find only topics, and take analyses from the cache where it has them."""
    analyse = Analyser.analyse

    def cached(analyser: Analyser, reports: Sequence[Report], *more: Any) -> list[Passage]:
        new = [report for report in reports if report.name not in kept]
        passages = analyse(analyser, new, *more) if new else []
        for report in new:
            kept[report.name] = [
                one.model_dump(exclude={"report_id"}) for one in passages if one.report_id == report.id
            ]
        return [Passage(report_id=report.id, **values) for report in reports for values in kept[report.name]]

    cache.parent.mkdir(parents=True, exist_ok=True)
    with (
        shelve.open(cache) as kept,
        patch.object(Analyser, "analyse", cached),
        patch("curation.terms.extraction.extract_terms"),
        patch("curation.recurrences.finding.find_recurrences"),
        patch("curation.recurrences.finding.add_shared_terms"),
        tempfile.TemporaryDirectory() as folder,
        closing(Workspace.open(folder)) as workspace,
    ):
        yield workspace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("measure", choices=["counts", "guesses"])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--cache", type=Path, required=True, help="A folder for the analysed reports.")
    parser.add_argument("--checks", type=int, default=30, help="How many reports of each batch are checked.")
    parser.add_argument("--withhold", help="A label that only the last batch has.")
    asked = parser.parse_args()
    reports = read(asked.corpus)
    labels = {one["id"]: one["labels"] if "labels" in one else [one["label"]] for one in reports}
    batches = [[one for one in reports if one["batch"] == batch] for batch in sorted({one["batch"] for one in reports})]
    with _quick_workspace(asked.cache / asked.corpus.parent.name) as workspace:
        if asked.measure == "counts":
            figures = counts(workspace, batches, labels, asked.checks)
        else:
            figures = guesses(workspace, batches[:_BATCHES_GUESSED], labels, asked.withhold)
        figures["labels_found"] = len(workspace.steering.accepted()) / len(set[str]().union(*labels.values()))
    print(*(f"{name} {value:.3f}" for name, value in figures.items()), sep="\n")


if __name__ == "__main__":
    main()
