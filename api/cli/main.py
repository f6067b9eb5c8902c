"""The `termtide` command."""

import errno
import os
import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from api.cli import (
    abbreviations,
    access,
    batches,
    candidates,
    categories,
    entities,
    evaluation,
    insight,
    jobs,
    learning,
    maintenance,
    recurrences,
    reports,
    reviewers,
    rules,
    serve,
    settings,
    steering,
    summaries,
    termbase,
    topic_history,
    words,
)
from api.cli.session import DEFAULT_FOLDER
from api.messages import say
from api.tuning import tune_for_long_work
from curation import TermtideError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)
for command in (
    reports.ingest,
    learning.retrain,
    summaries.summarise,
    summaries.ask,
    recurrences.similar,
    recurrences.digest,
    evaluation.evaluate,
    serve.serve,
    serve.worker,
    serve.sync,
    serve.demo,
    maintenance.backup,
    maintenance.restore,
    batches.erase,
    batches.erasures,
    maintenance.rebuild,
    maintenance.compact,
    maintenance.doctor,
):
    app.command()(command)
app.add_typer(candidates.terms, name="terms")
app.add_typer(termbase.app, name="termbase")
app.add_typer(abbreviations.app, name="abbreviations")
candidates.topics.add_typer(steering.topics)
candidates.topics.add_typer(topic_history.topics)
app.add_typer(candidates.topics, name="topics")
app.add_typer(insight.app, name="insight")
reports.app.command("remove")(batches.remove_reports)
app.add_typer(recurrences.app, name="recurrences")
for command in (rules.exclude, rules.include, rules.ignore):
    reports.app.command()(command)
app.add_typer(reports.app, name="reports")
app.add_typer(rules.sites, name="sites")
app.add_typer(rules.app, name="rules")
candidates.topics.command("summarise")(summaries.summarise_topic)
app.add_typer(summaries.app, name="gists")
app.add_typer(entities.app, name="entities")
app.add_typer(categories.app, name="categories")
app.add_typer(words.app, name="words")
app.add_typer(batches.app, name="batches")
app.add_typer(learning.decisions, name="decisions")
app.add_typer(reviewers.reviewers, name="reviewers")
app.add_typer(reviewers.disputes, name="disputes")
learning.models.command("save")(maintenance.save_models)
app.add_typer(learning.models, name="models")
app.add_typer(jobs.app, name="jobs")
app.add_typer(access.users, name="users")
app.add_typer(access.tokens, name="tokens")
app.add_typer(evaluation.reference, name="reference")
app.add_typer(settings.app, name="settings")


@app.callback()
def termtide(
    ctx: typer.Context,
    workspace: Annotated[
        Path | None,
        typer.Option(
            envvar="TERMTIDE_WORKSPACE",
            metavar="DIR",
            help=f"The workspace's folder. Default: {DEFAULT_FOLDER}.",
        ),
    ] = None,
) -> None:
    """Find the terms and topics in a stream of reports, and learn from each expert decision."""
    ctx.obj = workspace


def main() -> None:
    tune_for_long_work()
    try:
        _check_encoding(sys.argv[1:])
        app(_workspace_first(sys.argv[1:]), prog_name="termtide")
    except TermtideError as error:
        say(f"Error: {error}")
        sys.exit(1)
    except Exception as error:
        from sqlalchemy.exc import OperationalError

        if isinstance(error, OperationalError):
            cause = f"The database failed: {str(error.orig).splitlines()[0]}"
        elif isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
            cause = "The disk is full"
        else:
            raise
        say(f"Error: {cause}. The interrupted step was undone, so run the command again once that is fixed.")
        sys.exit(1)


def _check_encoding(words: list[str]) -> None:
    """Refuse an argument that is not UTF-8, unless it is the name of a file."""
    for word in words:
        if re.search("[\udc80-\udcff]", word) and not os.path.lexists(word):
            raise TermtideError(f"The argument {word!a} is not UTF-8. Set the terminal's encoding to UTF-8.")


def _workspace_first(words: list[str]) -> list[str]:
    """Move `--workspace` to the front, so that it can stand after the command as any other option does."""
    for at, word in enumerate(words):
        if word == "--":
            break
        if word.partition("=")[0] == "--workspace" and (end := at + 1 + ("=" not in word)) <= len(words):
            return words[at:end] + words[:at] + words[end:]
    return words
