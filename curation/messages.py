"""How long work tells its caller where it is.

Putting several things into a sentence.
"""

from collections.abc import Callable, Sequence

# The step's name, how much of it is done, and how much there is.
type Progress = Callable[[str, int, int], None]


def silently(step: str, done: int, total: int) -> None:
    """For callers that do not show progress."""


def counted(number: int, noun: str) -> str:
    ending = "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending * (number != 1)}"


def a_few(names: Sequence[str], most: int = 3) -> str:
    more = f" and {len(names) - most:,} more" if names[most:] else ""
    return ", ".join(names[:most]) + more


def batches_named(names: Sequence[str]) -> str:
    return f"{len(names):,} batches, {names[0]!r} to {names[-1]!r}" if names[1:] else f"the batch {names[0]!r}"
