"""`batches`, `reports remove`, `erase` and `erasures`."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.options import NO_LIMIT, Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say
from curation import InputError, TermtideError
from curation.browsing.results import BatchSummary

if TYPE_CHECKING:
    from curation import Workspace

app = typer.Typer(help="The batches that reports came in.", no_args_is_help=True)
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask first. A script must give it.")]


@app.command("list")
def list_batches(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the batches, newest first, with the decisions on the terms that each offered."""
    browse = open_workspace(ctx).browse
    write_list(lambda limit: browse.batches(limit=NO_LIMIT if limit is None else limit), limit, form, BatchSummary)


@app.command("remove")
def remove_batch(
    ctx: typer.Context, name: Annotated[str, typer.Argument(help="As shown by `batches list`.")], yes: Yes = False
) -> None:
    """Remove a batch's reports and all that was derived from them, in Label Studio too. Decisions stay."""
    workspace = open_workspace(ctx)
    selected = workspace.keeping.select(name, [])
    _confirm(f"remove the batch {name!r}, with {selected.description}", yes)
    with showing_progress() as progress:
        removed = workspace.keeping.remove_batch(name, progress, confirmed=selected.digest)
    _report_and_sync(workspace, removed.summary)


def remove_reports(
    ctx: typer.Context,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="As shown by `reports list`.")],
    yes: Yes = False,
) -> None:
    """Remove reports and all that was derived from them, in Label Studio too. Decisions stay."""
    workspace = open_workspace(ctx)
    selected = workspace.keeping.select(None, ids)
    _confirm(f"remove {selected.description}", yes)
    with showing_progress() as progress:
        removed = workspace.keeping.remove_reports(ids, progress, confirmed=selected.digest)
    _report_and_sync(workspace, removed.summary)


def erase(
    ctx: typer.Context,
    wordings: Annotated[list[str], typer.Argument(metavar="WORDING...", help="Each form, in quotes of its own.")],
    by: Annotated[str | None, typer.Option(help="Who erases it. Default: your login name.")] = None,
    yes: Yes = False,
) -> None:
    """Black out wording, such as a person's name, in reports, decisions, topics, the termbase and Label Studio."""
    workspace = open_workspace(ctx)
    if not yes:
        _confirm(f"erase wording that is in {workspace.keeping.count_mentions(wordings).description}", yes)
    with showing_progress() as progress:
        erased = workspace.keeping.erase(wordings, by, progress)
    _report_and_sync(workspace, erased.summary)


def erasures(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List who erased something and when, newest first."""
    from curation.pipeline.erase import PastErasure

    write_list(open_workspace(ctx).keeping.erasures(), limit, form, PastErasure)


def _confirm(what: str, yes: bool) -> None:
    if not yes and not sys.stdin.isatty():
        raise InputError(f"This would {what}, for good. Give --yes to do so.")
    if not yes:
        typer.confirm(f"{what[0].upper()}{what[1:]}, for good?", abort=True, err=True)


def _report_and_sync(workspace: Workspace, summary: list[str]) -> None:
    """Print the summary, and sync if Label Studio's tasks may still quote what is gone."""
    from labeling.reaching import connected
    from labeling.retractions import outbox
    from labeling.syncing import sync

    say("\n".join(summary))
    if outbox(workspace):
        try:
            with connected(workspace, say) as (studio, _):
                sync(workspace, studio)
        except TermtideError as error:
            raise TermtideError(f"{error} Its tasks may quote the text until the next `termtide sync`.") from error
        say("Label Studio's tasks no longer quote the text.")
