"""Finding a transformers model, and fetching it on first use."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import torch
import transformers
from safetensors import SafetensorError

from curation.errors import TermtideError

_LONGEST_INPUT = 1024
_UNREADABLE = OSError, ValueError, SafetensorError
# A fast tokeniser changes its own state when it truncates, and fails if two threads use it at once.
IN_USE = threading.RLock()


def fetched[T](load: Callable[..., T], name: str, role: str) -> T:
    """`load` takes the name and `local_files_only`. The `role` names the model in an error."""
    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    # A model that is here already is not worth a round of requests to the hub.
    with suppress(*_UNREADABLE):
        return load(name, local_files_only=True)
    try:
        return load(name, local_files_only=False)
    except _UNREADABLE as error:
        raise TermtideError(f"The {role} {name!r} cannot be loaded or fetched: {error}") from error


def load_model(kind: Any, name: str, role: str) -> tuple[Any, Any]:
    """The tokeniser and the model. `kind` is one of the Auto classes of transformers."""

    def load(name: str, **options: Any) -> tuple[Any, Any]:
        model, report = kind.from_pretrained(name, dtype=torch.float32, output_loading_info=True, **options)
        # transformers would fill what is missing with random numbers.
        if report["missing_keys"]:
            raise TermtideError(f"The {role} {name!r} was not trained for this task. Choose another.")
        model.to(torch.accelerator.current_accelerator(check_available=True) or "cpu")
        return transformers.AutoTokenizer.from_pretrained(name, **options), model.eval()

    return fetched(load, name, role)


def longest_input(tokenizer: Any) -> int:
    """In word pieces. Some tokenisers claim that there is no limit."""
    return int(min(tokenizer.model_max_length, _LONGEST_INPUT))
