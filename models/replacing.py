"""Writing a file so that a full disk or a crash leaves the earlier one as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def replacing(file: Path, prefix: str) -> Iterator[Path]:
    """Yield a temporary path to write, in a folder with that prefix. Once on the disk, it replaces `file`."""
    with TemporaryDirectory(dir=file.parent, prefix=prefix) as folder:
        yield (unfinished := Path(folder, "unfinished"))
        with unfinished.open("rb+") as written:
            os.fsync(written.fileno())
        unfinished.replace(file)
