"""The filters that a list of terms takes. It is light enough for the command line to load at its start."""

from dataclasses import dataclass
from enum import StrEnum


class TermKind(StrEnum):
    """A candidate's kind, as its commonest spelling shows it. Each has just one."""

    ABBREVIATION = "abbreviation"
    CODE = "code"
    CAPITALISED = "capitalised"
    LOWER_CASE = "lower-case"


@dataclass(frozen=True, slots=True, kw_only=True)
class TermFilters:
    """The terms that pass all of these. Words are counted between spaces, and `count` is of occurrences in all reports.

    `site` and `topic` keep the terms that occur in a report of theirs. `language` has those that are wanted, such as
    `("fr", "nl")`, and is empty for all.
    """

    min_words: int | None = None
    max_words: int | None = None
    kind: TermKind | None = None
    min_count: int | None = None
    max_count: int | None = None
    site: str | None = None
    topic: str | None = None
    language: tuple[str, ...] = ()


ANY_TERM = TermFilters()
