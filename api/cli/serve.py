"""`serve`, `demo`, `worker` and `sync`."""

import shlex
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from api.cli.session import open_workspace, workspace_folder
from api.messages import say
from curation import InputError

SAMPLE = Path(__file__).parents[1] / "sample"
HOST, PORT, STUDIO_PORT = "127.0.0.1", 8000, 8080
Host = Annotated[str, typer.Option(help="The address that the service listens on. 0.0.0.0 is everywhere.")]
Port = Annotated[int, typer.Option(min=0, max=65535, help="The service's port; 0 for any free one.")]
StudioPort = Annotated[int, typer.Option(min=0, max=65535, help="The local Label Studio's port; 0 for any free one.")]

NEXT_STEPS = """\
What to do next:
  1. Open the Terms link above, log in and choose Label All Tasks. Ctrl+Enter submits the suggestion.
     To overrule it, first press 1 (accept) or 2 (reject). Quick terms has twenty on one screen.
  2. Watch this terminal. The ranking learns from your decisions, and the queue is reordered.
  3. Open the Topics link. Accept, reject or merge a few, and give them names.
  4. See the results on Termtide's own pages, with the sign-in link that the first start gave.
     Or in another terminal, where `./run` in a checkout stands for `termtide`:
       termtide --workspace {folder} terms list --status accepted
       termtide --workspace {folder} tokens create {admin}   # if you have lost the link
  5. Start on your own reports: `termtide ingest FILE`, then `termtide serve`.
"""


def serve(
    ctx: typer.Context, host: Host = HOST, port: Port = PORT, label_studio_port: StudioPort = STUDIO_PORT
) -> None:
    """Run the web pages, the API, the jobs and Label Studio, until stopped."""
    with _until_stopped():
        from api.service.running import run_service

        run_service(open_workspace(ctx, create=True), host, port, label_studio_port)


def demo(
    ctx: typer.Context,
    host: Host = HOST,
    port: Port = PORT,
    label_studio_port: StudioPort = STUDIO_PORT,
    languages: Annotated[
        bool, typer.Option("--languages", help="Load a sample in English, French and German instead.")
    ] = False,
) -> None:
    """Try Termtide on a small synthetic sample, in a workspace of its own."""
    with _until_stopped():
        from api.access.users import FIRST_ADMIN
        from api.service.running import run_service

        workspace = open_workspace(ctx, default="termtide-demo" + "-languages" * languages, create=True)
        say(f"Loading the sample into {workspace.folder}. It is synthetic: none of its events happened.")
        advice = NEXT_STEPS.format(folder=shlex.quote(str(workspace.folder)), admin=FIRST_ADMIN)
        english = sorted(SAMPLE.glob("batch-*.jsonl"))
        batches = [[english[0], *sorted(SAMPLE.glob("languages/*.jsonl"))]] if languages else [[one] for one in english]
        run_service(workspace, host, port, label_studio_port, batches, advice)


def worker(ctx: typer.Context) -> None:
    """Run some of the service's ingests and retrainings, until stopped. On PostgreSQL, from any machine."""
    with _until_stopped():
        from api.service.worker_process import work

        work(workspace_folder(ctx), serving=False)


def sync(
    ctx: typer.Context,
    take_over: Annotated[
        bool, typer.Option("--take-over", help="If a copy of this workspace has its projects, take them from it.")
    ] = False,
    new_projects: Annotated[
        bool, typer.Option("--new-projects", help="If a copy of this workspace has its projects, make new ones.")
    ] = False,
) -> None:
    """Fetch decisions from Label Studio and top up its queues, once."""
    from api.jobs.syncing import sync_and_report
    from labeling.ownership import IfTaken
    from labeling.reaching import connected

    if take_over and new_projects:
        raise InputError("Give either --take-over or --new-projects, not both.")
    if_taken = IfTaken.TAKE_OVER if take_over else IfTaken.NEW_PROJECTS if new_projects else IfTaken.REFUSE
    workspace = open_workspace(ctx)
    with connected(workspace, say) as (studio, _):
        projects = sync_and_report(workspace, studio, say, if_taken)
    say(f"In step with Label Studio. Waiting: {', '.join(f'{p.queue.name}s {p.pushed.waiting}' for p in projects)}.")


@contextmanager
def _until_stopped() -> Iterator[None]:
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
        for stop, handler in before.items():
            signal.signal(stop, handler)
