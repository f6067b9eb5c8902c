"""Measuring how far reviewers agree, and settling their disputes."""

import getpass
from collections.abc import Callable

from curation.learning import agreement, log
from curation.learning.answers import Answer
from curation.results import Agreement, Dispute, PastDecision, Recorded, Reviewer
from curation.review import disputes
from models.database import Database
from models.vocabulary import Count


class Reviewers:
    """Reviewers' tallies, agreement and disputes, as `Workspace.reviewers` gives them."""

    def __init__(self, database: Database, record: Callable[[list[Answer]], Recorded]) -> None:
        self._database, self._record = database, record

    def tallies(self) -> list[Reviewer]:
        """Return what each reviewer did with the suggestions, and how that held up when it was asked again."""
        with self._database.read() as session:
            return agreement.reviewers(log.all_decisions(session))

    def agreement(self) -> list[Agreement]:
        """Return the agreement of each pair of reviewers on the candidates that both decided."""
        with self._database.read() as session:
            return agreement.pairwise(log.all_decisions(session))

    def counted(self, reviewer: str, count: Count, other: str | None = None) -> list[PastDecision]:
        """Return the decisions behind a figure of `tallies`, or of `agreement` with `other`, newest first."""
        with self._database.read() as session:
            found = agreement.counted(log.all_decisions(session), reviewer, Count(count), other)
            return log.described(session, sorted(found, key=lambda decision: -decision.id))

    def disputes(self) -> list[Dispute]:
        """Return the candidates on which reviewers disagree, with their opinions."""
        with self._database.read() as session:
            return disputes.list_disputes(session)

    def settle(
        self, candidate: str, side: str, reviewer: str | None = None, via: str = "python", seen: int | None = None
    ) -> Recorded:
        """End a dispute, unless someone else has. `side` is a verdict, or the reviewer whose answer is upheld.

        `seen` is the highest id of the opinions that the reviewer saw.
        """
        with self._database.read() as session:
            answer = disputes.settlement(session, candidate, side, reviewer or getpass.getuser(), via, seen)
        return self._record([answer])
