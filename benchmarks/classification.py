"""Whether normalised text classifies better than raw text: python -m benchmarks.classification DATA WORKSPACE

This repeats the experiment of NASA's ReADS on the anomalies of aviation safety reports. DATA has
asrs/reports.jsonl.gz and files/abbreviations/asrs.csv. The WORKSPACE is filled on the first run, and can be reused.
Each classifier trains on the earlier four fifths of the reports by date, and is tested on the rest.
"""

import argparse
import re
import time
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlmodel import select

from benchmarks.corpora import REPORTS, add, read
from curation import Workspace
from curation.categories.assigning import assignments, earlier_and_later
from curation.categories.fitting import fit
from curation.categories.model import Terms, read_concepts, read_terms
from curation.categories.results import mean_f, pooled, scores_of
from curation.ids import term_id
from models.tables import Report
from models.vocabulary import Learner, Outcome

_RESAMPLES = 1000


def texts_of(workspace: Workspace) -> tuple[dict[str, int], dict[str, dict[int, Terms]]]:
    """The reports' ids by name, and their terms under each treatment."""
    with workspace.database.read() as session:
        reports = session.exec(select(Report)).all()
        ids = {report.name: report.id for report in reports}
        raw: dict[int, Terms] = {r.id: Counter(map(term_id, re.findall(r"\w+", r.content.lower()))) for r in reports}
        normalised, aware = (read_terms(session, ids.values(), concepts) for concepts in ({}, read_concepts(session)))
    return ids, {"raw": raw, "normalised": normalised, "termbase": aware}


def gain(ours: NDArray[Any], raw: NDArray[Any]) -> str:
    """In pooled F, with a 95% interval from resampling the test reports. Each has a row of right labels and errors."""
    draws = np.random.default_rng(0).integers(len(raw), size=(_RESAMPLES, len(raw)))

    def f(counts: NDArray[Any]) -> Any:
        return 2 * counts[..., 0].sum(axis=-1) / (2 * counts[..., 0] + counts[..., 1]).sum(axis=-1)

    low, high = np.percentile(f(ours[draws]) - f(raw[draws]), [2.5, 97.5])
    return f"{f(ours) - f(raw):+.3f} ({low:+.3f} to {high:+.3f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("workspace", type=Path)
    arguments = parser.parse_args()
    rows = sorted(read(arguments.data / "asrs" / REPORTS), key=lambda row: row["date"])
    workspace = Workspace.open(arguments.workspace)
    add(workspace, rows, "asrs")
    workspace.import_abbreviations(arguments.data / "files/abbreviations/asrs.csv")
    ids, texts = texts_of(workspace)
    labels = {ids[row["id"]]: row["anomalies"] for row in rows if row["anomalies"] and row["id"] in ids}
    earlier, later = earlier_and_later(list(labels))
    print(f"{len(earlier)} reports to train on, {len(later)} to test on. Distinct terms:", end=" ")
    print(", ".join(f"{name} {len({t for terms in text.values() for t in terms})}" for name, text in texts.items()))
    print("| Learner | Terms | Text | Precision | Recall | F | F against raw | Mean F | CPU s |\n" + "|---" * 9 + "|")
    for learner in Learner:
        for most in (None, 1000, 500):
            by_report = {}
            for name, text in texts.items():
                began = time.process_time()
                classifier = fit([text[id_] for id_ in earlier], [labels[id_] for id_ in earlier], learner, most)
                counts: dict[str, Counter[Outcome]] = defaultdict(Counter)
                tally = {id_: [0, 0] for id_ in later}
                for id_, category, outcome, _ in assignments(classifier, {id_: text[id_] for id_ in later}, labels):
                    counts[category][outcome] += 1
                    tally[id_][outcome is not Outcome.RIGHT] += 1
                by_report[name], score = np.array(list(tally.values())), pooled(counts)
                figures = " | ".join(f"{figure:.3f}" for figure in (score.precision, score.recall, score.f))
                against = "" if name == "raw" else gain(by_report[name], by_report["raw"])
                print(f"| {learner} | {most or 'all'} | {name} | {figures} | {against} |", end=" ")
                print(f"{mean_f(scores_of(counts)):.3f} | {time.process_time() - began:.1f} |", flush=True)


if __name__ == "__main__":
    main()
