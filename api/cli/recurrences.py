"""`recurrences`, `similar` and `digest`."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from api.cli.options import (
    AssetOption,
    BatchOption,
    Format,
    FormatOption,
    LimitOption,
    NewestBatchOption,
    ReviewerOption,
    SinceOption,
    SiteOption,
    UntilOption,
)
from api.cli.output import refuse_terminal, write_bytes, write_file, write_list
from api.cli.session import VIA, open_workspace
from api.messages import say, show
from curation import InputError
from curation.messages import counted
from models.recurrence_choices import Mark, RecurrenceKind, Ruling, Standing

if TYPE_CHECKING:
    from curation.recurrences.results import Stretch

app = typer.Typer(help="Problems that come back, and accounts of one event.", no_args_is_help=True)

_Id = Annotated[str, typer.Argument(metavar="ID", help="As shown by `recurrences list`.")]
_Mark = Annotated[Mark | None, typer.Option(help="Only those with this mark.")]


@app.command("list")
def list_recurrences(
    ctx: typer.Context,
    kind: Annotated[RecurrenceKind | None, typer.Option(help="Only this kind.")] = None,
    status: Annotated[Standing | None, typer.Option(help="Default: the pending and the confirmed.")] = None,
    mark: _Mark = None,
    batch: Annotated[str | None, typer.Option(help="Only those that appeared or grew with this batch.")] = None,
    site: SiteOption = None,
    asset: AssetOption = None,
    report: Annotated[str | None, typer.Option(metavar="ID", help="Only those that this report is in.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the groups of reports: those on one asset first, and then the strongest."""
    from curation.recurrences.results import RecurrenceGroup

    groups = open_workspace(ctx).recurrences.groups
    read = partial(groups, kind=kind, status=status, mark=mark, batch=batch, site=site, asset=asset, report=report)
    brief = ["id", "kind", "status", "reports", "assets", "name", "first_date", "last_date", "marks"]
    write_list(read, limit, form, RecurrenceGroup, brief)


@app.command("show")
def show_recurrence(ctx: typer.Context, id_: _Id) -> None:
    """Show a group's shared terms, sites, time line, linking passages and marks."""
    if (group := open_workspace(ctx).recurrences.group(id_)) is None:
        raise InputError(f"No recurrence has the id {id_!r}.")
    show(f"{group.id}: {group.kind}, {group.status}, {counted(group.reports, 'report')}")
    sections = {
        "Shared terms": [", ".join(group.terms)],
        "Asset": [", ".join(group.assets)],
        "Sites": ["; ".join(group.sites)],
        "Time line": ["  ".join(filter(None, [one.date, one.id, one.site, one.title])) for one in group.timeline],
        "Joined since it was confirmed": group.unconfirmed,
        "Left out": group.left_out,
        "Links": [
            line
            for link in group.links
            for line in (
                f"{link.first} and {link.second}: {link.tie}, {link.similarity:.2f}",
                *(f"  {_starred(passage)}" for passage in (link.first_passage, link.second_passage)),
            )
        ],
        "Marks": [f"{flag.mark} in {flag.report_id}: {flag.sentence}" for flag in group.flags],
        "Decisions": [f"{one.decided_at:%Y-%m-%d} {one.reviewer}: {one.ruling}" for one in group.decisions],
    }
    for heading, lines in sections.items():
        if any(lines):
            show("\n  ".join([f"\n{heading}", *lines]))


@app.command()
def confirm(
    ctx: typer.Context,
    id_: _Id,
    kind: Annotated[RecurrenceKind | None, typer.Option("--as", help="Its kind, if that was misjudged.")] = None,
    without: Annotated[list[str] | None, typer.Option(metavar="ID", help="A report to leave out. Repeatable.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Confirm that a group's reports belong together. The accounts of one event then count once in trends."""
    _decide(ctx, id_, Ruling.CONFIRM, reviewer=reviewer, kind=kind, without=without or [])


@app.command()
def dismiss(ctx: typer.Context, id_: _Id, reviewer: ReviewerOption = None) -> None:
    """Dismiss a group. Its reports are not grouped that way again."""
    _decide(ctx, id_, Ruling.DISMISS, reviewer=reviewer)


@app.command()
def reopen(ctx: typer.Context, id_: _Id, reviewer: ReviewerOption = None) -> None:
    """Take back the decision on a group."""
    _decide(ctx, id_, Ruling.REOPEN, reviewer=reviewer)


@app.command("marks")
def list_marks(
    ctx: typer.Context,
    mark: _Mark = None,
    batch: BatchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the sentences of English reports that show signs of a recurring anomaly, in a group or not."""
    read = partial(open_workspace(ctx).recurrences.flags, mark=mark, batch=batch)
    write_list(read, limit, form, ["report_id", "mark", "sentence"])


def similar(
    ctx: typer.Context,
    text: Annotated[str | None, typer.Argument(help="A few words, or a whole account.")] = None,
    report: Annotated[str | None, typer.Option(metavar="ID", help="A stored report, in place of a text.")] = None,
    site: SiteOption = None,
    asset: AssetOption = None,
    since: SinceOption = None,
    until: UntilOption = None,
    form: FormatOption = Format.TABLE,
    limit: Annotated[int, typer.Option(min=1, max=1000, help="The most reports.")] = 10,
) -> None:
    """List the reports most like a text or a report, with the words and the sentence that matched."""
    recurrences = open_workspace(ctx).recurrences
    found = recurrences.similar(report=report, text=text, site=site, asset=asset, since=since, until=until, limit=limit)
    for typo, meant in found.corrected.items():
        say(f"Read {typo!r} as {meant!r}.")
    for phrase, others in found.widened.items():
        say(f"Widened {phrase!r} by: {', '.join(others)}.")
    columns = ["id", "score", "date", "site", "title", "words", "sentence"]
    unshown = "sentence" if any(one.title for one in found.reports) else "title"
    write_list(found.reports, limit, form, columns, [name for name in columns if name != unshown])


def digest(
    ctx: typer.Context,
    batch: NewestBatchOption = None,
    output: Annotated[Path | None, typer.Option(metavar="FILE", help="Default: standard output.")] = None,
) -> None:
    """Write a batch's new terms, new and rising topics, and recurrences as one self-contained HTML file."""
    from api.pages.digests import digest_file

    if output is None:
        refuse_terminal("digest.html")
    workspace = open_workspace(ctx)
    content = digest_file(workspace, workspace.recurrences.digest(batch))
    if output is None:
        write_bytes(content.encode())
    else:
        write_file(output, content)
        say(f"Wrote {output}.")


def _decide(ctx: typer.Context, id_: str, ruling: Ruling, **details: Any) -> None:
    group = open_workspace(ctx).recurrences.decide(id_, ruling, via=VIA, **details)
    say(f"{group.id} is {group.status}: {group.kind}, {counted(group.reports, 'report')}.")


def _starred(passage: list[Stretch]) -> str:
    return "".join(f"*{stretch.text}*" if stretch.shared else stretch.text for stretch in passage)
