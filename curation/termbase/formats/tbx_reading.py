"""Reading TBX 2019, in both styles, and TBX 2008, one entry at a time."""

import io
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from lxml import etree

from curation.errors import InputError
from curation.tables import File
from curation.termbase.entries import one_line
from curation.termbase.formats.parcels import Cited, Incoming, Placed
from curation.termbase.formats.tbx_entries import MisplacedError, read_entry, text_of
from curation.termbase.formats.tbx_fields import plain_id

_ENTRIES = ("{*}conceptEntry", "{*}termEntry")
_ROOTS = ("tbx", "martif")
_PROLOG = 2**16


def read_tbx(file: File) -> Incoming:
    back_matter: list[Cited] = []
    return Incoming(_entries(file, back_matter), back_matter)


def _entries(file: File, back_matter: list[Cited]) -> Iterator[Placed]:
    try:
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.read_bytes()) as stream:
            _check_opening(stream)
            parser, name = _parser(stream, "end", (*_ENTRIES, "{*}refObject")), str(file)
            for _, element in parser:
                _refuse_warnings(parser)
                if _is_cited(element.tag):
                    back_matter.append(_cited(element))
                    continue
                yield Placed(f"{name}, line {element.sourceline}", read_entry(element))
                element.clear()
                while element.getprevious() is not None:
                    del element.getparent()[0]
            _refuse_warnings(parser)
            for stray in parser.root.iter("{*}term"):
                raise MisplacedError(stray.sourceline, "This term is in no conceptEntry or termEntry.")
    except OSError as error:
        raise InputError(f"{file}: {error.strerror or error}.") from error
    except etree.XMLSyntaxError as error:
        line = error.lineno or 1
        hint = " If that line names an encoding, see that the file is saved in it." * (line == 1)
        raise InputError(f"{file}, line {line}: This is not well-formed XML ({error.msg}).{hint}") from error
    except MisplacedError as error:
        raise InputError(f"{file}, line {error.args[0]}: {error.args[1]}") from error


def _parser(stream: IO[bytes], event: Any, tags: tuple[str, ...] | None) -> Any:
    stream.seek(0)
    return etree.iterparse(
        stream, (event,), tag=tags, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )


def _check_opening(stream: IO[bytes]) -> None:
    """Entities are refused before anything is read, since lxml expands those in attributes whatever it is told."""
    _, root = next(_parser(stream, "start", None))
    if (dtd := root.getroottree().docinfo.internalDTD) is not None and dtd.entities():
        stream.seek(0)
        before, found, _ = stream.read(_PROLOG).replace(b"\0", b"").partition(b"<!ENTITY")
        line = before.count(b"\n") + 1 if found else 1
        raise MisplacedError(line, "The file declares XML entities, which are never expanded. Write their text out.")
    if (name := root.tag.rpartition("}")[2]) not in _ROOTS:
        raise MisplacedError(root.sourceline, f"This is not TBX: it opens with <{name}>, and not <tbx> or <martif>.")


def _refuse_warnings(parser: Any) -> None:
    """Where a file names a DTD, an unknown entity is only warned of, and its text would be missing."""
    for warning in parser.error_log:
        if warning.type_name.endswith("UNDECLARED_ENTITY"):
            raise MisplacedError(warning.line, f"{warning.message}, and no DTD is ever fetched. Write its text out.")


@lru_cache(maxsize=16)
def _is_cited(tag: str) -> bool:
    return tag.endswith("refObject")


def _cited(element: Any) -> Cited:
    return {
        "section": element.getparent().get("type", ""),
        "id": one_line(plain_id(element.get("id", ""))),
        "items": [[item.get("type"), text_of(item)] for item in element.iter("{*}item")],
    }
