"""Precision, recall and average precision of a ranking of one batch's candidates, and their plot by batch."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from html import escape

import pandas as pd
from plotly import colors, graph_objects, subplots

_PANELS = ("precision", "recall", "average_precision", "candidate_recall")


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


def plot(rows: list[Measured]) -> str:
    """Return an HTML page that needs no network, with a panel for each measure and a line for each method."""
    by_batch = [row for row in rows if row.batch is not None]
    panels = [panel for panel in _PANELS if getattr(by_batch[0], panel) is not None]
    titles = [panel.replace("_", " ").capitalize() for panel in panels]
    figure = subplots.make_subplots(len(panels), shared_xaxes=True, subplot_titles=titles, vertical_spacing=0.06)
    palette = colors.qualitative.Safe
    for number, method in enumerate(dict.fromkeys(row.method for row in by_batch)):
        own = [row for row in by_batch if row.method == method]
        for place, panel in enumerate(panels, 1):
            line = graph_objects.Scatter(
                # Plotly reads markup in labels.
                x=[escape(str(row.batch), quote=False) for row in own],
                y=[getattr(row, panel) for row in own],
                name=method,
                legendgroup=method,
                showlegend=place == 1,
                line={"color": palette[number % len(palette)], "width": 1.5 if number else 3},
            )
            figure.add_trace(line, row=place, col=1)
    figure.update_xaxes(type="category").update_yaxes(range=[0, 1.02], hoverformat=".2f")
    figure.update_layout(
        template="plotly_white", height=260 * len(panels), hovermode="x", title="Term ranking by batch"
    )
    # The tool bar has a button that uploads the figure.
    return str(figure.to_html(include_plotlyjs=True, config={"displayModeBar": False}))
