"""How the clusterers of topic discovery compare: python -m benchmarks.clusterers REPORTS WORKSPACE

REPORTS is a gzipped JSONL file with `id` and `label`, and the WORKSPACE has ingested it. Each run of 1,000 reports is
clustered as discovery would, without seeds. Purity is the share of clustered reports that have their cluster's
commonest label, and AMI is the adjusted mutual information of clusters and labels.
"""

import argparse
import time
from collections import Counter, defaultdict
from itertools import batched
from pathlib import Path

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score
from sqlmodel import col, select

from benchmarks.corpora import read
from curation import Workspace
from curation.text.stored import read_reports
from curation.topics.clustering import MeaningAndWords, SmallClusters
from curation.topics.documents import Documents
from models.tables import Report
from models.vocabulary import Clusterer


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path)
    parser.add_argument("workspace", type=Path)
    arguments = parser.parse_args()
    labels = {row["id"]: row["label"] for row in read(arguments.reports)}
    workspace, figures = Workspace.open(arguments.workspace), defaultdict(list)
    with workspace.database.read() as session:
        names = dict(session.exec(select(Report.id, Report.name).order_by(col(Report.id))).all())
        runs = [Documents.of(read_reports(session, ids, word_vectors=False)) for ids in batched(names, 1000)]
    for documents in runs:
        points = MeaningAndWords(documents.words).fit_transform(documents.vectors)
        truth = np.array([labels[names[id_]] for id_ in documents.ids.tolist()])
        for clusterer in Clusterer:
            began = time.process_time()
            found = SmallClusters(workspace.settings.topic_size, clusterer).fit(points).labels_
            seconds, kept = time.process_time() - began, found >= 0
            agreeing = sum(max(Counter(truth[found == cluster]).values()) for cluster in np.unique(found[kept]))
            information = adjusted_mutual_info_score(truth, found)
            figures[clusterer].append([agreeing / kept.sum(), information, 1 - kept.mean(), seconds])
    print(f"Means over {len(runs)} runs\n| Clusterer | Purity | AMI | Outliers | CPU s |\n" + "|---" * 5 + "|")
    for clusterer, rows in figures.items():
        print(f"| {clusterer} |", " | ".join(f"{mean:.3f}" for mean in np.mean(rows, axis=0)), "|")


if __name__ == "__main__":
    main()
