"""Precision, recall and average precision of a ranking of one batch's candidates."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass

import pandas as pd


@dataclass(frozen=True, slots=True)
class Measured:
    """One method's measures on one batch, or its means if `batch` is None. `candidate_recall` needs a gold list."""

    method: str
    batch: str | None
    terms: int
    precision: float
    recall: float
    average_precision: float
    candidate_recall: float | None


def measure(
    method: str, batch: str, scores: Mapping[int, float], lowest: float, good: Collection[int], wanted: int | None
) -> Measured:
    """Measure a ranking, taking the candidates that score at least `lowest` as recommended.

    `good` are the candidates that are terms. `wanted` also counts the terms that never were candidates.
    """
    ranked = sorted(scores, key=lambda id_: (-scores[id_], id_))
    places = [place for place, id_ in enumerate(ranked, 1) if id_ in good]
    recommended = sum(score >= lowest for score in scores.values())
    hits, terms = sum(place <= recommended for place in places), max(wanted or 0, len(places))
    return Measured(
        method,
        batch,
        terms,
        precision=hits / max(recommended, 1),
        recall=hits / terms,
        average_precision=sum(found / place for found, place in enumerate(places, 1)) / terms,
        candidate_recall=None if wanted is None else len(places) / terms,
    )


def means(rows: list[Measured]) -> list[Measured]:
    """Return each method's mean measures over the batches, with its total of terms."""
    methods = pd.DataFrame(rows).astype({"candidate_recall": float}).groupby("method", sort=False)
    table = methods.mean(numeric_only=True).assign(terms=methods["terms"].sum()).reset_index()
    return [Measured(batch=None, **row) for row in json.loads(table.to_json(orient="records"))]
