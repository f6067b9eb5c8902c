"""`words`."""

from typing import Annotated

import typer

from api.cli.options import Format, FormatOption
from api.cli.output import write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say

app = typer.Typer(help="Words that the reports use in similar ways.", no_args_is_help=True)


@app.command("related")
def related(
    ctx: typer.Context,
    word: Annotated[str, typer.Argument(help="A word or a phrase.")],
    form: FormatOption = Format.TABLE,
    limit: Annotated[int, typer.Option(min=0, max=10**9, help="How many.")] = 10,
) -> None:
    """List a word's nearest words and phrases. It trains first if the vectors are missing or outdated."""
    words = open_workspace(ctx).words
    with showing_progress() as progress:
        words.refresh(progress)
    found = words.related(word, limit)
    write_list(found, limit, form, ["word", "similarity", "count"])
    if limit and not found:
        say(f"The reports use {word!r} too seldom to tell.")


@app.command("train")
def train(ctx: typer.Context) -> None:
    """Train the vectors again, on all reports."""
    with showing_progress() as progress:
        training = open_workspace(ctx).words.train(progress)
    say(training.description)
