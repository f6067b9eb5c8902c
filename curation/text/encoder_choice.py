"""Choosing the fastest sound way to run an encoder on this machine."""

import logging
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Protocol

from tokenizers import Tokenizer

from curation.pretrained.cache import cached
from curation.pretrained.devices import chosen_device
from curation.pretrained.hub import Source
from curation.text.encoder_runtime import DETAILS, NETWORK, OnnxNetwork
from curation.text.passages import Floats

# Raise it when `encoder_export` comes to write something else.
_EXPORT_VERSION = 3


class Network(Protocol):
    """A way to run an encoder. `prompts` has those for a `query` and a `document`, and `revision` the hub's commit."""

    tokenizer: Tokenizer
    prompts: dict[str, str]
    revision: str | None

    def run(self, windows: list[list[int]]) -> Iterator[tuple[Floats, Floats]]:
        """Yield each window's own vector and those of its word pieces. The work may go on in the background."""


def load_network(name: str, layer: int = 0) -> Network:
    """Load the model on the chosen accelerator, if any, and otherwise its 8-bit export, which is made once a machine.

    Without a sound export, PyTorch runs the model on the CPU. Given a `layer`, all its vectors come from that one.
    """
    if (device := chosen_device()) != "cpu":
        return _in_torch(name, device, layer)
    source = Source.of(name)
    try:
        if not source.is_commit and not Path(name).exists():
            source = source._replace(revision=_in_torch(name).revision)
        exported = cached(_cache_key(source, layer), partial(_export, source, layer), _load_export)
    except (OSError, subprocess.CalledProcessError) as error:
        _warn(f"its export failed: {error}")
        exported = None
    return exported or _in_torch(name, layer=layer)


def _in_torch(name: str, device: str = "cpu", layer: int = 0) -> Network:
    # sentence-transformers takes seconds to import, and an export runs without it.
    from curation.text.encoder_model import TorchNetwork

    return TorchNetwork(name, device, layer)


def _cache_key(source: Source, layer: int = 0) -> str:
    """Return a key that changes when the model does: its revision, or for a folder its files' sizes and times."""
    files = sorted(file.resolve() for file in Path(source.path).rglob("*") if file.is_file())
    stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files]
    key = f"encoder-{_EXPORT_VERSION}-{sha256(repr((*source, stamps)).encode()).hexdigest()[:16]}"
    return f"{key}-{layer}" if layer else key


def _export(source: Source, layer: int, folder: Path) -> None:
    name = "@".join(filter(None, source))
    _in_torch(name)  # Fetches it, or says what is wrong with it.
    command = [sys.executable, "-P", "-m", "curation.text.encoder_export", name, str(folder), str(layer)]
    subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
    if not (folder / NETWORK).exists():
        _warn("it could not be quantised to 8 bits.")


def _load_export(folder: Path) -> Network | None:
    """Load the export, or return None if the model was found to have no sound one. Raise if it was never tried."""
    (folder / DETAILS).stat()
    return OnnxNetwork(folder) if (folder / NETWORK).exists() else None


def _warn(cause: str) -> None:
    logging.getLogger(__name__).warning("The encoder runs several times slower, since %s", cause)
