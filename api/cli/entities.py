"""`entities`."""

from dataclasses import asdict
from functools import partial
from types import SimpleNamespace
from typing import Annotated

import typer

from api.cli.options import (
    BatchOption,
    Format,
    FormatOption,
    LimitOption,
    ReportOption,
    ReportsArgument,
    SearchOption,
    TopicOption,
)
from api.cli.output import write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say
from curation import Status
from curation.messages import counted

app = typer.Typer(help="Named entities: places, organisations, products, laws and the like.", no_args_is_help=True)
_Label = Annotated[str | None, typer.Option(help="Only entities of this kind, such as place or law.")]


@app.command("find")
def find_entities(
    ctx: typer.Context, reports: ReportsArgument = None, batch: BatchOption = None, topic: TopicOption = None
) -> None:
    """Search for entities in the reports that were not searched before."""
    with showing_progress() as progress:
        found = open_workspace(ctx).entities.find(reports=reports or [], batch=batch, topic=topic, progress=progress)
    say(f"Searched {counted(found, 'report')} for entities.")


@app.command("list")
def list_entities(
    ctx: typer.Context,
    report: ReportOption = None,
    batch: BatchOption = None,
    topic: TopicOption = None,
    label: _Label = None,
    search: SearchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the entities found so far, commonest first."""
    entities = open_workspace(ctx).entities
    read = partial(entities.named, report=report, batch=batch, topic=topic, label=label, search=search)
    write_list(read, limit, form, ["id", "name", "label", "reports"])
    _say_unsearched(entities.coverage(report=report, batch=batch, topic=topic).unsearched)


@app.command("reports")
def list_reports(
    ctx: typer.Context,
    entity: Annotated[str, typer.Argument(help="The entity's id.")],
    topic: TopicOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the reports that name an entity, newest first."""
    read = partial(open_workspace(ctx).entities.reports, entity, topic=topic)
    write_list(read, limit, form, ["id", "batch", "date", "site", "title"])


@app.command("groups")
def list_groups(
    ctx: typer.Context,
    status: Annotated[Status | None, typer.Option(help="accepted or pending. Default: accepted, if any is.")] = None,
    label: _Label = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List topics, grouped by the entities that are typical of them."""
    entities = open_workspace(ctx).entities
    rows = [
        SimpleNamespace(entity_id=group.entity.id, entity=group.entity.name, label=group.entity.label, **asdict(topic))
        for group in entities.groups(status=status, label=label).items
        for topic in group.topics
    ]
    columns = ["entity_id", "entity", "label", "topic_id", "name", "reports", "share"]
    write_list(rows, limit, form, columns, columns[1:])
    _say_unsearched(entities.coverage().unsearched)


def _say_unsearched(reports: int) -> None:
    if reports:
        say(f"This leaves out {counted(reports, 'report')} that `termtide entities find` has not searched.")
