"""How many terms a reviewer finds: python -m benchmarks.term_ranking FOLDER... [--decisions N]

Each folder holds reports.jsonl.gz and gold-terms.txt, which stands in for the reviewer. Each batch is ingested and
scored, and then the head of the queue is decided, or with `--decisions 0` the whole batch. The mean average precision
leaves out the first batch. Set TERMTIDE_SECOND_ENCODER_WORDS=0 to measure without the second encoder.
"""

import argparse
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.corpora import REPORTS, add, read
from curation import Answer, Kind, Status, Verdict, Workspace
from curation.results import TermCandidate
from curation.terms.spans import LONGEST_TERM
from curation.text.folding import fold


def key_of(term: str) -> str:
    """Gold lists are seldom true to case and punctuation."""
    return " ".join(word for word in fold(term.lower()).split() if any(map(str.isalnum, word)))


def gold_in(texts: list[str], gold: set[str]) -> set[str]:
    found = set()
    for words in map(str.split, map(key_of, texts)):
        runs = (" ".join(words[at : at + size]) for size in range(1, LONGEST_TERM + 1) for at in range(len(words)))
        found |= gold.intersection(runs)
    return found


def average_precision(terms: list[TermCandidate], wanted: set[str]) -> float:
    """A gold term is earned once, and one that is no candidate is missed."""
    ranks: dict[str, int] = {}
    for rank, term in enumerate(sorted(terms, key=lambda term: -term.score), 1):
        if (key := key_of(term.term)) in wanted:
            ranks.setdefault(key, rank)
    return sum(found / rank for found, rank in enumerate(ranks.values(), 1)) / len(wanted)


def replay(workspace: Workspace, corpus: Path, decisions: int) -> dict[str, float]:
    gold = set(map(key_of, (corpus / "gold-terms.txt").read_text("utf-8").splitlines())) - {""}
    decided, precisions, hits = set[str](), [], []
    for name, group in groupby(read(corpus / REPORTS), itemgetter("batch")):
        add(workspace, reports := list(group), f"batch {name}")
        asked = workspace.terms(status=Status.PENDING, batch=f"batch {name}")
        precisions.append(average_precision(asked, gold_in([report["text"] for report in reports], gold) - decided))
        if decisions:
            asked = workspace.terms(status=Status.PENDING, limit=decisions)
        keys = {term.id: key_of(term.term) for term in asked}
        hits.append(len(gold.intersection(keys.values()) - decided))
        verdicts = {id_: Verdict.ACCEPT if key in gold else Verdict.REJECT for id_, key in keys.items()}
        workspace.record(
            Answer(kind=Kind.TERM, candidate=id_, verdict=v, reviewer="gold") for id_, v in verdicts.items()
        )
        accepted = {key_of(term.term) for term in workspace.terms(status=Status.ACCEPTED)}
        decided |= accepted | set(keys.values())
    figures = {"average precision": mean(precisions[1:])}
    if decisions:
        figures["new terms a decision"] = len(accepted & gold) / (decisions * len(hits))
        figures["in the first batch"] = hits[0] / decisions
        figures["accepted that are terms"] = len(accepted & gold) / len(accepted)
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--decisions", type=int, default=100)
    arguments = parser.parse_args()
    for corpus in arguments.folders:
        with TemporaryDirectory() as scratch:
            figures = replay(workspace := Workspace.open(Path(scratch)), corpus, arguments.decisions)
            workspace.close()
        print(f"{corpus.name}:", "  ".join(f"{name} {value:.3f}" for name, value in figures.items()), flush=True)


if __name__ == "__main__":
    main()
