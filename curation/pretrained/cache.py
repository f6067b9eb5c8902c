"""Termtide's own cache of models, whose folders are made again when they are damaged."""

import json
import shutil
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock
from platformdirs import user_cache_path

_CHECKSUMS = "checksums.json"


def cached[T](name: str, make: Callable[[Path], None], load: Callable[[Path], T]) -> T:
    """Load the cache's folder of that name, which `make` first fills if it is missing or damaged.

    It raises `OSError` if the cache cannot be written. A folder that could not be replaced stays as it was.
    """
    folder = user_cache_path("termtide") / name
    # The libraries share no class of error for a file that they cannot read.
    with suppress(Exception):
        return load(_checked(folder))
    with FileLock(f"{folder}.lock"):
        # Another process may have made it meanwhile.
        with suppress(Exception):
            return load(_checked(folder))
        with TemporaryDirectory(dir=folder.parent) as scratch:
            (made := Path(scratch, name)).mkdir()
            make(made)
            (made / _CHECKSUMS).write_text(json.dumps(_checksums(made)))
            shutil.rmtree(folder, ignore_errors=True)
            made.rename(folder)
    return load(folder)


def _checked(folder: Path) -> Path:
    """Return the folder, or raise if its files do not match their checksums, since damaged weights may still load.

    A folder from release 0.1.0 has no checksums, and passes.
    """
    if (file := folder / _CHECKSUMS).exists() and json.loads(file.read_text()) != _checksums(folder):
        raise OSError(f"{folder} is damaged.")
    return folder


def _checksums(folder: Path) -> dict[str, int]:
    files = (file for file in folder.rglob("[!.]*") if file.is_file() and file.name != _CHECKSUMS)
    return {file.relative_to(folder).as_posix(): zlib.crc32(file.read_bytes()) for file in files}
