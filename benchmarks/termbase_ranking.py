"""What importing a fifth of a gold list does for the first batch: python -m benchmarks.termbase_ranking FOLDER...

Each folder holds reports.jsonl.gz and gold-terms.txt. The fifth is drawn from the whole list, and imported before the
first batch. Both rankings are scored on the same candidates, against the gold terms that were not imported.
"""

import argparse
import random
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from benchmarks.corpora import REPORTS, Reports, add, read
from benchmarks.term_ranking import gold_in, key_of
from curation import Status, Workspace
from curation.files.spreadsheets import as_csv
from curation.results import TermCandidate
from curation.text.folding import fold

HEAD = 100


def pending_after(folder: Path, batch: Reports, terms: list[str]) -> list[TermCandidate]:
    workspace = Workspace.open(folder)
    if terms:
        (folder / "glossary.csv").write_bytes(as_csv(["term", "language"], ([term, "en"] for term in terms)))
        workspace.termbase.by("benchmark").import_file(folder / "glossary.csv")
    add(workspace, batch, "first", ["text"])
    pending = sorted(workspace.terms(status=Status.PENDING), key=lambda term: -term.score)
    workspace.close()
    return pending


def figures(ranked: list[TermCandidate], wanted: set[str], imported: set[str]) -> dict[str, float]:
    """A gold term is earned once, and one that is no candidate is missed."""
    left, hits = set(wanted), []
    for term in (ranked := [term for term in ranked if key_of(term.term) not in imported]):
        hits.append(key_of(term.term) in left)
        left.discard(key_of(term.term))
    ranks = [rank for rank, hit in enumerate(hits, 1) if hit]
    recommended = [hit for hit, term in zip(hits, ranked, strict=True) if term.recommended]
    return {
        "average precision": sum(found / rank for found, rank in enumerate(ranks, 1)) / len(wanted),
        f"precision at {HEAD}": mean(hits[:HEAD]),
        "recommended: precision": mean(recommended),
        "recall": sum(recommended) / len(wanted),
    }


def measure(corpus: Path, scratch: Path, draws: int) -> None:
    reports = read(corpus / REPORTS)
    batch = [report for report in reports if report["batch"] == reports[0]["batch"]]
    texts = [report["text"] for report in batch]
    gold = [term for term in (corpus / "gold-terms.txt").read_text("utf-8").splitlines() if term.strip()]
    in_batch, plain = gold_in(texts, set(map(key_of, gold))), pending_after(scratch / "plain", batch, [])
    pairs, asked_again = [], 0
    for draw in range(draws):
        fifth = random.Random(draw).sample(gold, len(gold) // 5)
        ranked, imported = pending_after(scratch / str(draw), batch, fifth), set(map(key_of, fifth))
        asked_again += len(set(map(fold, fifth)) & {fold(term.term) for term in ranked})
        pairs.append([figures(ranking, in_batch - imported, imported) for ranking in (plain, ranked)])
    shown = (
        f"{name} {mean(p[0][name] for p in pairs):.3f} -> {mean(p[1][name] for p in pairs):.3f}" for name in pairs[0][0]
    )
    print(f"{corpus.name}: {'  '.join(shown)}  imported terms asked again {asked_again}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--draws", type=int, default=3)
    arguments = parser.parse_args()
    for corpus in arguments.folders:
        with TemporaryDirectory() as scratch:
            measure(corpus, Path(scratch), arguments.draws)


if __name__ == "__main__":
    main()
