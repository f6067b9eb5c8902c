"""The commands that study topics with models. An answer is stored, and given again while it is current."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.insight.options import ByOption, TopicOption, WhichOption, write_rows
from api.cli.options import NO_LIMIT, Format, FormatOption, LimitOption, ReviewerOption, TextColumnOption
from api.cli.output import write_list
from api.cli.session import VIA, open_workspace
from api.messages import say, show
from curation.messages import counted
from models.vocabulary import Naming, Refinement

app = typer.Typer()


@app.command()
def hierarchy(ctx: typer.Context, status: WhichOption = None, form: FormatOption = Format.TABLE) -> None:
    """Show the topics as a tree."""
    from curation.insight import findings, questions

    branches = open_workspace(ctx).insight.study(questions.Hierarchy.of(status=status)).result
    if form is not Format.TABLE:
        return write_rows(branches, findings.Branch, form, NO_LIMIT)
    for branch in branches:
        what = branch.topic_id or counted(branch.topics, "topic")
        show(f"{'  ' * branch.depth}{branch.name} ({what}, {counted(branch.reports, 'report')})")
    return None


@app.command()
def reduce(
    ctx: typer.Context,
    min_size: Annotated[int | None, typer.Option(help="Merge until every topic has this many reports.")] = None,
    number: Annotated[int | None, typer.Option(help="Merge until this many topics are left.")] = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Propose merges. With neither option, HDBSCAN finds the topics that cluster together."""
    from curation.insight.questions import Reduction

    studied = open_workspace(ctx).insight.study(Reduction.of(min_size=min_size, number=number, status=status))
    proposal, brief = studied.result, ["number", "reports", "similarity", "topics"]
    write_list(proposal.mergers, NO_LIMIT, form, [*brief, "topic_ids", "keywords"], brief)
    if proposal.mergers:
        say(f"That would leave {proposal.after} of {proposal.before}. To do it: termtide insight accept {studied.id}")
    else:
        say(f"There is nothing to merge among {counted(proposal.before, 'topic')}.")


@app.command()
def accept(
    ctx: typer.Context,
    proposal: Annotated[int, typer.Argument(min=1, max=2**31 - 1, help="The id that `reduce` gave.")],
    mergers: Annotated[list[int] | None, typer.Argument(help="The numbers of those to make. Default: all.")] = None,
    reviewer: ReviewerOption = None,
) -> None:
    """Make a proposal's merges, as one change that can be undone. Candidates that are merged become accepted."""
    change = open_workspace(ctx).insight.accept(proposal, mergers or None, reviewer, VIA)
    say(f"{change.summary} It is change {change.id}.")


@app.command()
def keywords(
    ctx: typer.Context,
    topic: TopicOption = None,
    method: Annotated[Refinement | None, typer.Option(case_sensitive=False, help="Default: all four.")] = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List keywords from the reports that each topic has now, by c-TF-IDF and refined."""
    from curation.insight import findings, questions

    found = open_workspace(ctx).insight.study(questions.Keywords.of(topic=topic, method=method, status=status))
    write_rows(found.result, findings.RefinedKeywords, form, limit)


@app.command()
def names(
    ctx: typer.Context,
    topic: TopicOption = None,
    method: Annotated[
        Naming | None, typer.Option(case_sensitive=False, help="Default: terms, or zero-shot if labels are given.")
    ] = None,
    label: Annotated[list[str] | None, typer.Option(help="A name for zero-shot to choose. Give two or more.")] = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Suggest names: accepted terms, your own labels, or what a local language model writes."""
    from curation.insight import findings, questions

    method = method or (Naming.ZERO_SHOT if label else Naming.TERMS)
    question = questions.Names.of(topic=topic, method=method, labels=label or [], status=status)
    write_rows(found := open_workspace(ctx).insight.study(question).result, findings.SuggestedName, form, limit)
    if not found:
        say(f"No {'accepted term' if method is Naming.TERMS else 'name'} fits enough of a topic's reports.")


@app.command()
def quality(
    ctx: typer.Context,
    corpus: Annotated[
        list[Path] | None, typer.Argument(help="A new reference corpus, of any kind that `ingest` reads. It is kept.")
    ] = None,
    reference: Annotated[bool, typer.Option("--reference", help="Use the reference corpus given before.")] = False,
    text_column: TextColumnOption = "",
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Measure the keywords' diversity, and their coherence in the reports or in a reference corpus."""
    from curation.insight import findings, questions

    insight = open_workspace(ctx).insight
    question = questions.Quality.of(reference=reference or bool(corpus), status=status)
    if corpus:
        for note in insight.set_reference(corpus, text_column):
            say(note)
    found = insight.study(question).result
    write_rows([found.overall, *found.topics], findings.Measures, form, limit)


@app.command()
def wording(
    ctx: typer.Context,
    topic: Annotated[str, typer.Argument(help="Its id.")],
    by: ByOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List a topic's keywords in each period or class."""
    from curation.insight import findings, questions

    found = open_workspace(ctx).insight.study(questions.Wording.of(topic=topic, by=by)).result
    write_rows(found.groups, findings.GroupKeywords, form, limit)
    say(f"In all its reports: {'; '.join(found.overall)}.")


@app.command()
def distribution(
    ctx: typer.Context,
    report: Annotated[str | None, typer.Argument(help="Its id.")] = None,
    batch: Annotated[str | None, typer.Option(help="For all reports of this batch instead.")] = None,
    status: WhichOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List how much of a report is about each topic."""
    from curation.insight import findings, questions

    found = open_workspace(ctx).insight.study(questions.Distribution.of(report=report, batch=batch, status=status))
    write_rows(found.result, findings.TopicShare, form, limit)


@app.command("map")
def map_reports(
    ctx: typer.Context, status: WhichOption = None, form: FormatOption = Format.TABLE, limit: LimitOption = None
) -> None:
    """List each report's place on the map. The web pages draw it."""
    from curation.insight import findings, questions

    write_rows(open_workspace(ctx).insight.study(questions.Map.of(status=status)).result, findings.Point, form, limit)
