"""How long batches take: beside the peer, as the history grows, and all at once."""

import json
import os
import shutil
from pathlib import Path

from benchmarks.sitting import batches
from benchmarks.speed import stock
from benchmarks.speed.commands import ingest, review, termtide, timed

BATCH = 1000
_TURNS = 5


def beside_stock(data: Path, scratch: Path, python: Path) -> None:
    """Each side has had a smaller batch first, so its caches are warm and ours has models to train."""
    first, second = batches(data, 300, BATCH)
    workspace = scratch / "beside-stock"
    ingest(workspace, first)
    review(workspace)
    timed(python, stock.__file__, scratch / first[0])
    ours = ingest(workspace, second)
    theirs = timed(python, stock.__file__, scratch / second[0])
    print(f"{BATCH:,} reports: {ours}; JATE and BERTopic: {theirs}; {theirs.seconds / ours.seconds:.1f} times as fast")


def history(data: Path, scratch: Path, workspace: Path, count: int) -> None:
    """With decisions between the batches, so that each ingest retrains.

    A machine's speed drifts over so many minutes, so the second batch and the last are then timed again, in turns.
    """
    compared = {}
    for number, batch in enumerate(batches(data, *[BATCH] * count), 1):
        if number in (2, count):
            compared[shutil.copytree(workspace, scratch / f"before-{number}")] = batch
        run = ingest(workspace, batch)
        review(workspace)
        size = sum(file.stat().st_size for file in workspace.glob("*.sqlite*")) / 1e6 / number
        print(f"Batch {number:2}: {run}, {_words(batch):,} words; {size:.0f} MB stored for each {BATCH:,} reports")
    termtide(workspace, "retrain")
    for _ in range(_TURNS):
        second, last = (_on_a_copy(before, batch) for before, batch in compared.items())
        print(f"The second batch: {second:.1f} s; the last: {last:.1f} s; {last / second:.2f} times as long")


def _on_a_copy(workspace: Path, batch: tuple[str, bytes]) -> float:
    copy = shutil.copytree(workspace, workspace.with_name("copy"))
    # Or the ingest's first commit would wait for the whole copy to reach the disk.
    os.sync()
    seconds = ingest(copy, batch).seconds
    shutil.rmtree(copy)
    return seconds


def one_batch(data: Path, scratch: Path, sizes: list[int]) -> None:
    for size in sizes:
        (batch,) = batches(data, size)
        run, reports = ingest(scratch / f"one-batch-{size}", batch), batch[1].count(b"\n")
        print(f"{reports:6,} reports as one batch: {run}, {run.seconds / _words(batch) * 1e6:.0f} s a million words")


def _words(batch: tuple[str, bytes]) -> int:
    return sum(len(json.loads(line)["text"].split()) for line in batch[1].splitlines())
