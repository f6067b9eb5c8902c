"""Starting the service's parts, and printing their addresses."""

import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import NoReturn

from sqlalchemy.exc import OperationalError

from api.access.welcome import first_admin
from api.jobs import maintenance, records, studio_state
from api.jobs.client import Job, Jobs
from api.jobs.records import REBUILD
from api.messages import say
from api.service.local_studio import LocalStudio
from api.service.web import listen, serving_in_background, url_of
from api.service.worker_process import supervised_worker
from api.web.app import create_app
from curation import Kind, TermtideError, Workspace
from models.locks import BusyError


def run_service(
    workspace: Workspace,
    host: str,
    port: int,
    studio_port: int,
    sample: Sequence[Sequence[Path]] = (),
    advice: str = "",
) -> NoReturn:
    """Run the service until it is interrupted. The `sample` batches are ingested before the first sync."""
    with ExitStack() as stack:
        try:
            # The service outlives a restart of the database server, and so this lock.
            stack.enter_context(workspace.database.lock("serve", wait=False, guards_writes=False))
        except BusyError:
            raise TermtideError(f"{workspace.folder} is already being served. Stop that process first.") from None
        listener, jobs = stack.enter_context(listen(host, port)), Jobs(workspace)
        own = workspace.settings.label_studio_url
        local = None if own else stack.enter_context(closing(LocalStudio(workspace, studio_port)))
        stack.enter_context(supervised_worker(workspace))
        web = stack.enter_context(serving_in_background(create_app(workspace, jobs), listener))
        url = workspace.settings.public_url or url_of(listener)
        say(f"Termtide is at {url}")
        if greeting := first_admin(workspace, url):
            say(greeting)
        if maintenance.is_rebuild_due(workspace):
            say("Analysing the reports again, with the models in the settings. `termtide jobs list` shows progress.")
            jobs.study(REBUILD)
        loading = [jobs.ingest([(file.name, file.read_bytes()) for file in batch]) for batch in sample]
        first_sync, announced = None, False
        while web.is_alive():
            # A database server that restarts is no reason to end.
            with suppress(OperationalError):
                if (not local or local.ensure_running()) and not announced and _have_ended(jobs, loading):
                    first_sync = first_sync or jobs.sync()
                    if announced := _have_ended(jobs, [first_sync]) and not jobs.label_studio_trouble():
                        _announce(workspace, url, local, advice)
            time.sleep(1 if announced else 0.25)
        raise TermtideError("The web server has stopped.")


def _have_ended(jobs: Jobs, asked: list[Job]) -> bool:
    return not any(job and job.status in records.UNFINISHED for job in (jobs.get(job.id) for job in asked))


def _announce(workspace: Workspace, url: str, local: LocalStudio | None, advice: str) -> None:
    settings, state = workspace.settings, studio_state.read(workspace.database)
    for kind in Kind:
        if model := workspace.models.serving(kind):
            say(model.description)
    address = settings.label_studio_public_url or (local.server.url if local else settings.label_studio_url)
    say(f"\nReview in Label Studio, at {address}")
    if local:
        credentials = local.server.credentials
        say(f"  Email:    {credentials.email}")
        # Anything but a terminal may be a log.
        say(f"  Password: {credentials.password if sys.stderr.isatty() else f'see {local.server.credentials_file}'}")
    for queue, project in state.urls.items():
        say(f"  {queue.capitalize() + 's:':<12} {project} ({state.waiting[queue]} waiting)")
    say("In a project, Label All Tasks serves the best candidates first.")
    say(f"Read, search and upload on Termtide's own pages, at {url}")
    if not any(state.waiting.values()):
        advice = f"Nothing waits for review. Upload reports at {url}, or use `termtide ingest` in another terminal.\n"
    say(f"\n{advice}Syncing and retraining. Ctrl+C stops.")
