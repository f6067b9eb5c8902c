"""`termbase`: looking things up."""

from functools import partial
from typing import Annotated

import typer

from api.cli.options import (
    Format,
    FormatOption,
    LimitOption,
    NewestBatchOption,
    SearchOption,
)
from api.cli.output import in_brackets, write_list
from api.cli.session import open_workspace
from api.cli.termbase.editing import ConceptArgument
from api.messages import say, show
from curation.messages import counted
from curation.results import Context
from curation.termbase.entries import Quote
from curation.termbase.requests import GapKind
from curation.termbase.results import (
    ConceptSummary,
    Concordance,
    DeprecatedUse,
    Frequency,
    PastChange,
    Suggestion,
    VerdictConflict,
)
from curation.text.languages import ENGLISH, language_name

app = typer.Typer()

TermArgument = Annotated[str, typer.Argument(help="Any word or phrase.")]
_UsedIn = Annotated[str | None, typer.Option(help="The reports' language. Default: the one that uses it most.")]


@app.command("list")
def list_concepts(
    ctx: typer.Context,
    search: SearchOption = None,
    subject_field: Annotated[str | None, typer.Option(help="Only concepts of this subject field.")] = None,
    deprecated: Annotated[bool, typer.Option("--deprecated", help="Only concepts with such a term.")] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List concepts alphabetically."""
    termbase = open_workspace(ctx).termbase
    read = partial(termbase.concepts, search=search, subject_field=subject_field, deprecated=deprecated)
    languages = ["languages"] * (len(termbase.languages()) > 1)
    write_list(read, limit, form, ConceptSummary, ["id", "term", *languages, "synonyms", "deprecated", "definition"])


@app.command("show")
def show_concept(ctx: typer.Context, concept: ConceptArgument) -> None:
    """Show a concept's entry, with contexts from the reports."""
    termbase = open_workspace(ctx).termbase
    found = termbase.concept(concept)
    entry, usage = found.entry, {(one.term, one.language): one for one in found.usage}
    show(f"{entry.label} ({entry.id})")
    facts = [("Definition", _quoted(one)) for one in entry.definitions] + [("Subject field", entry.subject_field)]
    for label, named in (("Broader", found.broader), ("Narrower", found.narrower), ("Shares a term", found.homographs)):
        facts.append((label, "; ".join(f"{one.name} ({one.id})" for one in named)))
    facts += [("Topics", "; ".join([*(topic.name for topic in found.topics), *entry.topics]))]
    for label, text in [*facts, *(("Note", note) for note in entry.notes)]:
        if text:
            show(f"{label}: {text}")
    for conflict in termbase.conflicts(concept=entry.id):
        show(f"Conflict: {conflict.sentence}")
    for term in (term for terms in entry.by_language().values() for term in terms):
        show(f"\n{term.text} ({', '.join(filter(None, [term.language, term.status, term.type, term.part_of_speech]))})")
        for line in [*map(_quoted, term.contexts), *(f"Note: {note}" for note in term.notes)]:
            show(f"  {line}")
        if used := usage.get((term.text, term.code)):
            verdict = f", {used.verdict} in review" if used.verdict else ""
            show(f"  {counted(used.count, 'time')} in {counted(used.reports, 'report')}{verdict}")
            for context in used.contexts:
                show(f"  {in_brackets(context)}")


def _quoted(quote: Quote) -> str:
    return " ".join(
        filter(None, [quote.language and f"[{quote.language}]", quote.text, quote.source and f"({quote.source})"])
    )


@app.command()
def suggest(
    ctx: typer.Context,
    concept: Annotated[str | None, typer.Argument(help="Its id or term. Default: the next one to enrich.")] = None,
    skip: Annotated[int, typer.Option(min=0, help="Pass over this many concepts of the queue.")] = 0,
    with_refused: Annotated[bool, typer.Option("--with-refused", help="Also the concept's refused ones.")] = False,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the equivalents, synonyms, broader concepts, definitions and contexts that the reports suggest."""
    termbase = open_workspace(ctx).termbase
    if concept is not None:
        found = termbase.suggestions(concept, with_refused=with_refused)
    else:
        while not (queue := termbase.next_to_enrich(skip)).entry and queue.offset < queue.total:
            skip = queue.offset
        if queue.entry:
            say(f"For {queue.entry.label!r} ({queue.entry.id}), number {queue.offset + 1:,} of {queue.total:,}:")
        found = queue.suggestions
    language = ["language"] * any(one.language != ENGLISH or one.contexts for one in found)
    brief = ["id", "kind", "text", *language, "score", "reason", *["refused"] * with_refused]
    write_list(found, limit, form, Suggestion, brief)


@app.command()
def gaps(
    ctx: typer.Context,
    kind: Annotated[GapKind, typer.Argument(case_sensitive=False)] = GapKind.NO_DEFINITION,
    language: Annotated[
        str | None, typer.Option(help="Only the gaps in this language, other than of definitions.")
    ] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List the concepts that lack a definition, a long form or a language, or are likely duplicates."""
    more = {GapKind.DUPLICATES: ["other_id", "other_term", "suggestion_id"], GapKind.NO_EQUIVALENT: ["lacks"]}
    read = partial(open_workspace(ctx).termbase.gaps, kind, language=language)
    write_list(read, limit, form, ["id", "term", "reports", *more.get(kind, [])])


@app.command()
def conflicts(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the terms on which a verdict and the termbase differ, with the two ways that `resolve` offers."""
    brief = ["term", "problem", "keep_verdict", "keep_termbase"]
    write_list(open_workspace(ctx).termbase.conflicts(), limit, form, VerdictConflict, brief)


@app.command()
def history(
    ctx: typer.Context,
    concept: Annotated[str | None, typer.Argument(help="Only this concept's, with what each change did.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List who changed what, newest first."""
    brief = ["id", "made_at", "author", "differences" if concept else "summary", "undone_by"]
    write_list(partial(open_workspace(ctx).termbase.history, concept=concept), limit, form, PastChange, brief)


@app.command()
def concordance(
    ctx: typer.Context,
    term: TermArgument,
    language: _UsedIn = None,
    batch: Annotated[str | None, typer.Option(help="Only this batch's.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List every use of a term with the words around it, newest first."""
    read = partial(open_workspace(ctx).termbase.concordance, term, language=language, batch=batch)
    write_list(lambda limit: _naming_others(read(limit=limit)).lines, limit, form, Context)


def _naming_others(found: Concordance) -> Concordance:
    """Say which other languages use the term, and return the concordance."""
    for code, count in found.languages.items():
        if code != found.language:
            say(f"{language_name(code)} reports have it {counted(count, 'time')}. See --language {code}.")
    return found


@app.command()
def frequency(
    ctx: typer.Context,
    term: TermArgument,
    language: _UsedIn = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List how often each batch has a term."""
    found = _naming_others(open_workspace(ctx).termbase.concordance(term, language=language, limit=0)).frequencies
    write_list(lambda limit: found[::-1][:limit][::-1], limit, form, Frequency)


@app.command()
def check(
    ctx: typer.Context,
    batch: NewestBatchOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List where a batch uses deprecated and superseded terms, and what to use instead."""
    brief = ["report_id", "before", "term", "after", "use_instead", "ambiguous"]
    write_list(partial(open_workspace(ctx).termbase.check, batch=batch), limit, form, DeprecatedUse, brief)
