"""`reports exclude`, `include` and `ignore`, `sites` and `rules`."""

from typing import TYPE_CHECKING, Annotated

import typer

from api.cli.options import Format, FormatOption, LimitOption, ReportsArgument, ReviewerOption
from api.cli.output import write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say
from curation import InputError
from curation.messages import counted
from models.vocabulary import RuleKind

if TYPE_CHECKING:
    from curation.reports.rules import RuleSummary
    from curation.services.rules import Rules

app = typer.Typer(help="The rules that exclude reports, ignore passages and join sites.", no_args_is_help=True)
sites = typer.Typer(help="The sites that reports are counted by.", no_args_is_help=True)

CONDITION = "A condition on a column. It can also have != for other values, ~ for a part, or <, <=, > or >=."
PATTERN = "Case and spacing do not matter. * is any text in a line, ** in a paragraph, and *** any at all."
_Reason = Annotated[str, typer.Option(help="Why, for whoever looks later.", show_default=False)]
_Sites = Annotated[list[str], typer.Argument(metavar="SITE...", help="As `sites list` has them.")]
_DOES = {
    RuleKind.COLUMN: "excludes {reports}",
    RuleKind.WORDING: "excludes {reports}",
    RuleKind.PASSAGE: "ignores a passage in {reports}",
    RuleKind.MERGE: "counts {reports} of {rule.subject!r} under {rule.target!r}",
    RuleKind.GROUP: "puts {reports} of {rule.subject!r} in the group {rule.target!r}",
}


def exclude(
    ctx: typer.Context,
    reports: ReportsArgument = None,
    where: Annotated[str | None, typer.Option(metavar="COLUMN=VALUE", help=CONDITION)] = None,
    wording: Annotated[str | None, typer.Option(metavar="PATTERN", help=f"A phrase. {PATTERN}")] = None,
    reason: _Reason = "",
    reviewer: ReviewerOption = None,
) -> None:
    """Leave reports out of all counts without removing them: by id, or by a rule that holds for later ones too."""
    if [bool(reports), where is not None, wording is not None].count(True) != 1:
        raise InputError("Give either reports' ids, or --where, or --wording.")
    rules = open_workspace(ctx).rules
    if reports:
        changed = rules.exclude(reports, reason, reviewer)
        say(f"Excluded {counted(changed, 'more report')}. `termtide reports include` takes that back.")
    else:
        kind = RuleKind.WORDING if where is None else RuleKind.COLUMN
        _announce(rules.add(kind, [where or wording or ""], reason, reviewer))


def include(
    ctx: typer.Context,
    reports: Annotated[list[str], typer.Argument(help="Reports' ids.")],
    reviewer: ReviewerOption = None,
) -> None:
    """Have excluded reports count again, even if a rule matches them."""
    say(f"Brought {counted(open_workspace(ctx).rules.include(reports, reviewer), 'report')} back into the counts.")


def ignore(
    ctx: typer.Context,
    pattern: Annotated[str, typer.Argument(help=f"Such as 'Distribution: **'. {PATTERN}")],
    reason: _Reason = "",
    reviewer: ReviewerOption = None,
) -> None:
    """Keep a passage, such as a distribution list, out of terms, topics, recurrences and summaries.

    The stored reports that have it are analysed again.
    """
    rules = open_workspace(ctx).rules
    _announce(rules.add(RuleKind.PASSAGE, [pattern], reason, reviewer))
    _reanalyse(rules)


@app.command("list")
def list_rules(
    ctx: typer.Context,
    withdrawn: Annotated[bool, typer.Option("--withdrawn", help="Also those that were withdrawn.")] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the rules, each with the number of reports that it applies to."""
    from curation.reports.rules import RuleSummary

    brief = ["id", "kind", "subject", "target", "reports", "author"] + ["withdrawn_at"] * withdrawn
    write_list(open_workspace(ctx).rules.all(withdrawn=withdrawn), limit, form, RuleSummary, brief)


@app.command()
def withdraw(
    ctx: typer.Context,
    id_: Annotated[int, typer.Argument(metavar="ID", min=1, max=2**31 - 1, help="As `rules list` has it.")],
    reviewer: ReviewerOption = None,
) -> None:
    """End a rule, and undo what it did."""
    rules = open_workspace(ctx).rules
    rule = rules.withdraw(id_, reviewer)
    say(f"Withdrew rule {rule.id}.")
    if rule.kind is RuleKind.PASSAGE:
        _reanalyse(rules)


@sites.command("list")
def list_sites(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the sites, with their reports, groups and other spellings."""
    write_list(open_workspace(ctx).rules.sites(), limit, form, ["name", "reports", "groups", "spellings"])


@sites.command()
def merge(
    ctx: typer.Context,
    names: _Sites,
    into: Annotated[str, typer.Option(metavar="NAME", help="Another site, or a new name.")],
    reviewer: ReviewerOption = None,
) -> None:
    """Count sites as one, under one name. The reports keep what they say."""
    _announce(open_workspace(ctx).rules.add(RuleKind.MERGE, names, into, reviewer))


@sites.command()
def group(
    ctx: typer.Context,
    names: _Sites,
    into: Annotated[str, typer.Option(metavar="NAME", help="The group, such as a region or a fleet.")],
    reviewer: ReviewerOption = None,
) -> None:
    """Put sites in a group, which --site and `--by site-group` take. They still count as sites of their own."""
    _announce(open_workspace(ctx).rules.add(RuleKind.GROUP, names, into, reviewer))


def _announce(made: list[RuleSummary]) -> None:
    for rule in made:
        does = _DOES[rule.kind].format(rule=rule, reports=counted(rule.reports, "report"))
        say(f"Rule {rule.id} {does}, and holds for later ones. `termtide rules withdraw {rule.id}` undoes it.")


def _reanalyse(rules: Rules) -> None:
    with showing_progress() as progress:
        analysed = rules.reanalyse(progress)
    say(f"Analysed {counted(analysed, 'report')} again.")
