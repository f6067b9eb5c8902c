"""Lines for whoever runs a command or the service: messages on standard error, and results on standard output."""

import re
import sys

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    """Replace control characters, so that a report cannot send commands to the terminal."""
    return _CONTROL.sub("\ufffd", text)


def say(text: str) -> None:
    """Print a message on standard error."""
    print(printable(text), file=sys.stderr, flush=True)


def show(text: str) -> None:
    """Print a result on standard output."""
    print(printable(text))
