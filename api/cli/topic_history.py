"""The `topics` commands that tell how topics came to be."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import typer

from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_workspace
from api.cli.steering import TopicArgument
from api.messages import show

if TYPE_CHECKING:
    from curation.topics.steering.results import Relative

topics = typer.Typer()


@topics.command()
def lineage(ctx: typer.Context, topic: TopicArgument) -> None:
    """Show where a topic came from, and what became of it."""
    found = open_workspace(ctx).steering.lineage(topic)
    related: dict[str, Sequence[Relative | None]] = {
        "Split from": [found.split_from],
        "Split into": found.split_into,
        "Merged into": [found.merged_into],
        "Took in": found.absorbed,
    }
    for relation, relatives in related.items():
        for relative in filter(None, relatives):
            show(f"{relation} {relative.name} ({relative.id}): {relative.status}")
    for name in found.former_names:
        show(f"Was called {name}")
    for change in found.changes:
        undone = " (undone)" if change.undone_by else ""
        show(f"Change {change.id}, {change.made_at.astimezone():%Y-%m-%d}, {change.reviewer}: {change.summary}{undone}")


@topics.command("changes")
def list_changes(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the changes to topics, newest first."""
    from curation.topics.steering.results import Change

    steering, brief = open_workspace(ctx).steering, ["id", "made_at", "reviewer", "summary", "reports", "undone_by"]
    write_list(steering.changes, limit, form, Change, brief)
