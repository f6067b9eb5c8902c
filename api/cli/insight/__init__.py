"""`insight`."""

import typer

from api.cli.insight import counts, studies

app = typer.Typer(help="Trends, quality, keywords, names and the shape of the topics.", no_args_is_help=True)
app.add_typer(counts.app)
app.add_typer(studies.app)
