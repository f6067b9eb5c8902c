"""Reductions and zero-shot names, against a corpus whose reports have a `label`.

python -m benchmarks.insight DATA/nrc-findings/reports.jsonl.gz
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path

from sklearn.metrics import adjusted_mutual_info_score

from benchmarks.corpora import Reports, add, read
from curation import Workspace
from curation.insight.questions import Names, Reduction
from models.vocabulary import Naming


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
    reports = read(asked.corpus)
    with tempfile.TemporaryDirectory() as folder:
        studies(reports[-asked.reports :], Path(folder))


if __name__ == "__main__":
    main()
