"""`termbase`: looking things up, importing and exporting."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli import termbase_editing
from api.cli.output import EncodingOption, Format, FormatOption, LimitOption, SearchOption, columns_of, write_list
from api.cli.session import open_workspace, say, show
from api.cli.termbase_editing import AuthorOption, ConceptArgument
from curation import Kind
from curation.plurals import counted
from curation.results import Context
from curation.termbase.entries import Quote
from curation.termbase.requests import Form

app = typer.Typer(help="The concepts that accepted and imported terms make up.", no_args_is_help=True)
app.add_typer(termbase_editing.app)

TermArgument = Annotated[str, typer.Argument(help="Any word or phrase.")]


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
    from curation.termbase.results import ConceptSummary

    concepts = open_workspace(ctx).termbase.concepts
    write_list(
        lambda most: concepts(search=search, subject_field=subject_field, deprecated=deprecated, limit=most).items,
        limit,
        form,
        columns_of(ConceptSummary),
        ["id", "term", "synonyms", "deprecated", "definition"],
    )


@app.command("show")
def show_concept(ctx: typer.Context, concept: ConceptArgument) -> None:
    """Show a concept's entry, with contexts from the reports."""
    found = open_workspace(ctx).termbase.concept(concept)
    entry, usage = found.entry, {one.term: one for one in found.usage}
    show(f"{entry.label} ({entry.id})")
    facts = [("Definition", _quoted(one)) for one in entry.definitions] + [("Subject field", entry.subject_field)]
    for label, named in (("Broader", found.broader), ("Narrower", found.narrower), ("Shares a term", found.homographs)):
        facts.append((label, "; ".join(f"{one.name} ({one.id})" for one in named)))
    facts += [("Topics", "; ".join([*(topic.name for topic in found.topics), *entry.topics]))]
    for label, text in [*facts, *(("Note", note) for note in entry.notes)]:
        if text:
            show(f"{label}: {text}")
    for term in (term for terms in entry.by_language().values() for term in terms):
        show(f"\n{term.text} ({', '.join(filter(None, [term.language, term.status, term.type, term.part_of_speech]))})")
        for line in [*map(_quoted, term.contexts), *(f"Note: {note}" for note in term.notes)]:
            show(f"  {line}")
        if term.is_english and (used := usage.get(term.text)):
            verdict = f", {used.verdict} in review" if used.verdict else ""
            show(f"  {counted(used.count, 'time')} in {counted(used.reports, 'report')}{verdict}")
            for context in used.contexts:
                show(f"  {context.report_id}: {context.before}[{context.term}]{context.after}")


def _quoted(quote: Quote) -> str:
    return " ".join(
        filter(None, [quote.language and f"[{quote.language}]", quote.text, quote.source and f"({quote.source})"])
    )


@app.command()
def suggest(ctx: typer.Context, concept: ConceptArgument, form: FormatOption = Format.TABLE) -> None:
    """List the synonyms, broader concepts and defining sentences that the reports suggest. Nothing is changed."""
    from curation.termbase.results import Suggestion

    termbase, columns = open_workspace(ctx).termbase, columns_of(Suggestion)
    write_list(lambda _: termbase.suggestions(concept), None, form, columns, columns)


@app.command()
def history(
    ctx: typer.Context,
    concept: Annotated[str | None, typer.Argument(help="Only this concept's, with what each change did.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List who changed what, newest first."""
    from curation.termbase.results import PastChange

    termbase = open_workspace(ctx).termbase
    brief = ["id", "made_at", "author", "differences" if concept else "summary", "undone_by"]
    write_list(
        lambda most: termbase.history(concept=concept, limit=most).items, limit, form, columns_of(PastChange), brief
    )


@app.command()
def concordance(
    ctx: typer.Context,
    term: TermArgument,
    batch: Annotated[str | None, typer.Option(help="Only this batch's.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List every use of a term with the words around it, newest first."""
    termbase, columns = open_workspace(ctx).termbase, columns_of(Context)
    write_list(
        lambda most: termbase.concordance(term, batch=batch, limit=most).lines.items, limit, form, columns, columns
    )


@app.command()
def frequency(
    ctx: typer.Context, term: TermArgument, form: FormatOption = Format.TABLE, limit: LimitOption = None
) -> None:
    """List how often each batch has a term."""
    from curation.termbase.results import Frequency

    found, columns = open_workspace(ctx).termbase.concordance(term, limit=0).frequencies, columns_of(Frequency)
    write_list(lambda most: found[::-1][:most][::-1], limit, form, columns, columns)


@app.command()
def check(
    ctx: typer.Context,
    batch: Annotated[str | None, typer.Option(help="Default: the newest.")] = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """List where a batch uses deprecated and superseded terms, and what to use instead."""
    from curation.termbase.results import DeprecatedUse

    termbase, brief = open_workspace(ctx).termbase, ["report_id", "before", "term", "after", "use_instead", "ambiguous"]
    write_list(
        lambda most: termbase.check(batch=batch, limit=most).items, limit, form, columns_of(DeprecatedUse), brief
    )


@app.command("import")
def import_termbase(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="TBX 2019 or 2008 (.tbx, .xml), CSV, TSV or XLSX.")],
    preview: Annotated[bool, typer.Option("--preview", "--dry-run", help="Only tell what would happen.")] = False,
    prefer_file: Annotated[bool, typer.Option("--prefer-file", help="In a conflict, take the file's value.")] = False,
    encoding: EncodingOption = None,
    author: AuthorOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Add a file's concepts, and list where it conflicts with the termbase."""
    from curation.termbase.results import Conflict

    workspace = open_workspace(ctx)
    imported = workspace.termbase.by(author).import_file(
        file, preview=preview, prefer_file=prefer_file, encoding=encoding
    )
    if imported.conflicts:
        write_list(lambda most: imported.conflicts[:most], limit, form, columns_of(Conflict), columns_of(Conflict))
    say(imported.summary)
    if imported.change:
        say(f"`termtide termbase undo {imported.change}` takes it back.")
        if workspace.models.serving(Kind.TERM):
            say("The ranking learns from its terms at the next ingest, or now with `termtide retrain`.")
    else:
        say("This was a preview: nothing was stored." if preview else "Nothing changed.")


@app.command("export")
def export_termbase(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="Ending in .tbx, .ttl (SKOS), .csv, .xlsx or .jsonl (spaCy patterns).")],
    form: Annotated[Form | None, typer.Option("--format", case_sensitive=False, help="Default: by the ending.")] = None,
    contexts: Annotated[int, typer.Option(min=0, max=8, help="How many contexts from the reports a term gets.")] = 1,
    base: Annotated[str | None, typer.Option(metavar="IRI", help="What SKOS concepts' addresses open with.")] = None,
) -> None:
    """Write the termbase to a file."""
    termbase = open_workspace(ctx).termbase
    termbase.export(file, form, contexts=contexts, base=base)
    say(f"Wrote {counted(termbase.concepts(limit=0).total, 'concept')} to {file}.")
