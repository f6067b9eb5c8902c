"""LDA, stock BERTopic and Termtide on corpora whose reports have a `label` and a `batch`, and a withheld label.

python -m benchmarks.topics compare DATA/nrc-findings/reports.jsonl.gz DATA/asrs/reports.jsonl.gz
python -m benchmarks.topics withhold DATA/nrc-findings/reports.jsonl.gz "Fire protection" "Flood protection"

Stock BERTopic needs UMAP, which the pinned environment leaves out: .venv/bin/pip install umap-learn
"""

import argparse
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.metrics import adjusted_mutual_info_score
from sqlmodel import select

from benchmarks.corpora import Reports, add, read
from curation import Answer, Kind, Status, Verdict, Workspace
from curation.insight.coherence import coherence, words_of
from curation.insight.diversity import inverted_rbo
from curation.text.stored import read_reports
from curation.topics.documents import Documents
from curation.topics.keywords import KEYWORDS_SHOWN, distinct
from curation.topics.library import BERTopic
from curation.topics.phrases import keywords_by_keyness, read_phrases
from models.tables import Report

# Each report's topic, or -1, and each topic's keywords.
type Topics = tuple[list[int], list[list[str]]]

_EXAMPLES = 5
_REVIEWED, _SMALLEST_REVIEWED, _PURITY = 30, 8, 0.6


def compare(reports: Reports) -> None:
    texts, labels = [report["text"] for report in reports], sorted({report["label"] for report in reports})
    print("| Method | Topics | Outliers | AMI | Purity | NPMI | C_v | Inverted RBO |\n" + "|---" * 8 + "|")
    with _workspace() as workspace:
        add(workspace, reports, "all")
        _show("LDA", _lda(texts, len(labels)), reports)
        _show("Stock BERTopic", _stock(workspace, texts), reports)
        _show("Termtide, no seeds", _candidates(workspace, reports), reports)
        for name, examples in (("the labels' names as seeds", 0), (f"names and {_EXAMPLES} examples each", _EXAMPLES)):
            for label in labels:
                ids = [report["id"] for report in reports if report["label"] == label]
                workspace.steering.create(label, [label], ids[:examples])
            workspace.steering.refile()
            _show(f"Termtide, {name}", _filed(workspace, labels), reports)
            for _ in labels:
                workspace.steering.undo()


def _lda(texts: list[str], topics: int) -> Topics:
    vectoriser = CountVectorizer(stop_words="english", min_df=2, max_df=0.5)
    model = LatentDirichletAllocation(topics, random_state=0)
    assigned, words = model.fit_transform(vectoriser.fit_transform(texts)), vectoriser.get_feature_names_out()
    return assigned.argmax(axis=1).tolist(), [words[np.argsort(-row)].tolist() for row in model.components_]


def _stock(workspace: Workspace, texts: list[str]) -> Topics:
    """BERTopic's defaults on the same embeddings, with UMAP seeded."""
    from umap.umap_ import UMAP

    with workspace.database.read() as session:
        vectors = Documents.of(read_reports(session, session.exec(select(Report.id)), word_vectors=False)).vectors
    model = BERTopic(umap_model=UMAP(n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0))
    assigned = model.fit_transform(texts, vectors)[0]
    return assigned, [[word for word, _ in model.get_topic(topic)] for topic in range(max(assigned) + 1)]


def _candidates(workspace: Workspace, reports: Reports) -> Topics:
    topics = workspace.topics()
    number = {id_: at for at, topic in enumerate(topics) for id_ in topic.report_ids}
    return [number.get(report["id"], -1) for report in reports], [topic.keywords for topic in topics]


def _filed(workspace: Workspace, labels: list[str]) -> Topics:
    """The keywords are those of the filed reports, since the seeds were given."""
    assigned = [labels.index(report.topic) if report.topic else -1 for report in workspace.reports()]
    with workspace.database.read() as session:
        phrases = read_phrases(session, read_reports(session, session.exec(select(Report.id)), word_vectors=False))
    ids = np.array(sorted(phrases.of_report))
    groups = [ids[np.equal(assigned, topic)].tolist() for topic in sorted(set(assigned) - {-1})]
    return assigned, [distinct(keywords) for keywords in keywords_by_keyness(groups, phrases)]


def _show(method: str, topics: Topics, reports: Reports) -> None:
    """The outliers are one group for AMI, and are left out of purity."""
    assigned, keywords = topics[0], [words[:KEYWORDS_SHOWN] for words in topics[1]]
    groups: dict[int, Counter[str]] = defaultdict(Counter)
    for topic, report in zip(assigned, reports, strict=True):
        groups[topic][report["label"]] += 1
    outliers = groups.pop(-1, Counter()).total()
    purity = sum(max(group.values()) for group in groups.values()) / (len(reports) - outliers)
    agreement = adjusted_mutual_info_score([report["label"] for report in reports], assigned)
    coherent = coherence(keywords, (words_of(report["text"]) for report in reports))
    figures = agreement, purity, np.nanmean(coherent.npmi), np.nanmean(coherent.c_v), inverted_rbo(keywords).mean()
    print(f"| {method} | {len(groups)} | {outliers / len(reports):.0%} |", *(f"{one:.2f} |" for one in figures))


def withhold(reports: Reports, withheld: str) -> None:
    """The labels play the expert for three batches that lack one of them. The fourth has it."""
    labels = {report["id"]: report["label"] for report in reports}
    with _workspace() as workspace:
        for batch in (1, 2, 3, 4):
            kept = [one for one in reports if one["batch"] == batch and (batch == 4 or one["label"] != withheld)]
            add(workspace, kept, str(batch))
            pending = workspace.topics(status=Status.PENDING)
            named = {topic.id: _majority([labels[id_] for id_ in topic.report_ids]) for topic in pending}
            workspace.record(
                Answer(
                    kind=Kind.TOPIC,
                    verdict=Verdict.ACCEPT if named[topic.id] else Verdict.REJECT,
                    reviewer="labels",
                    candidate=topic.id,
                    text=named[topic.id],
                )
                for topic in [topic for topic in pending if topic.reports >= _SMALLEST_REVIEWED][:_REVIEWED]
            )
    place = next((at for at, topic in enumerate(pending, 1) if named[topic.id] == withheld), None)
    print(f"{withheld}: {f'candidate {place}' if place else 'none'} of {len(pending)}")


def _majority(labels: list[str]) -> str | None:
    label, count = Counter(labels).most_common(1)[0]
    return label if count >= _PURITY * len(labels) else None


@contextmanager
def _workspace() -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace.open(folder)
        try:
            yield workspace
        finally:
            workspace.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    commands = parser.add_subparsers(dest="command", required=True)
    comparing, withholding = commands.add_parser("compare"), commands.add_parser("withhold")
    comparing.add_argument("corpora", type=Path, nargs="+")
    comparing.add_argument("--batches", type=int, default=1, help="How many of the last batches to take.")
    withholding.add_argument("corpus", type=Path)
    withholding.add_argument("labels", nargs="+")
    asked = parser.parse_args()
    if asked.command == "withhold":
        for label in asked.labels:
            withhold(read(asked.corpus), label)
        return
    for corpus in asked.corpora:
        reports = read(corpus)
        reports = [one for one in reports if one["batch"] > reports[-1]["batch"] - asked.batches]
        print(f"\n{corpus.parent.name}: {len(reports):,} reports")
        compare(reports)


if __name__ == "__main__":
    main()
