"""Recurrences and similar reports: python -m benchmarks.recurrences pairs|history|shares DATA [--keep FOLDER]

`pairs` needs reports with an `event`, and ingests them as two batches. It scores the groups of one event beside
NASA's ReADS, and finds how often a search puts the other account first.
`history` ingests batches of 1,000. It gives the share of each batch's CPU time that recurrences take, how fast
searches answer, and the first recurring groups.
`shares` measures, without any label, the shares that give each of the five cosines an equal say among neighbours.
"""

import argparse
import random
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import combinations
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform
from sklearn.feature_extraction.text import TfidfVectorizer
from sqlmodel import col, select

from benchmarks.clients import spread
from benchmarks.corpora import REPORTS, Reports, add, read
from curation import Workspace
from curation.recurrences.finding import add_shared_terms, find_recurrences, read_evidence
from curation.recurrences.grouping import find_groups
from curation.recurrences.history import History
from curation.recurrences.neighbours import NEIGHBOURS, Space
from curation.recurrences.vectorising import SHARES, Texts
from models.database import Database
from models.recurrence_choices import RecurrenceKind
from models.recurrences import Profile

BATCH, SEARCHES, PROBES = 1000, 200, 300


def ingest(workspace: Workspace, reports: Reports, size: int) -> None:
    """The batches that are not there yet, without the answers. The step has a thread of its own, so times are CPU."""
    taken = []

    def timed(database: Database, batch_id: int) -> None:
        """It names the groups too, so that both parts are timed."""
        started = time.thread_time()
        add_shared_terms(database, find_recurrences(database, batch_id))
        taken.append(time.thread_time() - started)

    for start in range(workspace.browse.reports(limit=1).total, len(reports), size):
        batch, started = f"batch-{start // size + 1}", time.process_time()
        with patch("curation.recurrences.finding.find_recurrences", timed):
            add(workspace, reports[start:][:size], batch, ("id", "date", "site", "title", "text"))
        own, whole = taken.pop(), time.process_time() - started
        print(f"{batch}: recurrences {own:.1f} s, the rest {whole - own:.1f} s, {own / (whole - own):.1%} more")


def pairs_in(groups: Iterable[Iterable[str]]) -> set[tuple[str, str]]:
    return {pair for group in groups for pair in combinations(sorted(group), 2)}


def labelled(ids: list[str], labels: Iterable[Any]) -> list[list[str]]:
    groups = defaultdict(list)
    for id_, label in zip(ids, labels, strict=True):
        groups[label].append(id_)
    return [group for group in groups.values() if len(group) > 1]


