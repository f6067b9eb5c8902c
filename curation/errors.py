"""Errors whose message is meant for the user."""


class TermtideError(Exception):
    """Something that the user can mend. The message names the cause."""


class InputError(TermtideError):
    """A file, option or answer that cannot be used. Nothing of it was stored."""
