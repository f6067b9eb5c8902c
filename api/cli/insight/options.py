"""What the commands of `insight` share."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

import typer

from api.cli.output import Format, columns_of, write_list
from curation import Status

ByOption = Annotated[
    str | None,
    typer.Option(help="month, quarter, year, batch, site, or another column. Default: periods that suit the dates."),
]
WhichOption = Annotated[
    Status | None,
    typer.Option(metavar="accepted|pending", help="Topics or candidates. Default: accepted, if any topic is."),
]
TopicOption = Annotated[str | None, typer.Option(metavar="ID", help="Only this topic.")]


def write_rows(rows: Sequence[Any], kind: type, form: Format, limit: int | None, wide: Iterable[str] = ()) -> None:
    """A table leaves out the `wide` columns."""
    write_list(lambda most: rows[:most], limit, form, columns_of(kind), columns_of(kind, without=wide))
