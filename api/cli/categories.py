"""`categories`."""

from functools import partial
from types import SimpleNamespace
from typing import Annotated

import typer

from api.cli.options import (
    NO_LIMIT,
    BatchOption,
    Format,
    FormatOption,
    LimitOption,
    ReportOption,
)
from api.cli.output import write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say
from models.vocabulary import Learner, Outcome

app = typer.Typer(help="Classifying reports into your own categories.", no_args_is_help=True)
_Column = Annotated[str, typer.Argument(help="The column of the reports that holds the labels.")]
_SCORES = ["category", "precision", "recall", "f", "right", "wrong", "missed", "predicted"]


@app.command("train")
def train(
    ctx: typer.Context,
    column: _Column,
    learner: Annotated[Learner, typer.Option(help="`filing` is the classifier that topics use.")] = Learner.SVM,
    terms: Annotated[
        int | None,
        typer.Option(min=1, max=10**6, help="How many terms each category keeps, by information gain. Default: all."),
    ] = None,
    separator: Annotated[str, typer.Option(help="What separates several labels in one cell, or '' for nothing.")] = ";",
    form: FormatOption = Format.TABLE,
) -> None:
    """Learn a column's categories, test on the latest reports, and classify those without labels from now on."""
    categories = open_workspace(ctx).categories
    with showing_progress() as progress:
        trained = categories.train(column, learner=learner, terms=terms, separator=separator, progress=progress)
    write_list(trained.scores, NO_LIMIT, form, _SCORES)
    say(trained.description)


@app.command("list")
def list_classifiers(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the columns that have a classifier."""
    own = ["column", "learner", "terms", "trained_at", "examples", "tested", "mean_f"]
    pooled = ["precision", "recall", "f", "predicted"]
    rows = [
        SimpleNamespace(**{n: getattr(one, n) for n in own}, **{n: getattr(one.overall, n) for n in pooled})
        for one in open_workspace(ctx).categories.classifiers()
    ]
    write_list(rows, limit, form, own + pooled)


@app.command("scores")
def scores(ctx: typer.Context, column: _Column, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List each category's precision, recall and F, on labelled reports that the classifier had not seen."""
    write_list(open_workspace(ctx).categories.classifier(column).scores, limit, form, _SCORES)


@app.command("reports")
def list_classified(
    ctx: typer.Context,
    column: _Column,
    category: Annotated[str | None, typer.Option(help="Only this category.")] = None,
    outcome: Annotated[Outcome | None, typer.Option(help="Only this. Reports without labels are `predicted`.")] = None,
    report: ReportOption = None,
    batch: BatchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the categories of each classified report, newest first."""
    categories, brief = open_workspace(ctx).categories, ["report_id", "category", "confidence", "outcome"]
    read = partial(categories.classified, column=column, category=category, outcome=outcome, report=report, batch=batch)
    write_list(read, limit, form, [*brief, "title"], brief)


@app.command("remove")
def remove(ctx: typer.Context, column: _Column) -> None:
    """Remove a classifier and its predictions. The reports keep their own labels."""
    open_workspace(ctx).categories.remove(column)
    say(f"Removed the classifier of the column {column!r}.")
