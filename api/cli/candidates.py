"""`terms` and `topics`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from api.cli.learning import say_ranking
from api.cli.options import (
    BatchOption,
    EncodingOption,
    Format,
    FormatOption,
    LimitOption,
    ReviewerOption,
    SearchOption,
)
from api.cli.output import columns_of, in_brackets, refuse_terminal, write_bytes, write_list
from api.cli.session import open_workspace, showing_progress
from api.messages import say, show
from curation import InputError, Kind, Status
from curation.messages import counted
from curation.results import TermCandidate, TopicCandidate
from curation.terms.options import TermFilters, TermKind
from curation.text.languages import ENGLISH, language_name

terms = typer.Typer(help="Term candidates, and decisions on them.", no_args_is_help=True)
topics = typer.Typer(help="Topic candidates, and decisions on them.", no_args_is_help=True)

StatusOption = Annotated[Status | None, typer.Option(case_sensitive=False, help="Only candidates with this status.")]
_DISPUTES_NAMED = 10
_at_least_one = partial(typer.Option, min=1, max=2**31 - 1)


@terms.command("list")
def list_terms(
    ctx: typer.Context,
    batch: BatchOption = None,
    status: StatusOption = None,
    search: SearchOption = None,
    language: Annotated[list[str] | None, typer.Option(help="Only terms in this language. Once for each.")] = None,
    min_words: Annotated[int | None, _at_least_one(help="Only terms of at least this many words.")] = None,
    max_words: Annotated[int | None, _at_least_one(help="Only terms of at most this many words.")] = None,
    kind: Annotated[TermKind | None, typer.Option(case_sensitive=False, help="Only terms that are written so.")] = None,
    min_count: Annotated[int | None, _at_least_one(help="Only terms that occur at least this often.")] = None,
    max_count: Annotated[int | None, _at_least_one(help="Only terms that occur at most this often.")] = None,
    site: Annotated[str | None, typer.Option(help="Only terms in this site's reports.")] = None,
    topic: Annotated[str | None, typer.Option(help="Only terms in this topic's reports, by its id or name.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List term candidates, best first. XLSX has contexts, and a drop-down whose choices `decide` reads back."""
    workspace = open_workspace(ctx)
    brief = ["id", "term", "citation_form", "together_with", "count", "score", "recommended", "status", "usage"]
    if workspace.browse.term_languages() != [ENGLISH]:
        brief.insert(2, "language")
    sizes = {"min_words": min_words, "max_words": max_words, "min_count": min_count, "max_count": max_count}
    filters = TermFilters(**sizes, kind=kind, site=site, topic=topic, language=tuple(language or ()))
    read = partial(workspace.terms, batch=batch, status=status, search=search, filters=filters)
    if form is Format.XLSX:
        from curation.review.decision_files import CONTEXTS, review_sheet

        refuse_terminal()
        write_bytes(review_sheet(read(limit=limit, contexts=CONTEXTS)))
    else:
        columns = columns_of(TermCandidate, without=["contexts", "reasons"])
        write_list(read, limit, form, columns, brief)
    say_ranking(workspace, Kind.TERM)


