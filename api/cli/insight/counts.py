"""The commands that count reports."""

from typing import Annotated

import typer

from api.cli.insight.options import ByOption, TopicOption, WhichOption, write_rows
from api.cli.options import Format, FormatOption, LimitOption
from api.cli.session import open_workspace
from api.messages import say
from curation.messages import counted

app = typer.Typer()
PeriodOption = Annotated[str | None, typer.Option(help="month, quarter, year or batch. Default: what suits the dates.")]
SupportOption = Annotated[int | None, typer.Option(min=1, help="The fewest reports that can be a rise. Default: 5.")]


@app.command()
def breakdown(
    ctx: typer.Context,
    by: ByOption = None,
    topic: TopicOption = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Count each topic's reports over time or by any column, with their share of all reports there."""
    from curation.insight.results import Cell

    found = open_workspace(ctx).insight.breakdown(by, status=status, topic=topic)
    write_rows(found.cells, Cell, form, limit)
    _say_partly_filed(found.partly_filed)
    if found.ungrouped:
        say(f"Left out {counted(found.ungrouped, 'report')} with no {found.by}.")
    if found.groups_left_out:
        say(f"Left out {found.groups_left_out:,} more values of {found.by}.")


@app.command()
def rising(
    ctx: typer.Context,
    by: PeriodOption = None,
    support: SupportOption = None,
    newly_found: Annotated[
        bool, typer.Option("--newly-found", help="List the rises that rest on the reports a topic was made from.")
    ] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the accepted topics that rose above their own baseline, the latest period first."""
    from curation.insight.results import SUPPORT, Rising

    found = open_workspace(ctx).insight.rising(by, support=support or SUPPORT)
    write_rows(found.newly_found if newly_found else found.rising, Rising, form, limit, wide=["baseline"])
    _say_partly_filed(found.partly_filed)
    if found.latest:
        say(f"Rising in the latest {found.by}, {found.latest}: {counted(len(found.now), 'topic')}.")
    if found.newly_found and not newly_found:
        say(f"Left out {counted(len(found.newly_found), 'rise')} of topics in the time they were found: --newly-found")


@app.command()
def false_alarms(
    ctx: typer.Context,
    by: PeriodOption = None,
    support: SupportOption = None,
    shuffles: Annotated[int, typer.Option(min=1, help="How many times the dates are shuffled.")] = 100,
    form: FormatOption = Format.TABLE,
) -> None:
    """Give the share of periods with a rising topic, with the real dates and with shuffled ones."""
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
        say(f"Some reports were never checked against {counted(topics, 'topic')}. To do that: termtide topics refile")
