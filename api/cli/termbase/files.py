"""`termbase`: importing and exporting."""

from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import EncodingOption, Format, FormatOption, LimitOption
from api.cli.output import write_list
from api.cli.session import open_for_trial, open_workspace
from api.cli.termbase.editing import AuthorOption
from api.messages import say
from curation import Kind
from curation.files.grids import Quoting
from curation.messages import counted
from curation.reports.options import HELP
from curation.termbase.requests import Form

app = typer.Typer()


@app.command("import")
def import_termbase(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="TBX, MultiTerm XML, SKOS, a table, or a list of terms.")],
    preview: Annotated[bool, typer.Option("--preview", "--dry-run", help="Only tell what would happen.")] = False,
    prefer_file: Annotated[bool, typer.Option("--prefer-file", help="In a conflict, take the file's value.")] = False,
    languages: Annotated[str, typer.Option(metavar="en,de", help="For a file that does not name them.")] = "",
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=MEANING", help="What a column holds, such as 'Wort=term (de)'. It is remembered."),
    ] = None,
    header_row: Annotated[int | None, typer.Option(min=0, help=HELP["header_row"])] = None,
    quoting: Annotated[Quoting | None, typer.Option(case_sensitive=False, help=HELP["quoting"])] = None,
    skip_faulty: Annotated[
        bool, typer.Option("--skip-faulty", help="Leave out faulty entries, and list them.")
    ] = False,
    encoding: EncodingOption = None,
    author: AuthorOption = None,
    form: FormatOption = Format.TABLE,
    limit: LimitOption = None,
) -> None:
    """Add a file's concepts, and list where it conflicts with the termbase.

    A preview also says what each column of a table is taken for.
    """
    from curation.termbase.formats.table_columns import chosen_columns
    from curation.termbase.results import Conflict

    workspace = open_for_trial(ctx) if preview else open_workspace(ctx, create=True)
    imported = workspace.termbase.by(author).import_file(
        file,
        preview=preview,
        prefer_file=prefer_file,
        encoding=encoding,
        languages=languages,
        columns=chosen_columns(column or ()),
        header_row=header_row,
        quoting=quoting,
        skip_faulty=skip_faulty,
    )
    if imported.conflicts:
        write_list(imported.conflicts, limit, form, Conflict)
    for one in imported.columns if preview else ():
        say(f"Column {one.name!r} is taken for: {one.meaning}.")
    for fault in imported.skipped:
        say(f"Left out: {fault}")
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
    file: Annotated[
        Path,
        typer.Argument(help="Ending in .tbx, .xml (MultiTerm), .ttl or .rdf (SKOS), .csv, .xlsx or .jsonl (spaCy)."),
    ],
    form: Annotated[Form | None, typer.Option("--format", case_sensitive=False, help="Default: by the ending.")] = None,
    contexts: Annotated[int, typer.Option(min=0, max=8, help="Quote the reports, this many times for each term.")] = 0,
    base: Annotated[str | None, typer.Option(metavar="IRI", help="The start of SKOS concepts' IRIs.")] = None,
    languages: Annotated[str, typer.Option(metavar="en,de", help="A glossary's languages, or spaCy's one.")] = "",
) -> None:
    """Write the termbase to a file."""
    termbase = open_workspace(ctx).termbase
    termbase.export(file, form, contexts=contexts, base=base, languages=languages)
    say(f"Wrote {counted(termbase.concepts(limit=0).total, 'concept')} to {file}.")
    if not contexts:
        say("Definitions and contexts that quote your reports are left out. --contexts 1 puts them in.")
