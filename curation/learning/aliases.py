"""Recognising one reviewer under several names: a login name for commands, and an address elsewhere."""

from sqlalchemy.orm import Mapped
from sqlmodel import Session, col, func, select, update

from models.reviewing import Alias
from models.tables import Decision
from models.vocabulary import Kind


class Aliases:
    """The current aliases of reviewers. The log keeps the name that was given, so an alias can be taken back."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._reviewers = dict(session.exec(select(Alias.name, Alias.reviewer)).all())

    def reviewer(self, name: str) -> str:
        """Return the reviewer whom a name stands for. An address is the same in any case."""
        name = name.strip()
        return self._reviewers.get(name.lower()) or (name.lower() if "@" in name else name)

    def names_like(self, name: str, column: Mapped[str]) -> list[str]:
        """Return the names in the column that stand for the same reviewer as this one."""
        names = self._session.exec(select(column).distinct())
        return [other for other in names if self.reviewer(other) == self.reviewer(name)]

    def reattribute(self) -> dict[Kind, dict[int, str]]:
        """Give each logged decision to the reviewer whom its name now stands for.

        Return the candidates whose decisions changed hands, each with the new reviewer.
        """
        given = func.coalesce(Decision.alias, Decision.reviewer)
        moved: dict[Kind, dict[int, str]] = {kind: {} for kind in Kind}
        for name, before in self._session.exec(select(given, Decision.reviewer).distinct()).all():
            if (reviewer := self.reviewer(name)) == before:
                continue
            rows = update(Decision).where(given == name, col(Decision.reviewer) == before)
            rows = rows.values(reviewer=reviewer, alias=None if name == reviewer else name)
            for kind, id_ in self._session.exec(rows.returning(col(Decision.kind), col(Decision.candidate_id))):
                moved[kind][id_] = reviewer
        return moved
