"""Terminology and topic curation. `Workspace` is the entry point."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from curation.workspace import Workspace

from curation.errors import InputError, TermtideError
from curation.learning.answers import Answer
from curation.reports.options import ReadingOptions
from curation.terms.options import TermFilters
from models.vocabulary import Kind, Status, Verdict

__all__ = [
    "Answer",
    "InputError",
    "Kind",
    "ReadingOptions",
    "Status",
    "TermFilters",
    "TermtideError",
    "Verdict",
    "Workspace",
]


def __getattr__(name: str) -> Any:
    # Loaded when first used, so that `termtide --help` does not wait for the database libraries.
    if name != "Workspace":
        raise AttributeError(name)
    from curation.workspace import Workspace

    return Workspace
