"""Progress callbacks, and the wording of counts and lists in messages."""

from collections.abc import Callable, Sequence

# The step's name, how much of it is done, and how much there is.
type Progress = Callable[[str, int, int], None]


def silently(step: str, done: int, total: int) -> None:
    """Ignore progress, for callers that do not show it."""


def counted(number: int, noun: str) -> str:
    """Return a number with its noun, in the plural if needed: "1 batch", "2 batches"."""
    ending = "es" if noun.endswith(("ch", "s")) else "s"
    return f"{number:,} {noun}{ending * (number != 1)}"


def a_few(names: Sequence[str], most: int = 3) -> str:
    """Join the first few names with commas, and say how many more there are."""
    more = f" and {len(names) - most:,} more" if names[most:] else ""
    return ", ".join(names[:most]) + more


def batches_named(names: Sequence[str]) -> str:
    """Return a phrase that names one batch, or counts several and names the first and the last."""
    return f"{len(names):,} batches, {names[0]!r} to {names[-1]!r}" if names[1:] else f"the batch {names[0]!r}"
