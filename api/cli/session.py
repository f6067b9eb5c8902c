"""What every command has: its workspace, and a way to show progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import typer

from api.messages import say
from curation import TermtideError
from curation.messages import Progress

if TYPE_CHECKING:
    from curation import Workspace

DEFAULT_FOLDER = "termtide-workspace"
VIA = "command line"


def workspace_folder(ctx: typer.Context, default: str = DEFAULT_FOLDER) -> Path:
    return Path(ctx.obj or default).expanduser()


def check_named_folder(ctx: typer.Context) -> None:
    """Raise if --workspace names no folder. For commands that need only settings, and would go on with the defaults."""
    if ctx.obj and not (folder := workspace_folder(ctx)).is_dir():
        raise TermtideError(f"There is no workspace in {folder.absolute()}. Check --workspace.")


def open_workspace(ctx: typer.Context, default: str = DEFAULT_FOLDER, *, create: bool = False) -> Workspace:
    """Open the workspace until the command ends. Only a command that adds something may `create` it."""
    from curation.workspace import NoWorkspaceError, Workspace

    folder = workspace_folder(ctx, default)
    try:
        workspace = Workspace.open(folder, create=False)
    except NoWorkspaceError:
        if not create:
            raise
        return ctx.with_resource(_new_workspace(folder))
    ctx.call_on_close(workspace.close)
    return workspace


@contextmanager
def _new_workspace(folder: Path) -> Iterator[Workspace]:
    """Create a workspace, and delete it again if the block fails before anything is stored in it."""
    from curation.pipeline.restore import has_work
    from curation.workspace import Workspace
    from models.sqlite import delete_unless_open

    new_folders = [one for one in (folder, *folder.parents) if not one.exists()]
    workspace, is_unwanted = Workspace.open(folder), False
    say(f"Created the workspace {workspace.folder}.")
    try:
        yield workspace
    except BaseException as error:
        if not (isinstance(error, typer.Exit) and error.exit_code == 0):
            with workspace.database.read() as session:
                is_unwanted = not has_work(session.connection())
        raise
    finally:
        workspace.close()
        if is_unwanted and delete_unless_open(workspace.database.file):
            say("Nothing was stored, so the new workspace is deleted again.")
            with suppress(OSError):
                for one in new_folders:
                    one.rmdir()


def open_for_trial(ctx: typer.Context) -> Workspace:
    """Open the workspace for a command that stores nothing. If there is none yet, open a temporary, empty one."""
    from curation.settings import read_settings
    from curation.workspace import NoWorkspaceError, Workspace
    from models.database import Database

    with suppress(NoWorkspaceError):
        return open_workspace(ctx)
    say(f"There is no workspace in {(folder := workspace_folder(ctx).absolute())} yet, so an empty one is assumed.")
    scratch = Path(ctx.with_resource(TemporaryDirectory(prefix="termtide-")))
    workspace = Workspace(scratch, read_settings(folder), Database(scratch / "trial.sqlite"))
    ctx.call_on_close(workspace.close)
    workspace.database.migrate()
    return workspace


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """Yield a progress callback that draws a bar on a terminal, and writes plain lines to a log."""
    if not sys.stderr.isatty():
        yield lambda step, done, total: say(f"{step}: {done:,} of {total:,}" if total else f"{step}...")
        return
    from rich import progress
    from rich.console import Console

    columns = progress.TextColumn("{task.description}", markup=False), progress.BarColumn()
    times = progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, *times, console=Console(stderr=True), transient=True) as bar:

        def show(step: str, done: int, total: int) -> None:
            if not bar.tasks or bar.tasks[0].description != step:
                for task in bar.task_ids:
                    bar.remove_task(task)
                bar.add_task(step, total=total or None)
            bar.update(bar.task_ids[0], completed=done)

        yield show