@terms.command("forecast")
def forecast_terms(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List how many terms each further hundred decisions should find, and the minutes that they take."""
    from curation.terms.forecast import Step

    forecast = open_workspace(ctx).browse.forecast()
    write_list(forecast.steps, limit, form, Step)
    say(forecast.summary or "No term is waiting for review.")


@terms.command("show")
def show_term(
    ctx: typer.Context,
    term: Annotated[str, typer.Argument(help="Its id, or any of its spellings.")],
    language: Annotated[str | None, typer.Option(help="Its language, if several have that spelling.")] = None,
) -> None:
    """Show a term's variants, counts, abbreviations or long forms, and contexts."""
    workspace = open_workspace(ctx)
    if (found := workspace.term(term, language=language)) is None:
        raise InputError(f"No candidate is {term!r}.")
    show(f"{found.term} ({found.id}): {', '.join([found.status, *found.usage])}, score {found.score:.2f}")
    show(f"{counted(found.count, 'time')} in {counted(found.reports, 'report')}, as: {'; '.join(found.variants)}")
    show(f"Citation form: {found.citation_form} ({language_name(found.language)})")
    if found.together_with:
        show(f"Decided together with: {'; '.join(found.together_with)}")
    for meaning in workspace.abbreviations(term=found.id):
        defined = meaning.count and f"defined {counted(meaning.count, 'time')}, first in {meaning.example}"
        evidence = filter(None, [defined, meaning.source and f"listed in {meaning.source}"])
        show(f"{meaning.short} stands for {meaning.long} ({'; '.join(map(str, evidence))})")
    for reason in found.reasons:
        show(f"  {reason}")
    for context in found.contexts:
        show(f"\n{in_brackets(context)}")


@topics.command("list")
def list_topics(
    ctx: typer.Context,
    batch: BatchOption = None,
    status: StatusOption = None,
    search: SearchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List topics and topic candidates, best first. XLSX has examples, and decisions that `decide` reads back."""
    workspace, brief = open_workspace(ctx), ["id", "name", "reports", "score", "recommended", "status", "resembles"]
    read = partial(workspace.topics, batch=batch, status=status, search=search)
    if form is Format.XLSX:
        from curation.review.decision_files import EXAMPLES, topic_sheet

        refuse_terminal()
        write_bytes(topic_sheet(read(limit=limit, examples=EXAMPLES)))
    else:
        write_list(read, limit, form, columns_of(TopicCandidate, without=["examples"]), brief)
    say_ranking(workspace, Kind.TOPIC)


@topics.command("show")
def show_topic(ctx: typer.Context, topic: Annotated[str, typer.Argument(help="Its id or name.")]) -> None:
    """Show a topic's keywords and example reports."""
    found = open_workspace(ctx).topic(topic)
    status = f"merged into {found.merged_into}" if found.merged_into else found.status
    show(f"{found.name} ({found.id}): {status}, score {found.score:.2f}, {counted(found.reports, 'report')}")
    show(f"Keywords: {'; '.join(found.keywords)}")
    if found.excluding:
        show(f"Excluding: {'; '.join(found.excluding)}")
    if found.resembles:
        show(f"It resembles the accepted topic {found.resembles}.")
    for example in found.examples:
        show(f"\n{example.report_id}: {example.title or ''}\n{example.excerpt}")


def _deciding(kind: Kind) -> Callable[..., None]:
    def decide(
        ctx: typer.Context,
        file: Annotated[Path, typer.Argument(help="A CSV, TSV, XLSX or JSONL table.")],
        reviewer: ReviewerOption = None,
        settle: Annotated[bool, typer.Option("--settle", help="Overrule other reviewers, to end a dispute.")] = False,
        encoding: EncodingOption = None,
    ) -> None:
        workspace = open_workspace(ctx)
        recorded = workspace.decide(kind, file, reviewer, settle, encoding)
        if recorded.doubt:
            say(recorded.doubt)
        say(f"Recorded {counted(recorded.new, 'decision')}.")
        if recorded.unchanged:
            say(f"{counted(recorded.unchanged, 'row')} said nothing new.")
        for sentence in recorded.repeats:
            say(sentence)
        for sentence in recorded.conflicts:
            say(f"{sentence} See `termtide termbase conflicts`.")
        if recorded.disputed:
            named = ", ".join(recorded.disputed[:_DISPUTES_NAMED])
            say(f"{counted(len(recorded.disputed), kind)} now disputed: {named}. To overrule others, use --settle.")
        if kind is Kind.TOPIC:
            with showing_progress() as progress:
                workspace.steering.refile(progress, changed=True)

    return decide


terms.command(
    help="Record a table with `id` or `term`, and `decision`: accept, reject, correct, withdraw or reopen. "
    "A `term` that several languages have needs a `language` too.",
)(_deciding(Kind.TERM))
topics.command(
    help="Record a table with `id` and `decision`: accept (as `name`, without the reports in `leave_out`), "
    "reject, merge, withdraw or reopen.",
)(_deciding(Kind.TOPIC))
