"""A long list, a page at a time."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Page[T]:
    """`total` is how many there are on all pages. Unless it is `exact`, there are at least that many."""

    items: list[T]
    offset: int
    total: int
    exact: bool = True


def page_of[T](everything: Sequence[T], offset: int, limit: int | None) -> Page[T]:
    return Page(list(everything[offset:][:limit]), offset, len(everything))


def uncounted_page[T](read: Sequence[T], offset: int, limit: int) -> Page[T]:
    """`read` starts at the offset, and has one more than the limit if there is a next page."""
    return Page(list(read[:limit]), offset, offset + len(read), exact=len(read) <= limit)
