"""Choosing the fastest sound way to run an encoder on this machine."""

import logging
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Protocol

from filelock import FileLock
from platformdirs import user_cache_path
from tokenizers import Tokenizer

from curation.text.encoder_runtime import NETWORK, OnnxNetwork
from curation.text.passages import Floats

# Raise it when `encoder_export` comes to write something else.
_EXPORT_VERSION = 2


class Network(Protocol):
    tokenizer: Tokenizer

    def run(self, windows: list[list[int]]) -> Iterator[tuple[Floats, Floats]]:
        """For each window, its own vector and those of its pieces. The work may go on beside the caller's."""


def load_network(name: str) -> Network:
    if not _has_accelerator():
        folder = user_cache_path("termtide") / f"encoder-{_EXPORT_VERSION}-{_identity(name)}"
        if not folder.exists():
            _export(name, folder)
        if (folder / NETWORK).exists():
            return OnnxNetwork(folder)
    return _in_torch(name)


def _has_accelerator() -> bool:
    """PyTorch takes a second to import, which a build for the CPU alone can be spared."""
    if version("torch").endswith("+cpu"):
        return False
    import torch

    return torch.accelerator.is_available()


def _in_torch(name: str) -> Network:
    # sentence-transformers takes seconds to import, and an export runs without it.
    from curation.text.encoder_model import TorchNetwork

    return TorchNetwork(name)


def _identity(name: str) -> str:
    """A folder's files can be replaced. A model from the hub is fetched only once."""
    files = sorted(file.resolve() for file in Path(name).rglob("*") if file.is_file())
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    return sha256(repr((name, stamps)).encode()).hexdigest()[:16]


def _export(name: str, folder: Path) -> None:
    """Once a machine. If it is cut short, or the cache cannot be written, the next process tries again."""
    _in_torch(name)  # Fetches it, or says what is wrong with it.
    try:
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():
                (made := Path(scratch) / "export").mkdir()
                command = [sys.executable, "-P", "-m", "curation.text.encoder_export", name, str(made)]
                subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
                made.rename(folder)
                if not (folder / NETWORK).exists():
                    _warn("it has no sound export to 8 bits.")
    except (OSError, subprocess.CalledProcessError) as error:
        _warn(f"its export failed: {error}")


def _warn(cause: str) -> None:
    logging.getLogger(__name__).warning("The encoder runs several times slower, since %s", cause)
