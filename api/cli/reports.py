"""`ingest` and `reports`."""

from dataclasses import replace
from pathlib import Path
from textwrap import shorten
from typing import TYPE_CHECKING, Annotated, Any

import typer

from api.cli.learning import say_ranking
from api.cli.output import BatchOption, Format, FormatOption, LimitOption, SearchOption, columns_of, write_list
from api.cli.session import open_workspace, say, showing_progress
from curation import Kind
from curation.reports.options import HELP, DateOrder, ReadingOptions
from curation.results import FiledReport

if TYPE_CHECKING:
    from curation.reports.intake import Preview

app = typer.Typer(help="Reports, and the topics that they are filed under.", no_args_is_help=True)


def _option(name: str, metavar: str | None = None) -> Any:
    return typer.Option(f"--{name.replace('_', '-')}", help=HELP[name], metavar=metavar)


def ingest(
    ctx: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(help="CSV, TSV, XLSX, JSON, JSONL, text, Markdown, HTML, DOCX, PDF or ZIP files, or folders."),
    ],
    batch: Annotated[str | None, _option("batch", "NAME")] = None,
    text_column: Annotated[list[str] | None, _option("text_column", "NAME")] = None,
    id_column: Annotated[str | None, _option("id_column", "NAME")] = None,
    date_column: Annotated[str | None, _option("date_column", "NAME")] = None,
    site_column: Annotated[str | None, _option("site_column", "NAME")] = None,
    title_column: Annotated[str | None, _option("title_column", "NAME")] = None,
    date_order: Annotated[DateOrder | None, _option("date_order")] = None,
    sheet: Annotated[str | None, _option("sheet", "NAME")] = None,
    encoding: Annotated[str | None, _option("encoding", "NAME")] = None,
    split: Annotated[str | None, _option("split", "month|quarter|year|N")] = None,
    revise: Annotated[bool, _option("revise")] = False,
    skip_other_languages: Annotated[bool, _option("skip_other_languages")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be read, and store nothing.")] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Add a batch of reports, score its terms and topics, and file it under the accepted topics.

    Columns are found where that is plain, and remembered for tables with the same header.
    """
    options = ReadingOptions(
        text_column=text_column or (),
        id_column=id_column,
        date_column=date_column,
        site_column=site_column,
        title_column=title_column,
        date_order=date_order,
        sheet=sheet,
        encoding=encoding,
        split=split,
        revise=revise,
        skip_other_languages=skip_other_languages,
    )
    workspace = open_workspace(ctx)
    reading = workspace.intake.read(paths, options)
    if dry_run:
        _show(workspace.intake.preview(reading, batch), form, limit)
        return
    for sentence in reading.summary:
        say(sentence)
    with showing_progress() as progress:
        ingested = workspace.intake.ingest(reading, batch, progress)
    for sentence in ingested.summary:
        say(sentence)
    if ingested.batch:
        say_ranking(workspace, *Kind)


def _show(preview: "Preview", form: Format, limit: int | None) -> None:
    reports = preview.reports
    if form is Format.TABLE:
        reports = [replace(report, text=shorten(report.text[:200], 60, placeholder="…")) for report in reports]
    brief = ["id", "status", "batch", "date", "site", "text"]
    write_list(lambda most: reports[:most], limit, form, columns_of(type(reports[0])), brief)
    for layout in preview.layouts:
        say(f"{layout.table}: {layout.description}")
    for remark in preview.remarks:
        say(remark.sentence)
    say(f"{preview.outcome} Nothing was stored.")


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