def scores(groups: list[list[str]], true: set[tuple[str, str]]) -> tuple[float, float, float]:
    """F1, precision and recall over pairs, which are counted and not listed: a chained cluster has millions."""
    group_of = {id_: number for number, group in enumerate(groups) for id_ in group}
    hits = sum(a in group_of and group_of[a] == group_of.get(b) for a, b in true)
    found = sum(len(group) * (len(group) - 1) // 2 for group in groups)
    return 2 * hits / (found + len(true)), hits / max(found, 1), hits / len(true)


def say(method: str, figures: tuple[float, float, float]) -> None:
    print("  {:<68} F1 {:.3f}, precision {:.3f}, recall {:.3f}".format(method, *figures))


def reads(reports: Reports, true: set[tuple[str, str]]) -> None:
    """ReADS names no threshold, so it gets the best that the answers allow."""
    ids = [one["id"] for one in reports]
    for name, stop_words in (("all words", None), ("without stop words", "english")):
        counts = TfidfVectorizer(use_idf=False, stop_words=stop_words).fit_transform(one["text"] for one in reports)
        tree = hierarchy.single(squareform((1 - (counts @ counts.T).toarray()).clip(0), checks=False))
        for criterion, cuts in (("inconsistent", np.linspace(0, 1.15, 47)), ("distance", np.linspace(0.02, 0.6, 59))):
            best = max(scores(labelled(ids, hierarchy.fcluster(tree, cut, criterion)), true) for cut in cuts)
            say(f"ReADS, {name}, best cut by {criterion}", best)


def pairs(workspace: Workspace, reports: Reports) -> None:
    ingest(workspace, reports, (len(reports) + 1) // 2)
    events = labelled([one["id"] for one in reports], (one["event"] for one in reports))
    true, recurrences = pairs_in(events), workspace.recurrences
    print(f"{len(true)} pairs among {len(reports):,} reports")
    say("Termtide", scores([one.report_ids for one in recurrences.groups(kind=RecurrenceKind.SAME_EVENT).items], true))
    with workspace.database.read() as session:
        history = History.read(workspace.database, session)
        assert history
        evidence = read_evidence(session, history, history.neighbours)
    for level in (0.2, 0.1, 0.025, 0.01):
        found = [group for group in find_groups(evidence, level) if group.kind is RecurrenceKind.SAME_EVENT]
        say(
            f"Termtide, were the test's level {level}",
            scores([[history.names[r] for r in g.members] for g in found], true),
        )
    reads(reports, true)
    firsts = [
        any(one.id in event for one in recurrences.similar(report=id_, limit=1).reports)
        for event in events
        for id_ in event
    ]
    print(f"Another account is first in {sum(firsts)} of {len(firsts)} searches: {np.mean(firsts):.1%}")


def history(workspace: Workspace, reports: Reports) -> None:
    ingest(workspace, reports, BATCH)
    recurrences, some = workspace.recurrences, random.Random(0).sample(reports, min(SEARCHES, len(reports)))
    searches = {
        "The first, which reads the index": [{"report": some[0]["id"]}],
        "The first text, which may load the models": [{"text": some[0]["text"]}],
        "A report": [{"report": one["id"]} for one in some],
        "A report, within its site": [{"report": one["id"], "site": one.get("site")} for one in some],
        "A dozen words": [{"text": " ".join(one["text"].split()[20:32]) or one["text"]} for one in some],
        "A whole text": [{"text": one["text"]} for one in some],
    }
    for name, asked in searches.items():
        seconds = []
        for arguments in asked:
            started = time.process_time()
            recurrences.similar(**arguments)
            seconds.append(time.process_time() - started)
        print(f"  {name:<42} {spread(seconds if seconds[1:] else seconds * 2)}")
    print(dict(Counter(str(group.kind) for group in recurrences.groups().items)))
    for group in recurrences.groups(kind=RecurrenceKind.RECURRING, limit=20).items:
        print(f"  {group.id}: {group.reports} reports, {len(group.sites)} sites: {', '.join(group.terms)}")


def shares(workspace: Workspace, reports: Reports) -> None:
    """Who the neighbours are depends on the shares, so it starts from the spreads among all reports."""
    ingest(workspace, reports, BATCH)
    with workspace.database.read() as session:
        profiles = session.exec(select(Profile.features, Profile.vector).order_by(col(Profile.report_id)))
        texts = Texts(*zip(*profiles, strict=True))
    probes = np.linspace(0, len(texts.features) - 1, PROBES).astype(int)
    cosines = np.stack([Space(texts, shares=alone).to_reports(probes) for alone in np.eye(len(SHARES)).tolist()])
    cosines[:, np.arange(PROBES), probes] = np.nan
    found = 1 / np.nanstd(cosines, axis=(1, 2))
    for _ in range(2):
        # The nearest may be a twin, which is what is sought and no part of the spread.
        nearest = np.argsort(-np.tensordot(found, cosines, 1), axis=1)[None, :, 1:NEIGHBOURS]
        found = 1 / np.sqrt(np.take_along_axis(cosines, nearest, 2).var(axis=2).mean(axis=1))
    print("Words, pairs, placed words, figures and embedding:", (found / found.sum()).round(2), "In use:", SHARES)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    measures = {"pairs": pairs, "history": history, "shares": shares}
    parser.add_argument("measure", choices=measures)
    parser.add_argument("data", type=Path)
    parser.add_argument("--keep", type=Path, help="Where the loaded workspace is kept, so that it is made only once.")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        workspace = Workspace.open(options.keep or scratch)
        measures[options.measure](workspace, read(options.data / REPORTS))
        workspace.close()


if __name__ == "__main__":
    main()
