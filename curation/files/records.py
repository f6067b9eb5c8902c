"""Reading JSON and JSON Lines as rows."""

import json
import re
from collections.abc import Collection, Iterator
from itertools import islice
from math import isfinite
from typing import Any

from curation.errors import InputError
from curation.files import limits
from curation.files.jira import document_text, is_document
from curation.files.sources import File

_DECODER = json.JSONDecoder(
    parse_constant=lambda _: None, parse_float=lambda number: float(number) if isfinite(float(number)) else None
)
_NOT_SPACE = re.compile(r"\S")
_SURROGATE = re.compile("[\ud800-\udfff]")
_OPENING = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]{1,200}"\s*:')
_FEWEST_WORDS = 10
# A prefix is repeated for every key under it, so a huge one would fill the memory.
_LONGEST_PREFIX = 300


def is_json(text: str) -> bool:
    """Return whether a text begins as a JSON object does, or a list of them."""
    return bool(_OPENING.match(text))


def records(file: File, text: str, wanted: Collection[str]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each row of a JSON or JSON Lines file with its number: its line, or its place in a list.

    The content tells which format it is, since file names often do not. An object with a `wanted` nested column,
    such as "fields.summary", is a row whatever it lists.
    """
    values = list(islice(_values(file, text), limits.ROWS + 1))
    paths = [name.split(".") for name in wanted if "." in name]
    is_whole = len(values) == 1 and not any(_has(values[0][1], path) for path in paths)
    if is_whole and (listed := _listed(file, values[0][1])) is not None:
        values = list(enumerate(listed, 1))
    # An API answers in pages, which people save one after another.
    if values and _page(values[0][1], paths):
        values = list(enumerate((row for _, value in values for row in _page(value, paths) or [value]), 1))
    limits.check_rows(file, len(values))
    for number, value in values:
        _check(f"{file}, row {number}", value)
        if not isinstance(value, dict | str):
            raise InputError(f"{file}, row {number}: each row must be one JSON object.")
        yield number, value if isinstance(value, dict) else {"text": value}


def flattened(value: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """Return an object's values by their paths: the key "b" of an object under "a" gives "a.b".

    From a list of objects, each path gets the list of their values. A document in Jira's format gives its text.
    """
    flat: dict[str, Any] = {}
    for key, inner in value.items():
        if is_document(inner):
            flat[prefix + key] = document_text(inner)
        elif isinstance(inner, dict):
            flat |= flattened(inner, f"{prefix}{key}"[:_LONGEST_PREFIX] + ".")
        elif isinstance(inner, list) and any(isinstance(item, dict) for item in inner):
            for path, found in (pair for item in inner for pair in flattened({key: item}, prefix).items()):
                if not isinstance(flat.setdefault(path, []), list):
                    flat[path] = [flat[path]]
                flat[path] += found if isinstance(found, list) else [found]
        else:
            flat[prefix + key] = inner
    return flat


def _page(value: Any, paths: list[list[str]]) -> list[Any]:
    """Return an object's list of rows that have one of these paths, unless it is such a row itself."""
    if not isinstance(value, dict) or any(_has(value, path) for path in paths):
        return []
    lists = (inner for inner in value.values() if isinstance(inner, list))
    return next((rows for rows in lists if any(_has(row, path) for row in rows for path in paths)), [])


def _has(value: Any, path: list[str]) -> bool:
    """Return whether an object has this path of keys, which may pass through lists."""
    if not path or not isinstance(value, dict) or path[0] not in value:
        return not path
    inner = value[path[0]]
    return not path[1:] or any(_has(item, path[1:]) for item in (inner if isinstance(inner, list) else [inner]))


def _values(file: File, text: str) -> Iterator[tuple[int, Any]]:
    """Yield each top-level JSON value with the line that it starts on."""
    line, counted, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line, counted = line + text.count("\n", counted, found.start()), found.start()
        place = f"{file}, row {line}"
        try:
            value, end = _DECODER.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            where = f"line {error.lineno}, character {error.colno}"
            raise InputError(f"{place}: this is not JSON ({error.msg}, at {where}).") from error
        except RecursionError as error:
            raise _too_deep(place) from error
        except ValueError as error:
            raise InputError(f"{place}: it holds a number too long to be read.") from error
        yield line, value


def _listed(file: File, value: Any, depth: int = 0) -> list[Any] | None:
    """Return the rows that a JSON value holds, or None if it holds no list of them.

    It may be a list, an object of like objects, or an envelope such as {"count": 2, "results": [...]}.
    """
    if isinstance(value, list):
        return value if not depth or (value and all(isinstance(item, dict) for item in value)) else None
    if not isinstance(value, dict) or depth > 2 or file.suffix.lower() != ".json":
        return None
    # An object with prose of its own is a row, whatever it lists.
    if any(isinstance(one, str) and (key == "text" or one.count(" ") >= _FEWEST_WORDS) for key, one in value.items()):
        return None
    if not depth and len(value) > 1 and all(isinstance(inner, dict) and inner for inner in value.values()):
        keys = [list(inner) for inner in value.values()]
        # As pandas writes a table: by column, and in each by row number.
        if all(some == keys[0] for some in keys) and all(map(str.isdigit, keys[0])):
            return [{name: column[row] for name, column in value.items()} for row in keys[0]]
        if all(some == keys[0] for some in keys):
            return [{"id": key} | row for key, row in value.items()]
    lists = {key: found for key, inner in value.items() if (found := _listed(file, inner, depth + 1))}
    if len(lists) > 1:
        raise InputError(f"{file}: {' and '.join(map(repr, lists))} each hold rows. Save one as a file of its own.")
    return next(iter(lists.values()), None)


def _check(place: str, value: Any, depth: int = 0) -> None:
    """Refuse a value that is nested too deeply or holds a lone surrogate."""
    if isinstance(value, str) and not value.isascii() and _SURROGATE.search(value):
        raise InputError(f"{place}: it holds half of a Unicode surrogate pair, which is not a character.")
    if isinstance(value, dict | list):
        if depth == limits.JSON_DEPTH:
            raise _too_deep(place)
        for inner in (*value, *value.values()) if isinstance(value, dict) else value:
            _check(place, inner, depth + 1)


def _too_deep(place: str) -> InputError:
    return InputError(f"{place}: it is nested more than {limits.JSON_DEPTH} levels deep, the limit.")
