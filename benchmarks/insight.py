"""Rising topics, reductions and zero-shot names, against a corpus whose reports have a `label` and a `date`.

python -m benchmarks.insight DATA/nrc-findings/reports.jsonl.gz
"""

import argparse
import tempfile
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.corpora import Reports, add, read
from curation import Workspace
from curation.insight.alarms import History, alarms, periods_alarmed_by_chance
from curation.insight.questions import Names, Reduction
from curation.insight.results import BASELINE_PERIODS, SUPPORT
from models.vocabulary import Naming

_SHUFFLES = 500


def rising(reports: Reports) -> None:
    """The labels stand in for topics, and years are the periods."""
    dated = [report for report in reports if report.get("date")]
    years, periods = np.unique([report["date"][:4] for report in dated], return_inverse=True)
    labels, label_of = np.unique([report["label"] for report in dated], return_inverse=True)
    members = sparse.csr_array((np.ones_like(label_of), (np.arange(len(dated)), label_of)))
    history, tested = History(periods, members, np.zeros(len(labels), np.int64)), len(years) - 1
    real, chance = (
        alarms(history, SUPPORT).raised.any(axis=1).sum(),
        periods_alarmed_by_chance(history, SUPPORT, _SHUFFLES),
    )
    print(f"Years with a flag: {real / tested:.1%} of {tested}; on shuffled dates {chance / _SHUFFLES / tested:.1%}")
    random = np.random.default_rng(0)
    for factor in (2, 3):
        found = [_planted_rise_is_found(history, label_of, factor, random) for _ in range(_SHUFFLES)]
        print(f"A label at {factor} times its share in one year is flagged in {np.mean(found):.0%} of trials")


def _planted_rise_is_found(history: History, label_of: Any, factor: int, random: np.random.Generator) -> bool:
    """Deals out the dates at random, with one label's reports likelier to fall in one period."""
    sizes = np.bincount(history.periods)
    label, period = random.integers(label_of.max() + 1), random.integers(BASELINE_PERIODS, len(sizes))
    periods, weights = random.permutation(history.periods), sizes * np.where(np.arange(len(sizes)) == period, factor, 1)
    periods[label_of == label] = random.choice(len(sizes), (label_of == label).sum(), p=weights / weights.sum())
    # A last period that was dealt no report has no row.
    return bool(alarms(replace(history, periods=periods), SUPPORT).raised[period : period + 1, label].any())


def studies(reports: Reports, folder: Path) -> None:
    label = {report["id"]: report["label"] for report in reports}
    add(workspace := Workspace.open(folder), reports, "reports")
    members, labels = {topic.id: topic.report_ids for topic in workspace.topics()}, sorted(set(label.values()))

    def agreement(home: dict[str, str]) -> float:
        pairs = [(home.get(topic, topic), label[id_]) for topic, ids in members.items() for id_ in ids]
        return float(adjusted_mutual_info_score(*zip(*pairs, strict=True)))

    print(f"{len(members)} candidates of {len(reports):,} reports: AMI with the labels {agreement({}):.3f}")
    for question in (Reduction(min_size=len(reports) // (2 * len(labels))), Reduction(number=len(labels)), Reduction()):
        proposal = workspace.insight.study(question).result
        home = {topic: merger.topic_ids[0] for merger in proposal.mergers for topic in merger.topic_ids}
        print(
            f"{question.model_dump(exclude_none=True) or 'HDBSCAN'}: {proposal.after} topics, AMI {agreement(home):.3f}"
        )
    names = workspace.insight.study(Names(method=Naming.ZERO_SHOT, labels=labels)).result
    best = {name.topic_id: name.name for name in reversed(names)}
    commonest = {topic: Counter(label[id_] for id_ in ids).most_common(1)[0] for topic, ids in members.items()}
    right = [best.get(topic) == name for topic, (name, count) in commonest.items() if 2 * count >= len(members[topic])]
    print(f"Zero-shot names {sum(right)} of the {len(right)} candidates that are mostly of one label correctly")
    workspace.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--reports", type=int, default=2000, help="How many of the last reports are ingested.")
    asked = parser.parse_args()
    rising(reports := read(asked.corpus))
    with tempfile.TemporaryDirectory() as folder:
        studies(reports[-asked.reports :], Path(folder))


if __name__ == "__main__":
    main()
