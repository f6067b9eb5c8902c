"""Errors whose message is meant for the user."""

import traceback


class TermtideError(Exception):
    """Something that the user can mend. The message names the cause."""


class InputError(TermtideError):
    """A file, option or answer that cannot be used. Nothing of it was stored."""


class BatchError(TermtideError):
    """A stored batch could not be analysed. The message may quote a report, and so may the `__cause__`."""


class StaleError(TermtideError):
    """Someone else has acted since the user last looked, and would be overruled unawares."""

    def __init__(self, who: str, subject: str, what: str) -> None:
        super().__init__(
            f"{who} has decided on {subject!r} in the meantime: {what}. "
            "Nothing was changed. To overrule that, decide again on its page as it now stands."
        )


def without_text(error: BaseException) -> str:
    """Return an error's traceback and type for a log, without its message, which may quote a report or a secret."""
    return f"Traceback:\n{''.join(traceback.format_tb(error.__traceback__))}{type(error).__name__}"
