"""The commands that need Label Studio: `serve`, `demo` and `sync`."""

from __future__ import annotations

import shlex
import signal
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.session import open_workspace, say, showing_progress
from curation.errors import TermtideError
from models.vocabulary import Kind

if TYPE_CHECKING:
    from curation import Workspace
    from labeling.connection import Studio
    from labeling.server import LocalServer

SAMPLE = Path(__file__).parents[1] / "sample"
DEFAULT_PORT = 8080
Port = Annotated[int, typer.Option(min=0, max=65535, help="Where the local Label Studio listens; 0 for any free port.")]

NEXT_STEPS = """\
What to do next:
  1. Open the terms and choose Label All Tasks. Ctrl+Enter submits the suggestion.
     To overrule it, first press 1 (accept) or 2 (reject).
  2. Watch this terminal. The ranking learns from your decisions, and the queue is reordered.
  3. Open the topics. Accept, reject or merge a few, and give them names.
  4. In another terminal, see the results (in a checkout, `./run` stands for `termtide`):
       termtide --workspace {folder} terms list --status accepted
       termtide --workspace {folder} reports list
  5. Start on your own reports: `termtide ingest FILE`, then `termtide serve`.
"""


def serve(ctx: typer.Context, port: Port = DEFAULT_PORT) -> None:
    """Offer candidates in Label Studio, and keep syncing and retraining until stopped."""
    workspace = open_workspace(ctx)
    with _until_stopped(workspace), _label_studio(workspace, port) as (studio, server):
        _serve(workspace, studio, server)


def demo(ctx: typer.Context, port: Port = DEFAULT_PORT) -> None:
    """Try Termtide on a small synthetic sample, in a workspace of its own."""
    workspace = open_workspace(ctx, default="termtide-demo")
    with _until_stopped(workspace), _label_studio(workspace, port) as (studio, server):
        say(f"Loading the sample into {workspace.folder}. It is synthetic: none of its events happened.")
        for file in sorted(SAMPLE.glob("batch-*.jsonl")):
            with showing_progress() as progress:
                workspace.ingest([file], progress=progress)
        _serve(workspace, studio, server, NEXT_STEPS.format(folder=shlex.quote(str(workspace.folder))))


def sync(ctx: typer.Context) -> None:
    """Fetch decisions from Label Studio and top up its queues, once."""
    from api.loop import sync_and_tell

    workspace = open_workspace(ctx)
    with _label_studio(workspace, port=0, share=True) as (studio, _):
        projects = sync_and_tell(workspace, studio, say)
    say(f"In step with Label Studio. Waiting: {', '.join(f'{p.screen}s {p.pushed.waiting}' for p in projects)}.")


def _serve(workspace: Workspace, studio: Studio, server: LocalServer | None, advice: str = "") -> None:
    from api.loop import keep_curating, sync_and_tell

    projects = sync_and_tell(workspace, studio, say)
    for kind in Kind:
        if model := workspace.model(kind):
            say(model.description)
    say(f"\nLog in at {studio.url}")
    if server:
        say(f"  Email:    {server.credentials.email}")
        # Anything but a terminal may be a log.
        say(f"  Password: {server.credentials.password if sys.stderr.isatty() else f'see {server.credentials_file}'}")
    for project in projects:
        say(f"  {project.screen.capitalize() + 's:':<12} {project.url} ({project.pushed.waiting} waiting)")
    say("In a project, Label All Tasks serves the best candidates first.")
    if not any(project.pushed.waiting for project in projects):
        advice = "Nothing waits for review. Add reports with `termtide ingest`, in another terminal.\n"
    say(f"\n{advice}Syncing and retraining. Ctrl+C stops.")
    keep_curating(workspace, studio, server, say)


@contextmanager
def _label_studio(workspace: Workspace, port: int, share: bool = False) -> Iterator[tuple[Studio, LocalServer | None]]:
    """The configured one, or else the local one. With `share`, another process may be the one running that."""
    from labeling.connection import Studio
    from labeling.server import AlreadyRunningError, LocalServer

    url, secret, server = workspace.settings.label_studio_url, workspace.settings.label_studio_token, None
    with ExitStack() as stack:
        if url:
            token = secret.get_secret_value() if secret else ""
        else:
            server = LocalServer(workspace.folder / "label-studio", port, say)
            try:
                stack.enter_context(server)
            except AlreadyRunningError:
                if not share:
                    raise
            url, token = server.url, server.credentials.token
        studio = stack.enter_context(Studio(url, token))
        studio.check()
        yield studio, server


@contextmanager
def _until_stopped(workspace: Workspace) -> Iterator[None]:
    from models.locks import BusyError

    lock = ExitStack()
    try:
        lock.enter_context(workspace.database.lock("serve", wait=False))
    except BusyError:
        raise TermtideError(f"{workspace.folder} is already being served. Stop that process first.") from None
    stops = [signal.SIGINT, signal.SIGTERM]
    # Under nohup, a hang-up is meant to be ignored.
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) is not signal.SIG_IGN:
        stops.append(signal.SIGHUP)
    before = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    try:
        yield
    except KeyboardInterrupt:
        say("Stopped.")
    finally:
        lock.close()
        for stop, handler in before.items():
            signal.signal(stop, handler)
