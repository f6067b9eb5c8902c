"""`jobs`."""

from typing import Annotated

import typer

from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_workspace
from api.messages import say

app = typer.Typer(help="The service's ingests, retrainings and syncs.", no_args_is_help=True)
JobArgument = Annotated[str, typer.Argument(help="Its id, as shown by `jobs list`.")]


@app.command("list")
def list_jobs(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List jobs, newest first, with the cause of each that failed."""
    from api.jobs.client import Job, Jobs

    brief = ["id", "kind", "status", "created_at", "batch", "step", "error"]
    write_list(Jobs(open_workspace(ctx)).list, limit, form, Job, brief)


@app.command()
def retry(ctx: typer.Context, job: JobArgument) -> None:
    """Queue a failed job again. It goes on from where it stopped."""
    from api.jobs.client import Jobs

    say(f"The {Jobs(open_workspace(ctx)).retry(job).kind} job {job} waits for `serve` or a `worker` to take it.")


@app.command()
def discard(ctx: typer.Context, job: JobArgument) -> None:
    """Delete a failed job, with its cause and any uploaded files that it holds."""
    from api.jobs.client import Jobs

    Jobs(open_workspace(ctx)).discard(job)
    say(f"Discarded the job {job}.")
