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
from curation.messages import counted
from curation.termbase.requests import Form

app = typer.Typer()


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

    workspace = open_for_trial(ctx) if preview else open_workspace(ctx, create=True)
    imported = workspace.termbase.by(author).import_file(
        file, preview=preview, prefer_file=prefer_file, encoding=encoding
    )
    if imported.conflicts:
        write_list(imported.conflicts, limit, form, Conflict)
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
    contexts: Annotated[int, typer.Option(min=0, max=8, help="Quote the reports, this many times for each term.")] = 0,
    base: Annotated[str | None, typer.Option(metavar="IRI", help="The start of SKOS concepts' IRIs.")] = None,
) -> None:
    """Write the termbase to a file."""
    termbase = open_workspace(ctx).termbase
    termbase.export(file, form, contexts=contexts, base=base)
    say(f"Wrote {counted(termbase.concepts(limit=0).total, 'concept')} to {file}.")
    if not contexts:
        say("Definitions and contexts that quote your reports are left out. --contexts 1 puts them in.")
