"""The corpora that benchmarks take: gzipped JSONL, with a report a line."""

import gzip
import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from curation import Workspace
from curation.files.sources import Upload

type Reports = list[dict[str, Any]]
REPORTS = "reports.jsonl.gz"


def read(file: Path, most: int | None = None) -> Reports:
    with gzip.open(file) as lines:
        return [*map(json.loads, islice(lines, most))]


def add(workspace: Workspace, reports: Reports, batch: str, shown: Sequence[str] = ("id", "text")) -> None:
    """Ingests only the `shown` keys, so that no answer reaches the product."""
    lines = (json.dumps({key: one[key] for key in shown if key in one}) + "\n" for one in reports)
    workspace.intake.ingest(workspace.intake.read([Upload(f"{batch}.jsonl", "".join(lines).encode())]))
