"""What a list shows of a report."""

READ = 200
_SHOWN = 60


def heading(title: str | None, text: str) -> str:
    """Many exports have no titles. Only the text's first `READ` characters count."""
    opening = " ".join(text[:READ].split())
    return title or (opening[:_SHOWN].rsplit(" ", 1)[0] + "…" if opening[_SHOWN:] else opening)
