"""The options that commands of several subjects take."""

from enum import StrEnum
from typing import Annotated

import typer

from curation.reports.options import HELP

SCREENFUL = 50
NO_LIMIT = 10**9


class Format(StrEnum):
    TABLE = "table"
    JSONL = "jsonl"
    CSV = "csv"
    EXCEL_CSV = "excel-csv"
    XLSX = "xlsx"


FormatOption = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to write the list.")]
EncodingOption = Annotated[str | None, typer.Option(metavar="NAME", help=HELP["encoding"])]
LimitOption = Annotated[
    int | None,
    typer.Option(min=0, max=NO_LIMIT, help=f"The most rows. Default: {SCREENFUL} on a terminal, otherwise all."),
]
SearchOption = Annotated[str | None, typer.Option(metavar="WORDS", help="Only what has all of these words.")]
BatchOption = Annotated[str | None, typer.Option(help="Only what occurs in this batch.")]
NewestBatchOption = Annotated[str | None, typer.Option(help="Default: the newest.")]
ReportsArgument = Annotated[list[str] | None, typer.Argument(help="Reports' ids.", show_default=False)]
ReportOption = Annotated[str | None, typer.Option(metavar="ID", help="Only this report.")]
TopicOption = Annotated[str | None, typer.Option(metavar="ID|NAME", help="Only this topic's reports.")]
SiteOption = Annotated[str | None, typer.Option(help="Only this site's, with its units, or this group of sites'.")]
AssetOption = Annotated[str | None, typer.Option(metavar="TAG", help="Only this asset's.")]
SinceOption = Annotated[str | None, typer.Option(metavar="YYYY[-MM[-DD]]", help="Only from then on.")]
UntilOption = Annotated[str | None, typer.Option(metavar="YYYY[-MM[-DD]]", help="Only up to and including then.")]
ReviewerOption = Annotated[str | None, typer.Option(help="Who decided. Default: your login name.")]
TextColumnOption = Annotated[str, typer.Option(help="The column that holds each report's text. Default: as found.")]
