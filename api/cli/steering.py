"""The `topics` commands that make and reshape topics, and file reports by hand."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.options import (
    BatchOption,
    EncodingOption,
    Format,
    FormatOption,
    LimitOption,
    ReviewerOption,
)
from api.cli.output import write_list
from api.cli.session import VIA, open_workspace, showing_progress
from api.messages import say, show
from curation import InputError
from curation.messages import counted
from models.steering import Action

if TYPE_CHECKING:
    from curation.services.steering import Steering
    from curation.topics.steering.results import Change

topics = typer.Typer()
TopicArgument = Annotated[str, typer.Argument(help="Its id, or its name if it is accepted.")]
SeedOption = Annotated[list[str] | None, typer.Option("--seed", help="A word or phrase. May be given several times.")]
ExcludeOption = Annotated[
    list[str] | None,
    typer.Option("--exclude", help="A word or phrase that keeps a report out. May be given several times."),
]


@topics.command()
def create(
    ctx: typer.Context,
    name: str,
    seeds: SeedOption = None,
    examples: Annotated[
        list[str] | None, typer.Option("--example", help="A report's id. May be given several times.")
    ] = None,
    excluding: ExcludeOption = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Make a topic from a name, seeds or example reports, file all reports, and show what each seed captured."""
    steering = _steering(ctx, reviewer, create=not examples)
    _follow_new(steering, steering.create(name, seeds or [], examples or [], excluding or []))


