"""Files on a disk or in memory."""

import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Protocol, Self

from curation.errors import InputError
from curation.files import limits

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


class File(Protocol):
    """A path, or a file that is held in memory. Messages name it by `str`."""

    @property
    def name(self) -> str: ...
    @property
    def stem(self) -> str: ...
    @property
    def suffix(self) -> str: ...
    def read_bytes(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Upload:
    """A file that is held in memory. `path` is what its owner calls it, and is never opened."""

    path: str
    content: bytes = field(repr=False)

    @classmethod
    def sent(cls, name: str, content: bytes) -> Self:
        """Return an upload under its bare file name, since some browsers send the whole path, with either slash."""
        return cls(_UNSTORABLE.sub("\ufffd", PureWindowsPath(name).name), content)

    def __str__(self) -> str:
        return self.path

    @property
    def name(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def stem(self) -> str:
        return PurePosixPath(self.path).stem

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix

    def read_bytes(self) -> bytes:
        return self.content


def bytes_of(file: File) -> bytes:
    """Return a file's bytes, or raise `InputError` if it is unreadable or too large."""
    try:
        if not isinstance(file, Path):
            content = file.read_bytes()
        else:
            check_size(file, size := file.stat().st_size)
            with file.open("rb") as stream:
                # A pipe has no size, and may have no end.
                content = stream.read(-1 if size or file.is_file() else limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}.") from error
    check_size(file, len(content))
    return content


def check_size(file: object, size: int) -> None:
    if size > limits.FILE_BYTES:
        raise InputError(f"{file}: it is larger than {limits.megabytes(limits.FILE_BYTES)}, the limit. Split it.")
