"""The short heading by which a list shows a report."""

READ = 200
_SHOWN = 60


def heading(title: str | None, text: str) -> str:
    """Return a report's title, or else its first words. Only the text's first `READ` characters are needed."""
    return title or opening(text[:READ], _SHOWN)


def opening(text: str, most: int) -> str:
    """Return the start of a text on one line, cut between words if it is longer than `most` characters."""
    line = " ".join(text.split())
    return line[:most].rsplit(" ", 1)[0] + "…" if line[most:] else line
