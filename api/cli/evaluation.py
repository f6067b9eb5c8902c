"""`evaluate` and `reference`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import NO_LIMIT, Format, FormatOption, TextColumnOption
from api.cli.output import write_file, write_list
from api.cli.session import open_for_trial, open_workspace, showing_progress
from api.messages import say
from curation import InputError
from curation.messages import counted

reference = typer.Typer(help="The corpus of general language that terms are compared with.", no_args_is_help=True)


def evaluate(
    ctx: typer.Context,
    corpus: Annotated[
        list[Path] | None, typer.Argument(help="One file or folder a batch, or a table with a `batch` column.")
    ] = None,
    gold: Annotated[Path | None, typer.Option(help="The corpus's terms, one a line.")] = None,
    k: Annotated[
        list[int] | None, typer.Option("--k", min=1, help="A window to compare with the setting's. Default: 1 and 4.")
    ] = None,
    plot: Annotated[Path, typer.Option(help="Where to write the plot.", dir_okay=False)] = Path("evaluation.html"),
    text_column: TextColumnOption = "",
    form: FormatOption = Format.TABLE,
) -> None:
    """Compare term rankings batch by batch, on a corpus with a gold list or on this workspace's decisions."""
    from curation.evaluation.evaluating import evaluate
    from curation.evaluation.measures import Measured
    from curation.evaluation.measures import plot as plotted

    if not plot.parent.is_dir():
        raise InputError(f"{plot}: its folder does not exist.")
    workspace = open_for_trial(ctx) if corpus else open_workspace(ctx)
    with showing_progress() as progress:
        rows = evaluate(workspace, corpus or (), gold, k or (1, 4), text_column, progress)
    shown = [replace(row, batch=row.batch or "mean") for row in rows] if form is Format.TABLE else rows
    write_list(shown, NO_LIMIT, form, Measured)
    write_file(plot, plotted(rows))
    say(f"The plot is in {plot}.")


@reference.command("import")
def import_reference(
    ctx: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="Texts of any kind that `ingest` reads.")],
    text_column: TextColumnOption = "",
) -> None:
    """Use your own corpus in place of wordfreq's word lists, from the next batch on."""
    words = open_workspace(ctx, create=True).set_reference(paths, text_column)
    say(f"The reference corpus has {counted(words, 'word')}.")


@reference.command("reset")
def reset_reference(ctx: typer.Context) -> None:
    """Go back to wordfreq's word lists, from the next batch on."""
    open_workspace(ctx).set_reference([])
