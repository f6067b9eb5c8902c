"""Ranking each batch's decided candidates again, knowing only the decisions of the batches before it."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

import numpy as np
from sqlmodel import Session, col, select

from curation.errors import InputError
from curation.evaluation.measures import Measured, measure
from curation.learning.scoring import cutoff
from curation.learning.window import Example, Window, read_examples, window_of
from curation.progress import Progress
from curation.settings import Settings
from curation.terms import sightings
from curation.terms.features import Describe, describe, describe_as_published
from curation.terms.ranking import TermRanker
from curation.terms.training import train_terms
from models.bulk import select_in
from models.tables import Batch, Model, Sighting
from models.vocabulary import Kind

STATIC, ONCE, PUBLISHED = "static ranker", "SVM trained once", "published features"


def compare(
    session: Session, settings: Settings, windows: Sequence[int], wanted: Mapping[str, int] | None, progress: Progress
) -> list[Measured]:
    """`wanted` is each batch's number of new gold terms. The first batch, with nothing to learn from, is left out."""
    examples = read_examples(session, Kind.TERM)
    batches = [list(group) for _, group in groupby(examples, lambda example: example.batch_id)]
    names = dict(session.exec(select(Batch.id, Batch.name)).all())
    trainer, rows = _Trainer(session), []
    for number, batch in enumerate(batches[1:], 1):
        progress("Comparing the methods", number - 1, len(batches) - 1)
        if not (good := {example.candidate_id for example in batch if example.accepted}):
            continue
        name, query = names[batch[0].batch_id], sightings.in_batch(batch[0].batch_id)
        candidates = select_in(session, query, col(Sighting.term_id), [example.candidate_id for example in batch])
        ids, stored = [row.term_id for row in candidates], sightings.Stored(session, candidates)
        for method, ranker in trainer.rankers(batches[:number], settings.window, windows):
            scores = dict(zip(ids, ranker.score_stored(session, stored).tolist(), strict=True))
            lowest = cutoff(np.array(list(scores.values())), settings.target_recall)
            rows.append(measure(method, name, scores, lowest, good, wanted[name] if wanted else None))
    if not rows:
        raise InputError("There is nothing to measure: it takes decisions in two batches, and a term in the second.")
    return rows


class _Trainer:
    """Windows that hold the same examples share a model, which may be one that the workspace has stored."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._trained: dict[tuple[Describe, Example | None, int], TermRanker] = {}

    def rankers(
        self, earlier: list[list[Example]], own: int, others: Sequence[int]
    ) -> Iterator[tuple[str, TermRanker]]:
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
        decisions = sorted(example.decision_id for example in window.examples)
        alike = Model.kind == Kind.TERM, Model.accepted + Model.rejected == len(decisions)
        for model in self._session.exec(select(Model).where(*alike)).all() if describing is describe else ():
            if model.decision_ids == decisions:
                return TermRanker.of(self._session, model)
        return TermRanker(*train_terms(self._session, window, describing), describing)
