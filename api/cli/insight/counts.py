"""The commands that count reports."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.insight.options import ByOption, TopicOption, WhichOption, write_rows
from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import refuse_terminal, write_bytes, write_file
from api.cli.session import open_workspace
from api.messages import say
from curation.messages import counted

app = typer.Typer()
PeriodOption = Annotated[str | None, typer.Option(help="month, quarter, year or batch. Default: what suits the dates.")]
SupportOption = Annotated[int | None, typer.Option(min=1, help="The fewest reports that can be a change. Default: 5.")]
FacetOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="Only this facet's topics. With --by facet:OTHER, a cross-table.")
]


@app.command()
def breakdown(
    ctx: typer.Context,
    by: ByOption = None,
    topic: TopicOption = None,
    facet: FacetOption = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Count each topic's reports over time or by any column, and estimate the true counts with 95% intervals."""
    from curation.insight.results import Cell

    found = open_workspace(ctx).insight.breakdown(by, status=status, topic=topic, facet=facet)
    write_rows(found.cells, Cell, form, limit)
    _say_partly_filed(found.partly_filed)
    if found.waiting:
        say(f"Left out {counted(found.waiting, 'report')} whose batch is not finished.")
    if found.ungrouped:
        say(f"Left out {counted(found.ungrouped, 'report')} with no {found.by}.")
    if found.groups_left_out:
        say(f"Left out {found.groups_left_out:,} more values of {found.by}.")


@app.command()
def report(
    ctx: typer.Context,
    by: ByOption = None,
    topic: TopicOption = None,
    facet: FacetOption = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
) -> None:
    """Write a trend report to hand on, as one self-contained HTML file: charts, the table, and how it was counted."""
    from api.pages.trend_reports import trend_report_file

    if output is None:
        refuse_terminal("trends.html")
    workspace = open_workspace(ctx)
    found = workspace.insight.report(by, topic=topic, facet=facet)
    content = trend_report_file(workspace, found)
    _say_partly_filed(found.breakdown.partly_filed)
    if output is None:
        write_bytes(content.encode())
    else:
        write_file(output, content)
        say(f"Wrote {output}.")


@app.command()
def rising(
    ctx: typer.Context,
    by: PeriodOption = None,
    support: SupportOption = None,
    falling: Annotated[bool, typer.Option("--falling", help="List the falls instead.")] = False,
    newly_found: Annotated[
        bool, typer.Option("--newly-found", help="List the changes that rest on the reports a topic was made from.")
    ] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the accepted topics that rose above their own baseline, or fell below it, the latest period first."""
    from curation.insight.results import SUPPORT, Alarm

    found = open_workspace(ctx).insight.rising(by, support=support or SUPPORT)
    flagged, apart = (found.falling, found.found_earlier) if falling else (found.rising, found.newly_found)
    write_rows(apart if newly_found else flagged, Alarm, form, limit, wide=["reports", "baseline", "baseline_reports"])
    _say_partly_filed(found.partly_filed)
    if found.latest:
        rises, falls = counted(len(found.now), "topic"), len(found.falling_now)
        say(f"In the latest {found.by}, {found.latest}: {rises} rising, and {falls} falling.")
    if found.falling and not falling:
        say(f"Left out {counted(len(found.falling), 'fall')}: --falling")
    if apart and not newly_found:
        say(f"Left out {counted(len(apart), 'change')} that may be due to when a topic was found: --newly-found")


@app.command()
def false_alarms(
    ctx: typer.Context,
    by: PeriodOption = None,
    support: SupportOption = None,
    shuffles: Annotated[int, typer.Option(min=1, help="How many times the dates are shuffled.")] = 100,
    form: FormatOption = Format.TABLE,
) -> None:
    """Give the share of periods with a rising or falling topic, with the real dates and with shuffled ones."""
    from curation.insight.results import SUPPORT, FalseAlarms

    found = open_workspace(ctx).insight.false_alarms(by, support=support or SUPPORT, shuffles=shuffles)
    write_rows([found], FalseAlarms, form, 1)


@app.command()
def compare(
    ctx: typer.Context,
    column: Annotated[str, typer.Argument(help="The column that holds the categories.")],
    categories: Annotated[bool, typer.Option("--categories", help="List each category's main topics instead.")] = False,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List each topic's main category, among those that the reports came with."""
    from curation.insight.results import Overlap

    found = open_workspace(ctx).insight.comparison(column, status=status)
    rows = [overlap for category in found.categories for overlap in category.topics] if categories else found.topics
    write_rows(rows, Overlap, form, limit)
    if found.purity is not None:
        say(f"Purity is {found.purity:.2f}, and adjusted mutual information {found.agreement:.2f}.")
    if missed := [category.name for category in found.categories if not category.topics]:
        say(f"No topic has a report of: {'; '.join(missed)}.")


def _say_partly_filed(topics: int) -> None:
    if topics:
        say(f"{counted(topics, 'topic')} cannot be estimated until all reports are filed: termtide topics refile")
