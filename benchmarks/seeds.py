"""What the seeds from decisions add to discovery: the same review of the same batches, with them and without.

python -m benchmarks.seeds DATA/nrc-findings/reports.jsonl.gz DATA/asrs/reports.jsonl.gz --samples 3

The corpus's labels play the expert. Filing and ranking learn from the decisions in both runs. One run is
much a matter of luck, so after all the reports it takes random samples of nine tenths of them.
"""

import argparse
import random
import tempfile
from collections import Counter
from contextlib import closing, nullcontext
from pathlib import Path
from statistics import mean
from typing import Any, NamedTuple
from unittest.mock import patch

from benchmarks.corpora import Reports, add, read
from curation import Answer, Kind, Status, Verdict, Workspace
from curation.topics.discovery import Seeds

_REVIEWED, _SMALLEST_REVIEWED, _PURITY = 30, 8, 0.6
_SAMPLED = 0.9


class Decided(NamedTuple):
    """A decision: its batch, and the label that the candidate was accepted as, or None."""

    batch: int
    label: str | None


def review(workspace: Workspace, reports: Reports, batches: int) -> list[Decided]:
    """Ingest each batch, decide the first candidates by their reports' labels, and return the decisions in order."""
    labels, usual, decided = dict[str, list[str]](), Counter[str](), []
    for batch, key in enumerate(sorted({one["batch"] for one in reports})[:batches], 1):
        new = [one for one in reports if one["batch"] == key]
        labels |= {one["id"]: _labels(one) for one in new}
        usual.update(label for one in new for label in labels[one["id"]])
        add(workspace, new, str(batch), ("id", "date", "site", "title", "text"))
        pending, answers = workspace.topics(status=Status.PENDING), []
        for topic in [topic for topic in pending if topic.reports >= _SMALLEST_REVIEWED][:_REVIEWED]:
            counts = Counter(label for id_ in topic.report_ids for label in labels[id_])
            # Of two labels that fit, the rarer says more.
            fitting = [label for label, count in counts.items() if count >= _PURITY * topic.reports]
            name = min(fitting, key=usual.__getitem__, default=None)
            verdict = Verdict.ACCEPT if name else Verdict.REJECT
            answers.append(Answer(kind=Kind.TOPIC, verdict=verdict, reviewer="labels", candidate=topic.id, text=name))
            decided.append(Decided(batch, name))
        workspace.record(answers)
    return decided


def run(reports: Reports, batches: int, *, seeded: bool) -> list[Decided]:
    seeding = nullcontext() if seeded else patch("curation.topics.proposals.seeds_from", return_value=Seeds([]))
    with tempfile.TemporaryDirectory() as folder, closing(Workspace.open(folder)) as workspace, seeding:
        return review(workspace, reports, batches)


def compare(reports: Reports, batches: int, samples: int) -> None:
    """Print each run's figures, and then the mean number of decisions until each label is found."""
    labels = sorted({label for one in reports for label in _labels(one)})
    until = {seeded: {label: list[int]() for label in labels} for seeded in (False, True)}
    for sample in range(samples):
        chance = random.Random(sample)
        some = [one for one in reports if not sample or chance.random() < _SAMPLED]
        runs = {seeded: run(some, batches, seeded=seeded) for seeded in until}
        for seeded, decided in runs.items():
            # The first batch has no seeds. A label that is never found costs all the decisions of the longer run.
            later, names = [one.label is not None for one in decided if one.batch > 1], [one.label for one in decided]
            for label in labels:
                until[seeded][label].append(names.index(label) + 1 if label in names else max(map(len, runs.values())))
            print(
                f"Sample {sample}, {'with' if seeded else 'without'} seeds: {sum(later)} of {len(later)} accepted",
                f"({mean(later):.2f}), {len(set(names) - {None})} of {len(labels)} labels found,",
                f"{mean(counts[-1] for counts in until[seeded].values()):.1f} decisions until a label",
                flush=True,
            )
    for label in labels:
        print(f"{label}: {mean(until[False][label]):.0f} without seeds, {mean(until[True][label]):.0f} with")


def _labels(report: dict[str, Any]) -> list[str]:
    return [report["label"]] if "label" in report else list(report["labels"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpora", type=Path, nargs="+")
    parser.add_argument("--batches", type=int, default=5, help="How many of the first batches to take.")
    parser.add_argument("--samples", type=int, default=3)
    asked = parser.parse_args()
    for corpus in asked.corpora:
        print(f"\n{corpus.parent.name}")
        compare(read(corpus), asked.batches, asked.samples)


if __name__ == "__main__":
    main()
