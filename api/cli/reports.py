"""`ingest` and `reports`."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.learning import say_ranking
from api.cli.output import BatchOption, Format, FormatOption, LimitOption, SearchOption, columns_of, write_list
from api.cli.session import open_workspace, say, showing_progress
from curation import Kind
from curation.results import FiledReport

app = typer.Typer(help="Reports, and the topics that they are filed under.", no_args_is_help=True)


def ingest(
    ctx: typer.Context,
    paths: Annotated[list[Path], typer.Argument(help="JSONL, CSV, TSV, XLSX or text files, or folders of them.")],
    batch: Annotated[str | None, typer.Option(help="The batch's name. Default: that of the first path.")] = None,
    text_column: Annotated[str, typer.Option(help="The column that holds each report's text.")] = "text",
) -> None:
    """Add a batch of reports, score its terms and topics, and file it under the accepted topics."""
    workspace = open_workspace(ctx)
    with showing_progress() as progress:
        ingested = workspace.ingest(paths, batch, text_column, progress)
    for sentence in ingested.summary:
        say(sentence)
    if ingested.batch:
        say_ranking(workspace, *Kind)


@app.command("list")
def list_reports(
    ctx: typer.Context,
    batch: BatchOption = None,
    search: SearchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List reports, each with its best accepted topic."""
    workspace, brief = open_workspace(ctx), ["id", "batch", "title", "topic", "confidence"]
    write_list(
        lambda most: workspace.reports(batch=batch, search=search, limit=most),
        limit,
        form,
        columns_of(FiledReport),
        brief,
    )
