"""Scaling vectors to unit length, along the last axis."""

import numpy as np

from curation.text.passages import Floats


def lengths(vectors: Floats) -> Floats:
    """Return the vectors' lengths, plus a trifle so that they can be divided by."""
    found: Floats = np.sqrt(np.einsum("...i,...i", vectors, vectors)) + np.float32(1e-6)
    return found


def unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / lengths(vectors)[..., None]
    return scaled
