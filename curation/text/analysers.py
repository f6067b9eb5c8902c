"""The models that the settings name, and whether they are those that analysed the stored reports."""

import threading
from typing import TYPE_CHECKING

from sqlmodel import Session

from curation.errors import TermtideError
from curation.settings import Settings
from models.database import Database
from models.tables import Fact

if TYPE_CHECKING:
    from curation.text.analysis import Analyser

_MODELS = "analysed with"
_loading = threading.Lock()


def analyser_for(settings: Settings) -> Analyser:
    """Return the analyser for the settings. Its models are loaded once a process, by whichever thread asks first."""
    with _loading:
        from curation.text.analysis import load_analyser

        return load_analyser(settings.spacy_model, settings.pinned_encoder, settings.stop_words)


def remember_models(session: Session, settings: Settings) -> None:
    """Store which spaCy model, encoder and encoder revision analysed the reports."""
    revision = analyser_for(settings).encoder.network.revision
    session.merge(Fact(name=_MODELS, value=_models(settings) | {"encoder_revision": revision}))


def pinned(database: Database, settings: Settings) -> Settings:
    """Return the settings with the encoder pinned to the hub revision that analysed the stored reports."""
    with database.read() as session:
        used = session.get(Fact, _MODELS)
        same = used and used.value["encoder"] == settings.encoder
        return settings.with_encoder_revision(used.value.get("encoder_revision")) if used and same else settings


def changed_model(session: Session, settings: Settings) -> str | None:
    """Return a message if the settings name another model than the one that analysed the reports, or else None."""
    used = session.get(Fact, _MODELS)
    for name, model in _models(settings).items():
        if used and used.value[name] != model:
            return f"The reports were analysed with the {name} {used.value[name]!r}, and the setting is {model!r}."
    return None


def check_models(session: Session, settings: Settings) -> None:
    """Raise if the settings' models did not analyse the stored reports. Call it before mixing new and old vectors."""
    if change := changed_model(session, settings):
        remedy = "Run `termtide rebuild`, or set it back. A service or worker that has an old setting needs a restart."
        raise TermtideError(f"{change} {remedy}")


def _models(settings: Settings) -> dict[str, str]:
    return settings.model_dump(include={"spacy_model", "encoder"})
