"""How long work tells its caller where it is."""

from collections.abc import Callable

# The step's name, how much of it is done, and how much there is.
type Progress = Callable[[str, int, int], None]


def silently(step: str, done: int, total: int) -> None:
    """For callers that do not show progress."""
