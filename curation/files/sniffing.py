"""Telling a table from prose, in a text file whose name does not say which it is."""

import re
from collections.abc import Callable, Collection
from statistics import mode

from curation.files.decoding import opening
from curation.files.grids import RARE_IN_PROSE, SEPARATORS, UNUSUAL_SEPARATORS, WHOLE_KEY, Quoting, first_rows, undrawn
from curation.files.headers import ROWS_LOOKED_AT, column_name, find_header, is_label
from curation.files.records import is_json
from curation.files.sources import File

_MOST_TITLES = 8
_SENTENCE = re.compile(r"\s\S+\s\S+\s\S+[.!?](?:\s|$)")
_SEPARATED = re.compile(r"[,;][^\s\d]")
# How the lines of a list, a timeline or a form begin.
_MARK = re.compile(r"\W+|o|\(?(?:\d+|[a-z]|[ivx]+)[.)]|\d\.\d\d?(?:\.\d)?|\d\d?:\d\d.{0,9}|.*:")


def is_table(file: File, wanted: Collection[str], is_usual: Callable[[str], bool], encoding: str | None) -> bool | None:
    """Return whether a file is separated values or JSON from its start, or None if it may as well be one text.

    Wanted and usual column names show that a row is a header.
    """
    text = undrawn(opening(file, encoding))
    first, _, rest = text.strip().partition("\n")
    if column_name(first) in wanted and "\n" in rest and "\n\n" not in rest:
        return True
    # A report may begin by quoting a program's message.
    if is_json(text) and text.rstrip().rpartition("\n")[2].lstrip()[0] in '{}[]"':
        return True
    verdicts = {
        _verdict(text, separator, quoting, wanted, is_usual)
        for separator in SEPARATORS + UNUSUAL_SEPARATORS
        if separator in text
        for quoting in Quoting
    }
    return True in verdicts or (None if None in verdicts and not _is_mostly_prose(text) else False)


def _is_mostly_prose(text: str) -> bool:
    """Return whether paragraphs of sentences outweigh the rest, as in a report that has a table in it."""
    paragraphs = (one for one in text.split("\n\n") if not any(mark in one for mark in RARE_IN_PROSE))
    prose = (one for one in paragraphs if _SENTENCE.search(one) and not _SEPARATED.search(one))
    return sum(map(len, prose)) * 2 > len(text)


def _verdict(
    text: str, separator: str, quoting: Quoting, wanted: Collection[str], is_usual: Callable[[str], bool]
) -> bool | None:
    rows = [row for row in first_rows(text, separator, ROWS_LOOKED_AT, quoting) if any(map(str.strip, row))]
    header = find_header(rows, wanted, is_usual)
    is_wide = separator in RARE_IN_PROSE and header.merit.labels > 2 and header.row > 0
    is_headed = (header.merit.is_known or is_wide) and all(map(is_label, filter(None, header.names)))
    if is_headed and is_wide and len(rows) == 1:
        return header.merit.is_known
    titles, body = (rows[: header.row - 1], rows[header.row :]) if is_headed else ([], rows)
    width = len(rows[header.row - 1]) if is_headed else mode([*map(len, body)] or [0])
    fitting = [row for row in body if len(row) == width]
    if width < 2 or not fitting or _is_form_or_list(rows[len(titles) :], is_headed, is_usual):
        return False
    # Some programs leave out the empty cells at a row's end, but a line without a separator is no row.
    is_regular = sum(len(row) > 1 for row in body) >= 0.9 * len(body) and len(fitting) * 2 >= len(body)
    # In prose, a space follows each comma.
    is_spaced = separator not in RARE_IN_PROSE and f"{rows[len(titles)][0]}{separator} " in text
    under = fitting[not is_headed and bool(header.row) :]
    has_keys = any(all(WHOLE_KEY.fullmatch(cell.strip()) for cell in cells) for cells in zip(*under, strict=True))
    if not is_headed:
        is_filled = sum(sum(map(bool, row)) > 1 for row in fitting) * 2 > len(body)
        if not (is_regular and is_filled and fitting[1:]) or is_spaced or separator in UNUSUAL_SEPARATORS:
            return False
        # Unknown names over rows that all fit them.
        is_named = header.row == 1 and len(fitting) == len(body) > 2 and all(map(is_label, header.names))
        if is_named and separator not in RARE_IN_PROSE:
            return True if has_keys or width > 2 or text.startswith('"') else None
        return has_keys or (None if separator in RARE_IN_PROSE else False)
    if is_spaced and not has_keys:
        return False
    if len(titles) > _MOST_TITLES or any(_SENTENCE.search(separator.join(row)) for row in titles):
        # A report that ends in a table, or a table under a long title.
        return None if is_regular and _length(titles) * 2 < _length(body) else False
    if is_regular or (header.merit.is_wanted and width > 2):
        return True
    return None if len(fitting) * 2 >= len(body) else False


def _is_form_or_list(rows: list[list[str]], is_headed: bool, is_usual: Callable[[str], bool]) -> bool:
    """Return whether the rows' first cells are the names of a form's fields, or the marks of a list or a timeline."""
    firsts = [column_name(row[0]) for row in rows if len(row) > 1]
    marks = [bool(_MARK.fullmatch(name)) for name in firsts]
    if is_headed and not marks[0] and len(rows[0]) > 2:
        return False
    return sum(map(is_usual, set(firsts))) > 1 or (sum(marks) * 2 > len(marks) and (marks[0] or not is_headed))


def _length(rows: list[list[str]]) -> int:
    return sum(len(cell) for row in rows for cell in row)
