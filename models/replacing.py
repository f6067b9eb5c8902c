"""Writing a file so that a full disk or a crash leaves the earlier one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(file: Path, prefix: str) -> Iterator[Path]:
    """Gives the file to write, in a folder of that prefix. It takes the other's place once it is on the disk."""
    with TemporaryDirectory(dir=file.parent, prefix=prefix) as folder:
        yield (unfinished := Path(folder, "unfinished"))
        with unfinished.open("rb+") as written:
            os.fsync(written.fileno())
        unfinished.replace(file)
