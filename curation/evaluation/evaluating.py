"""Evaluating the term ranking, by ranking each batch again with only the decisions of the batches before it.

The decisions are a workspace's own, or come from a gold list as a corpus is replayed in a scratch workspace.
"""

import json
import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.evaluation.measures import Measured, means, measure
from curation.files.decoding import decode
from curation.learning.answers import Answer
from curation.learning.scoring import cutoff
from curation.learning.window import Example, Window, read_examples, window_of
from curation.messages import Progress, silently
from curation.reports.incoming import Incoming
from curation.reports.options import ReadingOptions
from curation.reports.reading import read_reports
from curation.settings import Settings
from curation.terms.contrast import read_reference, set_reference
from curation.terms.features import Describe, describe, describe_as_published
from curation.terms.ranking import TermRanker
from curation.terms.sightings import Stored, in_batch
from curation.terms.spans import LONGEST_TERM
from curation.terms.training import train_terms
from curation.text.folding import fold
from curation.workspace import Workspace
from models.bulk import select_in
from models.database import Database
from models.tables import Batch, Model, Sighting
from models.vocabulary import Kind, Status, Verdict

if TYPE_CHECKING:
    from curation.workspace import Workspace

STATIC, ONCE, PUBLISHED = "static ranker", "SVM trained once", "published features"


def evaluate(
    workspace: Workspace,
    corpus: Sequence[Path] = (),
    gold: Path | None = None,
    windows: Sequence[int] = (1, 4),
    text_column: str = "",
    progress: Progress = silently,
) -> list[Measured]:
    """Return each ranking method's measures for each batch, and then its means. The workspace is not changed.

    A corpus is replayed with the workspace's settings. Without one, the workspace's own decisions are used.
    """
    if bool(corpus) != bool(gold):
        raise InputError("Give both a corpus and its gold list (--gold), or neither to use this workspace's decisions.")
    if gold is None:
        with workspace.database.read() as session:
            rows = compare(session, workspace.settings, windows, None, progress)
        return rows + means(rows)
    batches, terms = read_batches(corpus, text_column), read_gold(gold)
    # Inside the workspace, which is where report text is known to be allowed.
    with tempfile.TemporaryDirectory(prefix=".evaluation-", dir=workspace.folder) as folder:
        scratch = Workspace(Path(folder), workspace.settings, Database(Path(folder, "scratch.sqlite"), None))
        try:
            scratch.database.migrate()
            with workspace.database.read() as source, scratch.database.write() as session:
                set_reference(session, read_reference(source))
            wanted = replay(scratch, batches, terms, progress)
            with scratch.database.read() as session:
                rows = compare(session, scratch.settings, windows, wanted, progress)
        finally:
            scratch.close()
    return rows + means(rows)


def read_gold(file: Path) -> set[str]:
    """Read a gold list of one term a line. What follows a tab is an annotation tool's label, and is ignored."""
    if not (gold := {_key(line.strip().partition("\t")[0]) for line in decode(file).text.splitlines()} - {""}):
        raise InputError(f"{file}: it holds no terms.")
    return gold


def read_batches(paths: Sequence[Path], text_column: str) -> dict[str, list[Incoming]]:
    """Read a corpus as batches: by a table's `batch` column in order of appearance, or else one for each path."""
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
    """Ingest each batch, and decide all its candidates by the gold list.

    Return each batch's number of gold terms that were not decided before it.
    """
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
    """Return the gold terms whose words stand in a row in the reports, even across a hyphen or punctuation."""
    found = set[str]()
    for report in reports:
        words = _key(f"{report.fields.get('title') or ''}\n\n{report.text}").split()
        for size in range(1, LONGEST_TERM + 1):
            found |= gold.intersection(" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
    return found


def _key(text: str) -> str:
    """Fold a term and drop its case and punctuation, since gold lists are seldom true to them."""
    return " ".join(word for word in fold(text.lower()).split() if any(map(str.isalnum, word)))


def compare(
    session: Session, settings: Settings, windows: Sequence[int], wanted: Mapping[str, int] | None, progress: Progress
) -> list[Measured]:
    """Measure each method on each batch's decided candidates, training it on the batches before.

    `wanted` is each batch's number of new gold terms. The first batch, with nothing to learn from, is left out.
    """
    examples = read_examples(session, Kind.TERM)
    batches = [list(group) for _, group in groupby(examples, lambda example: example.batch_id)]
    names = dict(session.exec(select(Batch.id, Batch.name)).all())
    trainer, rows = _Trainer(session), []
    for number, batch in enumerate(batches[1:], 1):
        progress("Comparing the methods", number - 1, len(batches) - 1)
        if not (good := {example.candidate_id for example in batch if example.accepted}):
            continue
        name, query = names[batch[0].batch_id], in_batch(batch[0].batch_id)
        candidates = select_in(session, query, col(Sighting.term_id), [example.candidate_id for example in batch])
        ids, stored = [row.term_id for row in candidates], Stored(session, candidates)
        for method, ranker in trainer.rankers(batches[:number], settings.window, windows):
            scores = dict(zip(ids, ranker.score_stored(session, stored).tolist(), strict=True))
            lowest = cutoff(np.array(list(scores.values())), settings.recall_or_default)
            rows.append(measure(method, name, scores, lowest, good, wanted[name] if wanted else None))
    if not rows:
        raise InputError("There is nothing to measure: it takes decisions in two batches, and a term in the second.")
    return rows


class _Trainer:
    """Trains each method's ranker. Windows with the same examples share a model, which may be a stored one."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._trained: dict[tuple[Describe, Example | None, int], TermRanker] = {}

    def rankers(
        self, earlier: list[list[Example]], own: int, others: Sequence[int]
    ) -> Iterator[tuple[str, TermRanker]]:
        """Yield each method's name and ranker. `own` is the workspace's window size, and `others` those to compare."""
        examples = [example for batch in earlier for example in batch]
        methods: dict[str, tuple[Window, Describe]] = {
            f"ours, k={size}": (window_of(examples, Kind.TERM, size), describe) for size in [own, *others]
        }
        methods[PUBLISHED] = window_of(examples, Kind.TERM, own), describe_as_published
        methods[ONCE] = window_of(earlier[0], Kind.TERM, 1), describe_as_published
        # With no examples the ranking is the statistical one, and decided candidates are excluded as ever.
        methods[STATIC] = window_of([], Kind.TERM, 1), describe
        before, self._trained = self._trained, {}
        for method, (window, describing) in methods.items():
            key = describing, next(iter(window.examples), None), len(window.examples)
            ranker = self._trained.get(key) or before.get(key)
            self._trained[key] = ranker or self._ranker(window, describing)
            yield method, self._trained[key]

    def _ranker(self, window: Window, describing: Describe) -> TermRanker:
        """Return the stored model that was trained on exactly these decisions, or else train one."""
        decisions = sorted(example.decision_id for example in window.examples)
        alike = Model.kind == Kind.TERM, Model.accepted + Model.rejected == len(decisions)
        for model in self._session.exec(select(Model).where(*alike)).all() if describing is describe else ():
            if model.decision_ids == decisions:
                return TermRanker.of(self._session, model)
        return TermRanker(*train_terms(self._session, window, describing), describing)
