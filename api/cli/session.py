"""What every command has: its workspace, and a way to show progress."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from api.messages import say
from curation.progress import Progress

if TYPE_CHECKING:
    from curation import Workspace

DEFAULT_FOLDER = "termtide-workspace"
VIA = "command line"


def workspace_folder(ctx: typer.Context, default: str = DEFAULT_FOLDER) -> Path:
    return Path(ctx.obj or default).expanduser()


def open_workspace(ctx: typer.Context, default: str = DEFAULT_FOLDER, *, create: bool = False) -> Workspace:
    from curation import Workspace

    workspace = Workspace.open(workspace_folder(ctx, default))
    ctx.call_on_close(workspace.close)
    return workspace


@contextmanager
def showing_progress() -> Iterator[Progress]:
    """A bar on a terminal, and plain lines in a log."""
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
