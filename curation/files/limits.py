"""Limits on how much is read. Each is far above real use, and is checked before or during the work it bounds."""

from curation.errors import InputError

MEGABYTE = 2**20
FILE_BYTES = 250 * MEGABYTE
UNPACKED_BYTES = 1000 * MEGABYTE
# The markup of a Word document takes some forty times its size in memory.
WORD_MARKUP_BYTES = 50 * MEGABYTE
FILES_IN_ARCHIVE = 100_000
ARCHIVE_DEPTH = 3
JSON_DEPTH = 50
HTML_DEPTH = 2000
MAIL_DEPTH = 20
MAIL_PARTS = 1000
MAIL_LINES = 5_000_000
ROWS = 1_048_576
COLUMNS = 16_384
SHEET_CELLS = 30_000_000
PDF_PAGES = 10_000
# For the process that reads a PDF or a workbook. A workbook may also take so many times its file's size.
READING_BYTES = 1000 * MEGABYTE
READING_SECONDS = 600
WORKBOOK_GROWTH = 30
REPORT_CHARACTERS = 10_000_000


def megabytes(size: int) -> str:
    return f"{size // MEGABYTE:,} MB"


def check_rows(place: object, rows: int) -> None:
    if rows > ROWS:
        raise InputError(f"{place}: it has more than {ROWS:,} rows, the limit. Split it.")


def check_length(place: object, characters: int) -> None:
    if characters > REPORT_CHARACTERS:
        raise InputError(f"{place}: it has more than {REPORT_CHARACTERS:,} characters, the limit for one report.")
