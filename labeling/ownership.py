"""Which copy of a workspace its projects belong to.

A copy or a backup knows the same projects as its original, so each project's description says who syncs it.
"""

import re
import socket
from dataclasses import astuple, dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Self

from sqlalchemy import text

from curation import Workspace
from labeling.connection import LabelStudioError, Studio
from labeling.reaching import is_local
from models.postgresql import PostgreSQL
from models.tables import Fact

_LAST_OWNER = "label-studio-owner"
_SIGNATURE = re.compile(r"\nSynced by (.+) on (\S*) \((\S+)\)\.$", re.DOTALL)
_POSTGRESQL_IDENTITY = text(
    "SELECT 'postgresql:' || system_identifier || ':' || oid FROM pg_control_system(), pg_database "
    "WHERE datname = current_database()"
)


class IfTaken(Enum):
    """What a sync does when the projects belong to another copy of the workspace, which may still be in use."""

    REFUSE = auto()
    TAKE_OVER = auto()
    NEW_PROJECTS = auto()


@dataclass(frozen=True)
class Owner:
    """Where a workspace is. `database` stays the same when it is moved within a disk, and differs in a copy."""

    folder: str
    machine: str
    database: str

    @classmethod
    def of(cls, workspace: Workspace) -> Self:
        folder = workspace.folder.resolve()
        if isinstance(workspace.database.backend, PostgreSQL):
            with workspace.database.read() as session:
                database = session.connection().execute(_POSTGRESQL_IDENTITY).scalar_one()
        else:
            database = f"sqlite:{folder.stat().st_ino}:{workspace.database.file.stat().st_ino}"
        return cls(str(folder), socket.gethostname(), database)

    @classmethod
    def named_in(cls, description: str | None) -> Self | None:
        found = _SIGNATURE.search(description or "")
        return cls(*found.groups()) if found else None

    def sign(self, description: str | None) -> str:
        """Return a project's description with this owner in the place of any other."""
        rest = _SIGNATURE.sub("", description or "") or "Termtide"
        return f"{rest}\nSynced by {self.folder} on {self.machine} ({self.database})."


def find_other_owner(workspace: Workspace, studio: Studio, here: Owner, owners: list[Owner | None]) -> Owner | None:
    """Return an owner that may still be in use, unless this workspace is that one moved or restored."""
    others = [owner for owner in owners if owner and owner != here]
    # The local server lies in the workspace's folder, so each copy has its own.
    if not others or is_local(workspace, studio):
        return None
    # Two copies that each look like the other's successor would take turns for ever.
    if _last_owner(workspace) == here:
        return others[0]
    return next((owner for owner in others if not _is_successor(workspace, here, owner)), None)


def refusal(rival: Owner) -> LabelStudioError:
    """Return the error that tells a copy how to go on."""
    return LabelStudioError(
        f"This workspace's Label Studio projects belong to its copy {rival.folder} on {rival.machine}. If this one "
        "replaces that, run `termtide sync --take-over`. To keep both, run `termtide sync --new-projects` here."
    )


def remember_owner(workspace: Workspace, here: Owner) -> None:
    """Note that the projects are this workspace's, so that it can tell when they have been taken over."""
    if _last_owner(workspace) != here:
        with workspace.database.write() as session:
            session.merge(Fact(name=_LAST_OWNER, value=list(astuple(here))))


def _last_owner(workspace: Workspace) -> Owner | None:
    with workspace.database.read() as session:
        return Owner(*fact.value) if (fact := session.get(Fact, _LAST_OWNER)) else None


def _is_successor(workspace: Workspace, here: Owner, owner: Owner) -> bool:
    """Return whether `here` has the owner's very database or folder, or can see that the owner is gone."""
    if owner.database == here.database:
        return True
    if owner.machine != here.machine:
        return False
    remains = Path(owner.folder, workspace.database.file.name if owner.database.startswith("sqlite:") else "")
    return owner.folder == here.folder or _is_gone(remains)


def _is_gone(path: Path) -> bool:
    """Tell whether the path is known not to exist."""
    # `Path.exists` would also deny another user's workspace, which we may not look into.
    try:
        path.stat()
    except OSError as error:
        return isinstance(error, FileNotFoundError)
    return False
