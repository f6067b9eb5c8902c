"""`entities`."""

from dataclasses import asdict
from types import SimpleNamespace
from typing import Annotated

import typer

from api.cli.gists import ReportOption, ReportsArgument, TopicOption
from api.cli.output import BatchOption, Format, FormatOption, LimitOption, SearchOption, write_list
from api.cli.session import open_workspace, say, showing_progress
from curation import Status
from curation.plurals import counted

app = typer.Typer(help="Named entities: places, organisations, products, laws and the like.", no_args_is_help=True)
_Label = Annotated[str | None, typer.Option(help="Only entities of this kind, such as place or law.")]


@app.command("find")
def find_entities(
    ctx: typer.Context, reports: ReportsArgument = None, batch: BatchOption = None, topic: TopicOption = None
) -> None:
    """Search the reports that were not searched before."""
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
    """List those found so far, commonest first."""
    entities, columns = open_workspace(ctx).entities, ["id", "name", "label", "reports"]
    found = entities.named(report=report, batch=batch, topic=topic, label=label, search=search).items
    write_list(lambda most: found[:most], limit, form, columns, columns)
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
    entities, columns = open_workspace(ctx).entities, ["id", "batch", "date", "site", "title"]
    write_list(lambda most: entities.reports(entity, topic=topic, limit=most).items, limit, form, columns, columns)


@app.command("groups")
def list_groups(
    ctx: typer.Context,
    status: Annotated[Status | None, typer.Option(help="accepted or pending. Default: accepted, if any is.")] = None,
    label: _Label = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List topics under the entities that mark them."""
    entities = open_workspace(ctx).entities
    rows = [
        SimpleNamespace(entity_id=group.entity.id, entity=group.entity.name, label=group.entity.label, **asdict(topic))
        for group in entities.groups(status=status, label=label).items
        for topic in group.topics
    ]
    columns = ["entity_id", "entity", "label", "topic_id", "name", "reports", "share"]
    write_list(lambda most: rows[:most], limit, form, columns, columns[1:])
    _say_unsearched(entities.coverage().unsearched)


def _say_unsearched(reports: int) -> None:
    if reports:
        say(f"This leaves out {counted(reports, 'report')} that `termtide entities find` has not searched.")