@topics.command("import")
def import_topics(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A table with `topic`, and `seeds` or `report` if any.")] = None,
    column: Annotated[str | None, typer.Option(help="The column with the names. Without a file: the reports'.")] = None,
    report_column: Annotated[str | None, typer.Option(help="The file's column with the reports' ids.")] = None,
    encoding: EncodingOption = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Make topics from a list of categories or from labelled reports, and file all reports."""
    steering = _steering(ctx, reviewer, create=bool(file))
    if file:
        change = steering.import_table(file, column, report_column, encoding)
    elif column:
        change = steering.import_column(column)
    else:
        raise InputError("Give a file, or the --column that has the reports' labels.")
    if change:
        _follow_new(steering, change)
    else:
        say("Nothing in it was new.")


@topics.command("file")
def file_reports(
    ctx: typer.Context,
    topic: TopicArgument,
    reports: Annotated[list[str], typer.Argument(help="Their ids.")],
    out: Annotated[bool, typer.Option("--out", help="Take them out of the topic instead.")] = False,
    reviewer: ReviewerOption = None,
) -> None:
    """File reports under a topic, where they stay."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.file(reports, under=[topic] * (not out), out_of=[topic] * out))


@topics.command()
def merge(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="TOPICS...", help="The first that is accepted keeps its id.")],
    name: Annotated[str | None, typer.Option(help="A new name for the whole.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Make one accepted topic of several topics or candidates."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.merge(ids, name))


@topics.command()
def split(
    ctx: typer.Context,
    topic: TopicArgument,
    parts: Annotated[int, typer.Option(min=2, max=50, help="How many parts of similar reports to make.")] = 2,
    by: Annotated[
        list[str] | None, typer.Option(help="A phrase to make a part around. Give it once for each part.")
    ] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Retire a topic, and make accepted topics of its parts."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.split(topic, parts, by or []))


@topics.command()
def rename(ctx: typer.Context, topic: TopicArgument, name: str, reviewer: ReviewerOption = None) -> None:
    """Give a topic another name. Its id stays."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.edit(topic, name))


@topics.command()
def retire(ctx: typer.Context, topic: TopicArgument, reviewer: ReviewerOption = None) -> None:
    """Let a topic keep its reports, and take no more."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.retire(topic))


@topics.command()
def facet(
    ctx: typer.Context,
    name: Annotated[str, typer.Argument(help="Such as Equipment or Cause.")],
    members: Annotated[list[str] | None, typer.Argument(metavar="[TOPICS]...", help="Their ids or names.")] = None,
    out: Annotated[bool, typer.Option("--out", help="Take them out of the facet instead.")] = False,
    exclusive: Annotated[
        bool | None, typer.Option("--one-of/--any-of", help="Whether a report has at most one of its topics.")
    ] = None,
    rename: Annotated[str | None, typer.Option(metavar="NAME", help="Give the facet another name.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Put topics in a facet, to count them against another facet's or to make them compete."""
    steering = _steering(ctx, reviewer)
    add, remove = ([], members or []) if out else (members or [], [])
    _follow(steering, steering.edit_facet(name, add, remove, exclusive=exclusive, rename=rename))


@topics.command("facets")
def list_facets(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the facets and their topics."""
    brief = ["name", "exclusive", "topic_names"]
    write_list(open_workspace(ctx).steering.facets(), limit, form, [*brief, "topic_ids"], brief)


@topics.command()
def undo(
    ctx: typer.Context,
    change: Annotated[int | None, typer.Argument(help="Its number. Default: your latest.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Take a change back, and file all reports without it."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.undo(change))


@topics.command()
def refile(ctx: typer.Context) -> None:
    """File every report again, under every topic. A changed topic needs no asking."""
    say(f"Filed {counted(_refile(open_workspace(ctx).steering, changed=False), 'report')} again.")


@topics.command("seeds")
def list_seeds(
    ctx: typer.Context,
    topic: TopicArgument,
    seeds: Annotated[
        list[str] | None, typer.Option("--set", help="Replace the seeds. Give it once for each seed.")
    ] = None,
    more: Annotated[list[str] | None, typer.Option("--add", help="Add a seed. May be given several times.")] = None,
    excluding: Annotated[
        list[str] | None, typer.Option("--exclude", help="Replace the words that keep a report out. '' for none.")
    ] = None,
    reviewer: ReviewerOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List what each of a topic's seeds captured, or change the seeds and the words that exclude."""
    steering = _steering(ctx, reviewer)
    if more:
        seeds = [*(seeds or [one.seed for one in steering.seeds(topic)]), *more]
    if seeds or excluding:
        change = steering.edit(topic, seeds=seeds or None, excluding=excluding or None)
        say(change.summary)
        _refile(steering, changed=True)
    columns, brief = ["seed", "waiting", "reports", "report_ids", "elsewhere"], ["seed", "description", "elsewhere"]
    write_list(steering.seeds(topic), limit, form, columns, brief)


@topics.command("uncertain")
def list_uncertain(
    ctx: typer.Context,
    batch: BatchOption = None,
    form: FormatOption = Format.TABLE,
    limit: Annotated[int | None, typer.Option(min=0, help="How many reports to draw. Default: 30.")] = None,
) -> None:
    """Draw reports to check, filed or not, at random but favouring the doubtful. Checks narrow the intervals."""
    drawn = open_workspace(ctx).steering.uncertain(batch, limit)
    write_list(drawn, len(drawn) or limit, form, ["id", "heading", "topic", "confidence", "guess", "chance"])


@topics.command()
def check(
    ctx: typer.Context,
    report: Annotated[str, typer.Argument(help="Its id.")],
    names: Annotated[list[str] | None, typer.Argument(metavar="[TOPICS]...", help="All that it is on, if any.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Say which topics a report is on. It is filed under those, and taken out of all others."""
    steering = _steering(ctx, reviewer)
    _follow(steering, steering.check(report, names or []))


@topics.command("audit")
def list_quality(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List each topic's estimated precision and recall, and how many more checks would halve its interval."""
    columns = ["id", "name", "reports", "precision", "recall", "checks", "checks_to_halve"]
    write_list(open_workspace(ctx).steering.quality(), limit, form, columns)


def _steering(ctx: typer.Context, reviewer: str | None, *, create: bool = False) -> Steering:
    return open_workspace(ctx, create=create).steering.by(reviewer, VIA)


def _follow(steering: Steering, change: Change) -> None:
    """Tell of a change, and file reports again if it calls for that. The ids go to standard output, for a script."""
    say(
        f"{change.summary} To take it back: termtide topics undo {change.id}"
        if change.can_be_undone
        else change.summary
    )
    show("\n".join(change.topics))
    # Filings by hand come many at a time, so what they teach waits for the next retraining.
    if change.action is not Action.FILE:
        _refile(steering, changed=True)


def _refile(steering: Steering, *, changed: bool) -> int:
    with showing_progress() as progress:
        return steering.refile(progress, changed=changed)


def _follow_new(steering: Steering, change: Change) -> None:
    """Follow a change that made topics, and say what each seed captured."""
    _follow(steering, change)
    names = {topic.id: topic.name for topic in steering.accepted()}
    for topic in change.topics:
        if seeds := steering.seeds(topic):
            say(f"{names[topic]}: " + "; ".join(f"“{seed.seed}” {seed.description}" for seed in seeds))
