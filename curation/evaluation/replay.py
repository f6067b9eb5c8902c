"""Taking a corpus through a scratch workspace, with a gold list in the terminologist's place."""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from curation.answers import Answer
from curation.errors import InputError
from curation.files.decoding import decode
from curation.progress import Progress
from curation.reports.incoming import Incoming
from curation.reports.options import ReadingOptions
from curation.reports.reading import read_reports
from curation.terms.spans import LONGEST_TERM
from curation.text.folding import fold
from models.vocabulary import Kind, Status, Verdict

if TYPE_CHECKING:
    from curation.workspace import Workspace


def read_gold(file: Path) -> set[str]:
    """One term a line. What follows a tab is a label, as annotation tools write them."""
    if not (gold := {_key(line.strip().partition("\t")[0]) for line in decode(file).text.splitlines()} - {""}):
        raise InputError(f"{file}: it holds no terms.")
    return gold


def read_batches(paths: Sequence[Path], text_column: str) -> dict[str, list[Incoming]]:
    """A table's `batch` column divides it, in order of appearance. Otherwise each path is a batch."""
    batches = defaultdict(list)
    for path in paths:
        for report in read_reports([path], ReadingOptions(text_column=text_column)).reports:
            batches[str(report.columns.get("batch", path))].append(report)
    if len(batches) <= 1:
        raise InputError("A replay needs two batches or more: give several files, or a table with a `batch` column.")
    return batches


def replay(
    scratch: Workspace, batches: dict[str, list[Incoming]], gold: set[str], progress: Progress
) -> dict[str, int]:
    """Decides every candidate, and gives each batch's number of gold terms that were not decided before it."""
    wanted, decided, file = {}, set[str](), scratch.folder / "batch.jsonl"
    for number, (name, reports) in enumerate(batches.items()):
        progress("Replaying the batches", number, len(batches))
        rows = ({"id": f"{number}-{n}", "text": report.text, **report.fields} for n, report in enumerate(reports))
        file.write_text("".join(json.dumps(row) + "\n" for row in rows))
        scratch.ingest([file], name)
        wanted[name] = len(_occurring(gold, reports) - decided)
        keys = {term.id: _key(term.term) for term in scratch.terms(batch=name, status=Status.PENDING)}
        verdicts = {id_: Verdict.ACCEPT if key in gold else Verdict.REJECT for id_, key in keys.items()}
        scratch.record(Answer(kind=Kind.TERM, candidate=id_, verdict=v, reviewer="gold") for id_, v in verdicts.items())
        decided.update(keys.values())
    if not any(list(wanted.values())[1:]):
        raise InputError("There is nothing to measure: no batch after the first has a gold term that is new.")
    return wanted


def _occurring(gold: set[str], reports: list[Incoming]) -> set[str]:
    """Wherever the words stand in a row, even inside a hyphenated word or across a mark."""
    found = set[str]()
    for report in reports:
        words = _key(f"{report.fields.get('title') or ''}\n\n{report.text}").split()
        for size in range(1, LONGEST_TERM + 1):
            found |= gold.intersection(" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
    return found


def _key(text: str) -> str:
    """Gold lists are seldom true to letter case or punctuation."""
    return " ".join(word for word in fold(text.lower()).split() if any(map(str.isalnum, word)))
