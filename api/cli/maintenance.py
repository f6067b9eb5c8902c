"""`backup`, `restore`, `rebuild`, `compact`, `doctor` and `models save`."""

import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.session import check_named_folder, open_for_trial, open_workspace, showing_progress
from api.messages import say, show
from curation import InputError, TermtideError
from curation.messages import counted

if TYPE_CHECKING:
    from curation.doctor import Check


def backup(
    ctx: typer.Context,
    file: Annotated[Path | None, typer.Argument(help="A new file. Default: one in the workspace's backups.")] = None,
) -> None:
    """Copy the whole workspace to one file, and print its path. The service can go on running."""
    show(str(open_workspace(ctx).keeping.back_up(file)))


def restore(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="As `backup` wrote it, from either database.")],
    replace: Annotated[bool, typer.Option("--replace", help="Replace what is there, after backing it up.")] = False,
) -> None:
    """Fill the workspace from a backup. This also moves one between SQLite and PostgreSQL."""
    workspace = open_workspace(ctx, create=True)
    if before := workspace.keeping.restore(file, replace=replace):
        say(f"What was there is in {before}.")
    say(f"Restored {counted(workspace.browse.overview().reports, 'report')} into {workspace.folder}.")


def rebuild(
    ctx: typer.Context,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first. It asks only on a terminal.")] = False,
) -> None:
    """Analyse all reports again, as after a change of the encoder or the spaCy model. Decisions stay."""
    workspace = open_workspace(ctx)
    if not yes and sys.stdin.isatty():
        say("Lists are incomplete during a rebuild. It replaces the pending topics and the rankings' versions.")
        typer.confirm(f"Analyse {counted(workspace.browse.overview().reports, 'report')} again?", abort=True, err=True)
    try:
        with showing_progress() as progress:
            notes = workspace.keeping.rebuild(progress)
    except KeyboardInterrupt:
        say("Stopped. Lists may be incomplete until you run `termtide rebuild` again.")
        raise
    say("\n".join(notes))


def compact(ctx: typer.Context) -> None:
    """Rewrite the database without its free space, and finish a removal or an erasure that was cut short."""
    open_workspace(ctx).keeping.compact()


def doctor(ctx: typer.Context) -> None:
    """Check the database, the models, the workers and Label Studio, and say how to fix what is wrong."""
    is_well = True
    for check in _checks(ctx):
        show(f"{'MEND' if check.remedy else 'ok':<5} {check.subject}: {check.finding}")
        if check.remedy:
            show(f"      {check.remedy}")
            is_well = False
    raise typer.Exit(0 if is_well else 1)


def save_models(
    ctx: typer.Context,
    folder: Annotated[Path, typer.Argument(help="Where the copies go.")],
    small: Annotated[bool, typer.Option("--small", help="Omit the answer, summary and generation models.")] = False,
) -> None:
    """Copy every model that the settings name to a folder, for a machine that has no network."""
    check_named_folder(ctx)
    workspace = open_for_trial(ctx)
    with showing_progress() as progress:
        places = workspace.keeping.save_models(folder, progress, large=not small)
    say("Saved. To use the copies, here or wherever you take them:")
    for setting, place in places.items():
        show(shlex.join(["termtide", "settings", "set", setting, str(place)]))


def _checks(ctx: typer.Context) -> Iterator[Check]:
    from api.jobs.hung_workers import check_workers
    from curation.doctor import RESTORE, Check, check_database, check_models
    from curation.workspace import NoWorkspaceError
    from labeling.checks import check_studio

    try:
        workspace = open_workspace(ctx)
    except InputError as error:
        yield Check("Settings", str(error), "Correct it there, or with `termtide settings set`.")
        return
    except NoWorkspaceError as error:
        yield Check("Workspace", str(error), "If this is a new installation, nothing else needs doing.")
        yield from check_models(open_for_trial(ctx))
        return
    except TermtideError as error:
        remedy = "Check the folder's permissions, or that PostgreSQL runs and database_url is right. If it is damaged:"
        yield Check("Database", str(error), f"{remedy} {RESTORE}")
        return
    yield from (of_database := list(check_database(workspace)))
    yield from check_models(workspace)
    if not of_database[0].remedy:
        yield from check_workers(workspace)
        yield from check_studio(workspace)
