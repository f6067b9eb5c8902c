"""Batches are finished in order, so one that always fails holds up all later ones. The user is told the way out."""

import shlex
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import OperationalError

from curation.errors import StuckBatchError, TermtideError
from models.tables import Batch


@contextmanager
def naming_the_way_out(batch: Batch) -> Iterator[None]:
    try:
        yield
    except TermtideError, OperationalError:
        raise
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise StuckBatchError(f"The batch {batch.name!r} could not be analysed ({cause}). {way_out(batch)}") from error


def way_out(batch: Batch) -> str:
    command = f"termtide batches remove {shlex.quote(batch.name)}"
    return f"Later batches wait for it. If it keeps failing, take it out with `{command}`"
