"""`retrain`, `models` and `decisions`."""

from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.options import Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_workspace
from api.messages import say
from curation import Kind
from curation.results import ModelVersion, PastDecision

if TYPE_CHECKING:
    from curation import Workspace

models = typer.Typer(help="The stored versions of both rankings.", no_args_is_help=True)
decisions = typer.Typer(help="The log of decisions.", no_args_is_help=True)


def say_ranking(workspace: Workspace, *kinds: Kind) -> None:
    for kind in kinds:
        if model := workspace.models.serving(kind):
            say(model.description)
            if kind is Kind.TERM and (forecast := workspace.browse.forecast()).steps:
                say(forecast.summary)


def retrain(ctx: typer.Context) -> None:
    """Train on the last batches of decisions, and rescore what is pending."""
    workspace = open_workspace(ctx)
    if not workspace.retrain():
        say("There are no new decisions.")
    say_ranking(workspace, *Kind)


@models.command("list")
def list_models(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List model versions, newest first, with the batches and decisions that each was trained on."""
    brief = ["id", "kind", "ranking", "created_at", "accepted", "rejected", "batches"]
    write_list(open_workspace(ctx).models.versions, limit, form, ModelVersion, brief)


@models.command("roll-back")
def roll_back(ctx: typer.Context, version: Annotated[int, typer.Argument(help="Its id in `models list`.")]) -> None:
    """Use an earlier version again, until new decisions bring a retraining."""
    say(open_workspace(ctx).models.roll_back(version).description)


@decisions.command("list")
def list_decisions(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the latest decisions, edits and withdrawals, oldest first."""
    workspace = open_workspace(ctx)
    language = ["language"] * (len(workspace.browse.term_languages()) > 1)
    brief = ["id", "decided_at", "reviewer", "kind", "label", *language, "verdict", "text"]
    write_list(workspace.decisions, limit, form, PastDecision, brief)
