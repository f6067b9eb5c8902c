"""Opening ZIP files within limits. Workbooks and Word documents are ZIP files too."""

import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from curation.errors import InputError
from curation.files import limits
from curation.files.sources import File, Upload, bytes_of, check_size

_DAMAGE = (BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)
_ENCRYPTED = 1
_MEMBER = b"PK\x01\x02"


class Allowance:
    """A running count of the bytes and files that one file unpacks to, including the archives inside it."""

    def __init__(self, file: File) -> None:
        self._file, self._bytes, self._files = file, 0, 0

    def spend(self, members: list[ZipInfo]) -> None:
        """Count these members and their declared sizes, and raise `InputError` past a limit."""
        self._bytes += sum(member.file_size for member in members)
        self.count(len(members))
        if self._bytes > limits.UNPACKED_BYTES:
            most = limits.megabytes(limits.UNPACKED_BYTES)
            raise InputError(f"{self._file}: it unpacks to more than {most}, the limit. Split it.")

    def count(self, files: int) -> None:
        """Count this many more files, and raise `InputError` past the limit."""
        self._files += files
        if self._files > limits.FILES_IN_ARCHIVE:
            raise InputError(f"{self._file}: it holds more than {limits.FILES_IN_ARCHIVE:,} files, the limit.")


@contextmanager
def opened(file: File, kind: str, allowance: Allowance | None = None) -> Iterator[ZipFile]:
    """Open a ZIP file, refusing one that is too large, locked or damaged. `kind` names it in messages.

    The declared sizes can be trusted, since `zipfile` returns nothing past them.
    """
    content = bytes_of(file)
    # Counted first, since the list of a million members takes a gigabyte.
    Allowance(file).count(content.count(_MEMBER))
    try:
        with ZipFile(io.BytesIO(content)) as archive:
            (allowance or Allowance(file)).spend(archive.infolist())
            for member in archive.infolist():
                if member.flag_bits & _ENCRYPTED:
                    raise InputError(f"{file}: it is locked with a password. Save it without one.")
                # With the other methods, `zipfile` unpacks everything before it looks at the size.
                if member.compress_type not in {ZIP_STORED, ZIP_DEFLATED}:
                    raise InputError(
                        f"{file}: it is not compressed with Deflate, the only method that is read. Zip it again."
                    )
            yield archive
    except _DAMAGE as error:
        raise InputError(f"{file}: this is not {kind}, or it is locked or damaged ({error}).") from error


def checked_package(file: File, kind: str, markup_bytes: int) -> io.BytesIO:
    """Return an Office file's bytes, having checked that a library can safely unpack all of it."""
    with opened(file, kind) as archive:
        markup = sum(member.file_size for member in archive.infolist() if member.filename.endswith((".xml", ".rels")))
        if markup > markup_bytes:
            raise InputError(f"{file}: its text unpacks to more than {limits.megabytes(markup_bytes)}, the limit.")
        if damaged := archive.testzip():
            raise BadZipFile(f"bad checksum in {damaged}")
        assert isinstance(archive.fp, io.BytesIO)
        return archive.fp


def unpacked(file: File, archive: ZipFile, member: ZipInfo) -> Upload:
    """Return one member of the archive as a file in memory."""
    place = f"{file}/{member.filename}"
    check_size(place, member.file_size)
    with archive.open(member) as stream:
        # One byte more reaches the end, where the checksum is compared.
        return Upload(place, stream.read(member.file_size + 1))
