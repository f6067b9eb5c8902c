"""What a list shows of a report."""

READ = 200
_SHOWN = 60


def heading(title: str | None, text: str) -> str:
    """Many exports have no titles. Only the text's first `READ` characters count."""
    return title or opening(text[:READ], _SHOWN)


def opening(text: str, most: int) -> str:
    """On one line, and cut between words."""
    line = " ".join(text.split())
    return line[:most].rsplit(" ", 1)[0] + "…" if line[most:] else line
