"""Decoding a file's bytes as text, and normalising that text."""

import re
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from curation.errors import InputError
from curation.files.sources import File, bytes_of

# With any other code page to choose from, chardet misreads some Windows-1252 files that have only an accent or two.
_FOUND = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
_ODD_WORD = re.compile(r"(?<![^\s,;\"])[^\s,;\"]{0,30}[^\x00-\x7f][^\s,;\"]{0,30}")
_COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
_OPENING_BYTES = 2**17
_REMEDY = "name its encoding with --encoding, such as cp1250 or mac-roman, or save it as UTF-8."


class Decoded(NamedTuple):
    """A file's text. `doubt` is a warning for the user, if the file is not Unicode and its encoding was guessed."""

    text: str
    doubt: str


def decode(file: File, encoding: str | None = None) -> Decoded:
    """Return a file's text with Unix line ends, detecting the encoding if none is given."""
    check_encoding(encoding)
    content = bytes_of(file)
    used = encoding or _encoding_of(content)
    if not used:
        raise InputError(f"{file}: this is not a text file. If it is one, name its encoding: --encoding utf-8.")
    try:
        text = content.decode(used)
    except UnicodeError as error:
        line = content.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InputError(f"{file}, line {line}: it is not in the encoding {used}. To read it, {_REMEDY}") from error
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")
    # Files that were joined end to end each bring their byte-order mark.
    text = text.replace("\n\ufeff", "\n")
    if encoding or used.startswith("utf") or text.isascii() or not (word := _ODD_WORD.search(text)):
        return Decoded(text, "")
    return Decoded(text, f"it was read as {used}, which gives {word[0]!r}. If that is wrong, {_REMEDY}")


def opening(file: File, encoding: str | None = None) -> str:
    """Return the whole lines at a file's start, well enough decoded to show its form, or "" if it is no text."""
    try:
        with file.open("rb") if isinstance(file, Path) else BytesIO(file.read_bytes()) as stream:
            content = stream.read(_OPENING_BYTES)
    except OSError:
        return ""
    used = encoding or _encoding_of(content)
    text = content.decode(used, "replace").removeprefix("\ufeff") if used else ""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\x00", "")
    return text if len(content) < _OPENING_BYTES else text.rpartition("\n")[0]


def check_encoding(name: str | None) -> None:
    """Raise `InputError` if no text encoding has this name."""
    try:
        b" ".decode(name or "utf-8", "replace")
    except (LookupError, ValueError) as error:
        raise InputError(f"No encoding is called {name!r}. Try cp1250, mac-roman or utf-8.") from error


def tidied(text: str) -> str:
    """Normalise what no reader sees: how accents, spaces and line ends are stored, NULs and terminal colour codes."""
    text = _COLOUR.sub("", text).replace("\x00", "").replace("\r\n", "\n").replace("\xa0", " ")
    return normalize("NFC", text).strip()


def _encoding_of(content: bytes) -> str | None:
    from chardet import detect

    return detect(content, include_encodings=_FOUND, compat_names=False, max_bytes=len(content) + 1)["encoding"]
