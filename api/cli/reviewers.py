"""`reviewers` and `disputes`."""

from dataclasses import dataclass
from typing import Annotated

import typer

from api.cli.options import Format, FormatOption, LimitOption, ReviewerOption
from api.cli.output import write_list
from api.cli.session import VIA, open_workspace
from api.messages import say
from curation import Kind
from curation.results import Agreement, PastDecision, Reviewer

reviewers = typer.Typer(help="How each reviewer decides, and how far they agree.", no_args_is_help=True)
disputes = typer.Typer(help="The candidates that reviewers disagree about.", no_args_is_help=True)


@dataclass(frozen=True, slots=True)
class _Row:
    id: str
    kind: Kind
    label: str
    sides: list[str]


@reviewers.command("list")
def list_reviewers(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List how often each reviewer followed the suggestions, and how many of those answers a re-check overturned."""
    write_list(open_workspace(ctx).reviewers.tallies(), limit, form, Reviewer)


@reviewers.command("agreement")
def list_agreement(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List each pair's agreement on the candidates that both decided, with Cohen's kappa."""
    found = open_workspace(ctx).reviewers.agreement()
    write_list(found, limit, form, Agreement)
    if not found:
        say("No two reviewers have decided the same candidate. Set reviewers_per_task to 2 for a while.")


@disputes.command("list")
def list_disputes(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the disputes, oldest first, with who says what."""
    rows = [_Row(d.id, d.kind, d.label, list(map(_side, d.opinions))) for d in open_workspace(ctx).reviewers.disputes()]
    write_list(rows, limit, form, _Row)


@disputes.command("settle")
def settle(
    ctx: typer.Context,
    candidate: Annotated[str, typer.Argument(metavar="ID", help="As shown by `disputes list`, or a term's spelling.")],
    side: Annotated[str, typer.Argument(help="The verdict, or the reviewer, that is upheld.")],
    reviewer: ReviewerOption = None,
) -> None:
    """End a dispute in favour of one side."""
    recorded = open_workspace(ctx).reviewers.settle(candidate, side, reviewer, via=VIA)
    say(f"Settled {candidate}." if recorded.new else f"{candidate} was already settled that way.")


def _side(opinion: PastDecision) -> str:
    return " ".join(filter(None, [f"{opinion.reviewer}: {opinion.verdict}", opinion.text or opinion.merge_into]))
