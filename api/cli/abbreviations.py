"""`abbreviations`."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from api.cli.options import EncodingOption, Format, FormatOption, LimitOption, SearchOption
from api.cli.output import write_list
from api.cli.session import open_workspace
from api.messages import say
from curation.messages import counted
from curation.results import Abbreviation, ImportedList

app = typer.Typer(help="Abbreviations, and what they stand for.", no_args_is_help=True)


@app.command("list")
def list_abbreviations(
    ctx: typer.Context, search: SearchOption = None, form: FormatOption = Format.TABLE, limit: LimitOption = None
) -> None:
    """List each meaning of the abbreviations that reports define or that were imported."""
    brief = ["short", "long", "count", "example", "source"]
    write_list(partial(open_workspace(ctx).abbreviations, search=search), limit, form, Abbreviation, brief)


@app.command("import")
def import_abbreviations(
    ctx: typer.Context,
    file: Annotated[Path, typer.Argument(help="A CSV, TSV, XLSX or JSONL table, with one meaning a row.")],
    short_column: Annotated[str | None, typer.Option(help="The abbreviations' column, if it is unclear.")] = None,
    long_column: Annotated[str | None, typer.Option(help="The long forms' column, if it is unclear.")] = None,
    encoding: EncodingOption = None,
) -> None:
    """Link the abbreviations of a list to their long forms, in the reports so far and in those to come."""
    imported = open_workspace(ctx, create=True).import_abbreviations(file, short_column, long_column, encoding)
    if imported.doubt:
        say(imported.doubt)
    say(f"Added {counted(imported.new, 'meaning')}.")
    if imported.known:
        say(f"The workspace had {counted(imported.known, 'meaning')} of the list already.")
    if imported.list_id:
        say(f"`termtide abbreviations remove {imported.list_id}` takes it back.")


@app.command("imports")
def list_imports(ctx: typer.Context, form: FormatOption = Format.TABLE, limit: LimitOption = None) -> None:
    """List the imported lists, newest first."""
    write_list(open_workspace(ctx).abbreviation_lists(), limit, form, ImportedList)


@app.command()
def remove(
    ctx: typer.Context,
    list_id: Annotated[int, typer.Argument(metavar="ID", help="As shown by `abbreviations imports`.")],
) -> None:
    """Remove an imported list. A meaning that a report or another list also has stays."""
    say(f"Removed the list, and {counted(open_workspace(ctx).remove_abbreviation_list(list_id), 'meaning')} with it.")
