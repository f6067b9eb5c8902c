"""Where PyTorch runs a model."""

import os

from curation.errors import TermtideError

# Not a setting of the workspace, since each of its machines has its own hardware.
_VARIABLE = "TERMTIDE_DEVICE"


def chosen_device() -> str:
    """Return the accelerator that the user has asked for, or else `cpu`, the only device that has been tried."""
    if (device := os.environ.get(_VARIABLE) or "cpu") == "cpu":
        return device
    import torch

    found = torch.accelerator.current_accelerator(check_available=True)
    if not found or found.type != device.partition(":")[0]:
        raise TermtideError(f"{_VARIABLE} is {device!r}, but PyTorch finds {found or 'no accelerator'} here.")
    return device
