"""Plotting an evaluation's measures by batch."""

from html import escape

from plotly import colors, graph_objects, subplots

from curation.evaluation.measures import Measured

_PANELS = ("precision", "recall", "average_precision", "candidate_recall")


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
