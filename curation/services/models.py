"""Listing the versions of the term and topic models, and rolling back to one."""

from sqlmodel import col, select

from curation.host import reproducible
from curation.learning import versions
from curation.pipeline.retrain import roll_back
from curation.results import ModelVersion
from curation.settings import Settings
from models.database import Database
from models.tables import Model
from models.vocabulary import Kind


@reproducible
class Models:
    """The versions of the term and topic models, as `Workspace.models` gives them."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def serving(self, kind: Kind) -> ModelVersion | None:
        """Return the version in use, or None before the first batch."""
        with self._database.read() as session:
            model = versions.serving(session, kind)
            return versions.described(session, model) if model else None

    def versions(self, limit: int | None = None) -> list[ModelVersion]:
        """Return the versions of both kinds, newest first."""
        with self._database.read() as session:
            stored = session.exec(select(Model).order_by(col(Model.id).desc()).limit(limit))
            return [versions.described(session, model) for model in stored.all()]

    def untrained_decisions(self) -> int:
        """Return how many decisions have been made since the models were last trained."""
        with self._database.read() as session:
            return sum(versions.untrained_decisions(session, kind) for kind in Kind)

    def roll_back(self, version_id: int) -> ModelVersion:
        """Serve an earlier version again, as a new one, until new decisions bring a retraining.

        Doing so again changes nothing, unless there are new decisions.
        """
        with self._database.lock("ranking"):
            with self._database.read() as session:
                wanted = versions.restored(session, version_id, self._settings.window)
                last = versions.serving(session, wanted.kind)
                if last and (last.restores, last.last_decision_id) == (version_id, wanted.last_decision_id):
                    return versions.described(session, last)
            model = self.serving(roll_back(self._database, self._settings, version_id))
        assert model is not None
        return model
