"""Where PyTorch runs a model."""

import shutil


def default_device() -> str:
    """Return `cuda` if there is an NVIDIA GPU, and otherwise `cpu`. No other accelerator has been tried."""
    # PyTorch takes over a second to import, which a machine without NVIDIA's driver is spared.
    if not shutil.which("nvidia-smi"):
        return "cpu"
    import torch

    return "cuda" if torch.version.cuda and torch.cuda.is_available() else "cpu"
