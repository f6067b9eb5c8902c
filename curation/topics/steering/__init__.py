"""Experts' changes to topics. Each is stored whole or not at all, and can be undone."""

import getpass
from collections.abc import Sequence

from curation.topics.steering import changes, reshaping
from curation.topics.steering.results import Change
from models.database import Database


class Steering:
    """A topic is given by its id, or by its name if it is accepted. Filings follow at the next retraining."""

    def __init__(self, database: Database, reviewer: str | None = None, via: str = "python") -> None:
        self._database, self._reviewer, self._via = database, reviewer, via

    def by(self, reviewer: str | None, via: str = "python") -> "Steering":
        """The same, in that reviewer's name. The default is the user who is logged in."""
        return Steering(self._database, reviewer, via)

    @property
    def _author(self) -> changes.Author:
        return changes.Author(self._reviewer or getpass.getuser(), self._via)

    def merge(self, topics: Sequence[str], name: str | None = None) -> Change:
        """Topics and candidates become one accepted topic: the first that is accepted, or else the first."""
        with self._database.write() as session:
            return reshaping.merge(session, self._author, [topics], name)

    def merge_groups(self, groups: Sequence[Sequence[str]]) -> Change:
        """Several merges as one change."""
        with self._database.write() as session:
            return reshaping.merge(session, self._author, groups, None)

    def edit(self, topic: str, name: str | None = None, seeds: Sequence[str] | None = None) -> Change:
        """Renames a topic, or replaces its seeds."""
        with self._database.write() as session:
            return reshaping.edit(session, self._author, topic, name, seeds)

    def retire(self, topic: str) -> Change:
        """It keeps the reports that it has, and takes no more."""
        with self._database.write() as session:
            return reshaping.retire(session, self._author, topic)

    def undo(self, change: int | None = None) -> Change:
        """By default, the reviewer's latest change."""
        with self._database.write() as session:
            return changes.undo(session, self._author, change)
