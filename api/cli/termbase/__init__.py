"""`termbase`."""

import typer

from api.cli.termbase import editing, files, lookups

app = typer.Typer(help="The concepts that accepted and imported terms make up.", no_args_is_help=True)
app.add_typer(lookups.app)
app.add_typer(files.app)
app.add_typer(editing.app)
