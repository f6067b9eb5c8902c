"""Finding a transformers model, and fetching it on first use."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import torch
import transformers
from huggingface_hub import constants

from curation.errors import TermtideError
from curation.host import SharedSetting
from curation.pretrained.devices import chosen_device
from curation.pretrained.hub import Source

_LONGEST_INPUT = 1024
# A fast tokeniser changes its own state when it truncates, and fails if two threads use it at once.
IN_USE = threading.RLock()


@SharedSetting
@contextmanager
def quietly() -> Iterator[None]:
    """Silence the advice and the progress bars of both transformers libraries during the block."""
    log = transformers.logging
    verbosity, other = log.get_verbosity(), logging.getLogger("sentence_transformers")
    level = other.level
    log.set_verbosity_error()
    other.setLevel(logging.ERROR)
    hook = log.set_tqdm_hook(lambda bar, arguments, options: bar(*arguments, **options | {"disable": True}))
    try:
        yield
    finally:
        log.set_verbosity(verbosity)
        other.setLevel(level)
        log.set_tqdm_hook(hook)


@quietly
def fetched[T](load: Callable[..., T], name: str, role: str) -> T:
    """Load a model from its folder or the hub's cache, fetching whatever is missing or damaged there.

    `load` takes a path, `revision` and `local_files_only`. The `role` names the model in an error.
    """
    # httpcore2 fails to connect with a timeout of more than 2**31 ms, which is how one asks the hub's client for none.
    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, 2**31 // 1000)
    source = Source.of(name)
    try:
        return _fetched(load, source)
    except TermtideError:
        raise
    except Exception as error:  # noqa: BLE001 (tokenizers has no narrower class)
        cause = error
    # A mirror may serve only the newest revision, and a machine without a network has what it fetched earlier.
    with suppress(Exception):
        if source.is_commit:
            model = _fetched(load, Source(source.path))
            logging.getLogger(__name__).warning(
                "%s is not available at revision %s, so its main branch is used.", *source
            )
            return model
    raise TermtideError(f"The {role} {name!r} cannot be loaded or fetched: {cause} {_remedy(source)}") from cause


def _remedy(source: Source) -> str:
    if Path(source.path).exists():
        return "If its folder is damaged, save it again with `termtide models save`."
    if snapshot := source.snapshot():
        return f"If its copy is damaged, delete {snapshot.parents[1]} and run this again with a network."
    return "Check its name and the network."


def check_vocabulary(tokenizer: Any, config: Any) -> None:
    """Raise if the tokeniser's files are missing, for transformers then makes up one that knows no word."""
    if 2 * len(tokenizer) < getattr(config, "vocab_size", 0):
        raise OSError("its tokeniser's files are missing.")


def _fetched[T](load: Callable[..., T], source: Source) -> T:
    source.mend()
    # A model that is here already is not worth a round of requests to the hub.
    with suppress(OSError, ValueError):
        if source.snapshot():
            return load(source.path, revision=source.revision, local_files_only=True)
    return load(source.path, revision=source.revision, local_files_only=False)


def load_model(kind: Any, name: str, role: str) -> tuple[Any, Any]:
    """Load and return a tokeniser and its model. `kind` is one of the Auto classes of transformers."""

    def load(path: str, **options: Any) -> tuple[Any, Any]:
        model, report = kind.from_pretrained(path, dtype=torch.float32, output_loading_info=True, **options)
        # transformers would fill what is missing with random numbers.
        if report["missing_keys"]:
            raise TermtideError(f"The {role} {name!r} was not trained for this task. Choose another.")
        check_vocabulary(tokenizer := transformers.AutoTokenizer.from_pretrained(path, **options), model.config)
        return tokenizer, model.to(chosen_device()).eval()

    return fetched(load, name, role)


def longest_input(tokenizer: Any) -> int:
    """Return the most word pieces that the model takes, capped since some tokenisers claim to have no limit."""
    return int(min(tokenizer.model_max_length, _LONGEST_INPUT))
