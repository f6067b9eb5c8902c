"""`ingest` and `reports`."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from api.cli.learning import say_ranking
from api.cli.options import (
    AssetOption,
    BatchOption,
    Format,
    FormatOption,
    LimitOption,
    SearchOption,
    SinceOption,
    SiteOption,
    TopicOption,
    UntilOption,
)
from api.cli.output import write_list
from api.cli.rules import CONDITION, PATTERN
from api.cli.session import open_for_trial, open_workspace, showing_progress
from api.messages import say, show
from api.reading_options import spread_options
from curation import InputError, Kind
from curation.messages import counted
from curation.reports.headings import heading
from curation.reports.options import AS_FOUND, HELP, ReadingOptions
from curation.results import FiledReport
from curation.text.languages import ENGLISH, language_name
from models.vocabulary import Shown

if TYPE_CHECKING:
    from curation.services.intake import Preview

app = typer.Typer(help="Reports, and the topics that they are filed under.", no_args_is_help=True)
_BRIEF = ["id", "batch", "date", "site", "heading", "topic", "confidence", "guess", "other_topics"]
_METAVARS = {
    "split": "month|quarter|year|N",
    "bring_back": "ID",
    "language": "CODE",
    "header_row": "N",
    **dict.fromkeys(["date_order", "quoting", "read_as", "revise", "skip_other_languages"]),
}


def _option(name: str) -> Any:
    return typer.Option(f"--{name.replace('_', '-')}", help=HELP[name], metavar=_METAVARS.get(name, "NAME"))


@spread_options(_option)
def ingest(
    ctx: typer.Context,
    paths: Annotated[
        list[Path],
        typer.Argument(help="Tables, workbooks, JSON, text, Markdown, HTML, DOCX, PDF, EML or ZIP files, or folders."),
    ],
    batch: Annotated[str | None, _option("batch")] = None,
    options: ReadingOptions = AS_FOUND,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="List what would be read, and store nothing.")] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Add a batch of reports, score its terms and topics, and file it under the accepted topics.

    Columns are found where that is clear, and remembered for tables with the same header.
    """
    workspace = open_for_trial(ctx) if dry_run else open_workspace(ctx, create=True)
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


def _show(preview: Preview, form: Format, limit: int | None) -> None:
    reports = preview.reports
    if form is Format.TABLE:
        reports = [replace(report, text=heading(None, report.text)) for report in reports]
    brief = ["id", "status", "batch", "date", "site", "text"]
    write_list(reports, limit, form, type(reports[0]), brief)
    for layout in preview.layouts:
        say(f"{layout.table}: {layout.description}")
        for column in layout.columns if form is Format.TABLE else ():
            say(f"  {column.name}: {column.role or 'other'}" + f", such as {column.example!r}" * bool(column.example))
    for remark in preview.remarks:
        say(remark.sentence)
    say(f"{preview.outcome} Nothing was stored.")


@app.command("list")
def list_reports(
    ctx: typer.Context,
    batch: BatchOption = None,
    search: SearchOption = None,
    topic: TopicOption = None,
    site: SiteOption = None,
    asset: AssetOption = None,
    language: Annotated[str | None, typer.Option(metavar="CODE", help="Only those in this language.")] = None,
    since: SinceOption = None,
    until: UntilOption = None,
    where: Annotated[list[str] | None, typer.Option(metavar="COLUMN=VALUE", help=f"{CONDITION} Repeatable.")] = None,
    wording: Annotated[str | None, typer.Option(metavar="PATTERN", help=f"Only with this wording. {PATTERN}")] = None,
    shown: Annotated[Shown, typer.Option("--show", help="Those that count, the excluded, or all.")] = Shown.COUNTED,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A column to add to the table. Files have them all."),
    ] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List reports, each with its best accepted topic. A topic's come most typical first."""
    from curation.browsing.report_lists import as_table

    workspace = open_workspace(ctx)
    filters: dict[str, Any] = {"batch": batch, "search": search, "topic": topic, "site": site, "asset": asset}
    filters |= {"since": since, "until": until, "where": where or [], "wording": wording, "language": language}
    added = workspace.browse.columns(column) if column else []
    added += ["language"] * (len(workspace.browse.languages()) > 1)
    brief = [*dict.fromkeys(_BRIEF + ["excluded"] * (shown is not Shown.COUNTED) + added)]
    columns = FiledReport if form is Format.JSONL else partial(as_table, wanted=brief if form is Format.TABLE else [])
    write_list(partial(workspace.reports, **filters, show=shown), limit, form, columns)
    if shown is Shown.COUNTED and (more := workspace.browse.reports(**filters, show=Shown.EXCLUDED, limit=1).total):
        say(f"Left out {counted(more, 'excluded report')}, which `--show excluded` lists.")


@app.command("language")
def set_language(
    ctx: typer.Context,
    language: Annotated[str, typer.Argument(metavar="CODE", help="Such as fr, or a name.")],
    reports: Annotated[list[str] | None, typer.Argument(metavar="[ID]...")] = None,
    batch: Annotated[str | None, typer.Option(metavar="NAME", help="All of this batch's reports.")] = None,
) -> None:
    """Correct the language of some reports, and analyse them again. Decisions stay."""
    with showing_progress() as progress:
        notes = open_workspace(ctx).keeping.set_language(language, reports or [], batch, progress)
    say("\n".join(notes))


@app.command("show")
def show_report(ctx: typer.Context, report: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Show a report's topics, its whole text and its earlier versions."""
    if (found := open_workspace(ctx).browse.report(report)) is None:
        raise InputError(f"No report has the id {report!r}.")
    language = None if found.language == ENGLISH else language_name(found.language)
    show(", ".join(filter(None, [found.id, found.date, found.site, found.asset, language, f"batch {found.batch}"])))
    if found.excluded:
        show(f"Excluded from all counts {found.excluded}")
    for filing in found.topics:
        show(f"In {filing.name} ({filing.topic_id}): {filing.status}, confidence {filing.confidence:.2f}")
    show("\n".join(["", *found.content.splitlines()]))
    for version in found.earlier_versions:
        about = ", ".join(filter(None, ["Earlier version", version.date, version.site, f"batch {version.batch}"]))
        show("\n".join(["", about, "", *version.content.splitlines()]))
