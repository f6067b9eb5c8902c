"""python -m benchmarks.speed DATA_FOLDER [--stock PYTHON] [--only PART ...] [--keep FOLDER]

The data folder has `reports.jsonl.gz`. All parts take about 50 minutes on two cores, with nothing else running.
"""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.sitting import batches
from benchmarks.speed import ingests, interfaces, workers
from benchmarks.speed.commands import ingest, review

PARTS = ["stock", "history", "large", "small", "one-batch", "workers"]
_SMALL_BATCHES = 16


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--stock", type=Path, help="A Python that has jate, bertopic and en_core_web_sm.")
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--keep", type=Path, help="Where `history` leaves its workspace, and `large` finds it.")
    options = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    data, parts = options.data, options.only
    reports = batches(data, sys.maxsize)[0][1].splitlines(keepends=True)
    full, unseen = len(reports) // ingests.BATCH, reports[-200:]
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        large = options.keep or scratch / "history"
        if "stock" in parts and options.stock:
            ingests.beside_stock(data, scratch, options.stock)
        if "history" in parts or ("large" in parts and not large.exists()):
            ingests.history(data, scratch, large, full)
        if "large" in parts:
            (scratch / "large").mkdir()
            _interfaces(
                shutil.copytree(large, scratch / "large" / "workspace"), unseen, f"{full} full batches", "batch"
            )
        if "small" in parts:
            (small := scratch / "small" / "workspace").mkdir(parents=True)
            for batch in batches(data, *[interfaces.SMALL_BATCH] * _SMALL_BATCHES):
                ingest(small, batch)
                review(small, terms=100, topics=4)
            _interfaces(small, unseen, f"{_SMALL_BATCHES} batches of {interfaces.SMALL_BATCH}")
        if "one-batch" in parts:
            ingests.one_batch(data, scratch, [2000, len(reports)])
        if "workers" in parts:
            workers.compare(data, scratch)


def _interfaces(folder: Path, unseen: list[bytes], title: str, label_column: str | None = None) -> None:
    """The service has a copy, so that its newest batch is of the usual size too."""
    served = shutil.copytree(folder, folder.parent / "served" / "workspace")
    print(f"Commands, after {title}")
    interfaces.commands(folder, unseen)
    interfaces.changes(folder, label_column)
    print(f"The service, after {title}")
    interfaces.service(served, unseen)


main()
