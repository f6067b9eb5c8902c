"""What every command has: its workspace, and standard error for messages and progress."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from curation.progress import Progress

if TYPE_CHECKING:
    from curation import Workspace

DEFAULT_FOLDER = "termtide-workspace"
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def workspace_folder(ctx: typer.Context, default: str = DEFAULT_FOLDER) -> Path:
    return Path(ctx.obj or default).expanduser()


def open_workspace(ctx: typer.Context, default: str = DEFAULT_FOLDER) -> "Workspace":
    from curation import Workspace

    workspace = Workspace.open(workspace_folder(ctx, default))
    ctx.call_on_close(workspace.close)
    return workspace


def printable(text: str) -> str:
    """A report must not be able to send commands to the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    print(printable(text))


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
