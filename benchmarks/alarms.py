"""False alarms and power of rising and falling topics, on a corpus whose reports have `labels` or a `label`.

python -m benchmarks.alarms DATA/nrc-events/reports.jsonl.gz

The reports are shuffled, so that nothing truly changes. Topics are discovered in the first quarter of them, and a
scripted expert accepts those that are mostly of one label. The reports are then dealt into eight periods many times.
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
from sqlmodel import Session, select

from benchmarks.corpora import Reports, add, read
from curation import Answer, Kind, Status, Verdict, Workspace
from curation.insight.alarms import compare_with_baselines
from curation.insight.breakdown import Census
from curation.insight.results import SUPPORT, Alarms
from curation.insight.rising import raise_alarms
from curation.topics.scope import Scope
from models.tables import Report

_PERIODS, _FOUNDING_PERIODS, _PURITY, _CHECKS, _ROUNDS = 8, 2, 0.6, 60, 4
type Labels = dict[str, list[str]]


def discover(workspace: Workspace, reports: Reports, labels: Labels) -> None:
    first, sizes = len(reports) * _FOUNDING_PERIODS // _PERIODS, Counter(n for its in labels.values() for n in its)
    add(workspace, reports[:first], "first")
    for topic in workspace.topics(limit=40):
        shared = Counter(name for id_ in topic.report_ids for name in labels[id_])
        if fitting := [name for name, count in shared.items() if count >= _PURITY * topic.reports]:
            name = min(fitting, key=sizes.__getitem__)
            workspace.record(
                [Answer(kind=Kind.TOPIC, candidate=topic.id, verdict=Verdict.ACCEPT, text=name, reviewer="script")]
            )
    add(workspace, reports[first:], "later")
    workspace.steering.refile()


def audit(workspace: Workspace, labels: Labels) -> None:
    names = {topic.name for topic in workspace.steering.accepted()}
    for _ in range(_ROUNDS):
        for report in workspace.steering.uncertain(limit=_CHECKS):
            workspace.steering.check(report.id, sorted(names.intersection(labels[report.id])))
        workspace.steering.refile()


def measure(session: Session, labels: Labels, trials: int) -> None:
    census = Census.take(session, Scope.read(session, Status.ACCEPTED), "batch")
    names, random = dict(session.exec(select(Report.id, Report.name)).all()), np.random.default_rng(0)
    first, later = (sorted(reports) for reports in census.of_group.values())
    print(f"  {len(census.estimated)} topics, {len(census.reports):,} reports")

    def alarms(ids: list[int], periods: np.ndarray) -> Alarms:
        groups = {str(period): set(np.array(ids)[periods == period].tolist()) for period in range(_PERIODS)}
        return raise_alarms(session, replace(census, of_group=groups), SUPPORT)

    def dealt(found_in: int) -> np.ndarray:
        """Return the periods of the first batch's reports, which begin with `found_in`, and then of the others."""
        founding = np.arange(_FOUNDING_PERIODS) + found_in
        others = np.setdiff1d(np.arange(_PERIODS), founding)
        return np.r_[random.choice(founding, len(first)), random.choice(others, len(later))]

    for when, found_in in {"first": 0, "last": _PERIODS - _FOUNDING_PERIODS}.items():
        found = [alarms(first + later, dealt(found_in)) for _ in range(trials)]
        flagged = np.mean([len({one.period for one in its.rising + its.falling}) for its in found]) / (_PERIODS - 1)
        apart = np.mean([len({one.period for one in its.newly_found + its.found_earlier}) for its in found])
        print(f"  Topics found in the {when} periods: {flagged:.1%} of periods have a false alarm", end="")
        print(f" ({apart / (_PERIODS - 1):.1%} have one set apart)")

    for factor in (2, 3, 1 / 2, 1 / 3):
        hits, possible = 0, 0
        for trial in range(trials):
            topic, periods = census.estimated[trial % len(census.estimated)], dealt(0)
            has = np.array([topic.name in labels[names[id_]] for id_ in first + later])
            # The label's later reports are dealt again, with the last period that much likelier than the others.
            moved, weights = has & (periods >= _FOUNDING_PERIODS), np.ones(_PERIODS - _FOUNDING_PERIODS)
            weights[-1] = factor
            periods[moved] = _FOUNDING_PERIODS + random.choice(len(weights), moved.sum(), p=weights / weights.sum())
            wanted = "rising" if factor > 1 else "falling"
            hits += alarms(first + later, periods).flags(topic.id).get(str(_PERIODS - 1)) == wanted
            truth = np.zeros((len(census.estimated), 1, _PERIODS))
            truth[0] = np.bincount(periods[has], minlength=_PERIODS)
            possible += compare_with_baselines(truth, np.bincount(periods), SUPPORT).signs[-1, 0] == np.sign(factor - 1)
        print(f"  At {factor:.2g} times the rate: {hits / trials:.0%} flagged; by labels {possible / trials:.0%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--trials", type=int, default=100)
    asked = parser.parse_args()
    reports = read(asked.corpus)
    reports = [reports[at] for at in np.random.default_rng(0).permutation(len(reports))]
    labels = {report["id"]: report["labels"] if "labels" in report else [report["label"]] for report in reports}
    with tempfile.TemporaryDirectory() as folder:
        discover(workspace := Workspace.open(Path(folder)), reports, labels)
        for checks in (0, _CHECKS * _ROUNDS):
            if checks:
                audit(workspace, labels)
            print(f"After {checks} checks")
            with workspace.database.read() as session:
                measure(session, labels, asked.trials)
        workspace.close()


if __name__ == "__main__":
    main()
