"""Parsing XML without fetching anything. The only entities that are expanded are RDF/XML's abbreviations."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any

from lxml import etree

from curation.errors import InputError
from curation.files.sources import File

XML_LANG = "{http://www.w3.org/XML/1998/namespace}lang"
_PROLOG = 2**16
# RDF/XML often abbreviates namespaces by entities. These are short, and refer to no other entity or file.
_ABBREVIATED = re.compile(r"[^&%<]{1,300}")


class MisplacedError(Exception):
    """A fault in an XML file. Its arguments are the line number and the message."""


@contextmanager
def opened(file: File) -> Iterator[IO[bytes]]:
    """Open a file, and turn what goes wrong in parsing it into an `InputError` that names the line."""
    try:
        with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.read_bytes()) as stream:
            yield stream
    except OSError as error:
        raise InputError(f"{file}: {error.strerror or error}.") from error
    except etree.XMLSyntaxError as error:
        line = error.lineno or 1
        hint = " If that line names an encoding, see that the file is saved in it." * (line == 1)
        raise InputError(f"{file}, line {line}: This is not well-formed XML ({error.msg}).{hint}") from error
    except MisplacedError as error:
        raise InputError(f"{file}, line {error.args[0]}: {error.args[1]}") from error


def root_name(stream: IO[bytes]) -> str:
    """Return the name of the outermost element, or refuse a file that declares entities other than abbreviations.

    Call it before parsing any more, since lxml expands entities in attributes whatever it is told.
    """
    _, root = next(_parser(stream, "start", None))
    dtd, name = root.getroottree().docinfo.internalDTD, name_of(root.tag)
    entities = [] if dtd is None else dtd.entities()
    if any(name != "RDF" or one.system_url or not _ABBREVIATED.fullmatch(one.content or "") for one in entities):
        stream.seek(0)
        before, found, _ = stream.read(_PROLOG).replace(b"\0", b"").partition(b"<!ENTITY")
        line = before.count(b"\n") + 1 if found else 1
        raise MisplacedError(line, "The file declares XML entities, which are not expanded. Write their text out.")
    return name


def elements(stream: IO[bytes], *names: str) -> Iterator[Any]:
    """Yield the elements with these names, in any namespace, each as soon as it is parsed."""
    parser = _parser(stream, "end", [f"{{*}}{name}" for name in names], "internal" if names == ("RDF",) else False)
    for _, element in parser:
        # If the file names a DTD, lxml only warns of an undeclared entity, and the text would be missing.
        for warning in parser.error_log:
            if warning.type_name.endswith("UNDECLARED_ENTITY"):
                message = f"{warning.message}, and no DTD is ever fetched. Write its text out."
                raise MisplacedError(warning.line, message)
        yield element


@lru_cache(maxsize=1024)
def name_of(tag: object) -> str:
    """Return a tag without its namespace."""
    return str(tag).rpartition("}")[2]


def _parser(stream: IO[bytes], event: Any, tags: list[str] | None, expand: Any = False) -> Any:
    stream.seek(0)
    return etree.iterparse(
        stream, (event,), tag=tags, resolve_entities=expand, no_network=True, remove_comments=True, remove_pis=True
    )
