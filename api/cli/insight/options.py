"""What the commands of `insight` share."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Annotated, Any

import typer

from api.cli.options import Format
from api.cli.output import columns_of, write_list
from curation import Status

_SHARES = ("share", "baseline_share", "of_topic", "of_category", "support", "real", "shuffled")
# With a table's two decimals, most shares would be 0.00, and estimates would seem exact.
_FORMATS = dict.fromkeys(_SHARES, ".1%") | dict.fromkeys(("estimate", "low", "high"), ".0f")
ByOption = Annotated[
    str | None,
    typer.Option(help="month, quarter, year, batch, site, or another column. Default: periods that suit the dates."),
]
WhichOption = Annotated[
    Status | None,
    typer.Option(metavar="accepted|pending", help="Topics or candidates. Default: accepted, if any topic is."),
]
TopicOption = Annotated[str | None, typer.Option(metavar="ID|NAME", help="Only this topic.")]


def write_rows(rows: Sequence[Any], kind: type, form: Format, limit: int | None, wide: Iterable[str] = ()) -> None:
    """Write results to standard output. A table has shares in percent, and leaves out the `wide` columns."""
    shown = [_formatted(row) for row in rows] if form is Format.TABLE else rows
    write_list(shown, limit, form, kind, columns_of(kind, without=wide))


def _formatted(row: Any) -> Any:
    given = ((name, getattr(row, name, None)) for name in _FORMATS)
    return replace(row, **{name: format(value, _FORMATS[name]) for name, value in given if value is not None})
