"""The models that the settings name, and whether they are those that analysed the stored reports."""

import threading
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from sqlmodel import Session

from curation.errors import TermtideError
from curation.settings import Settings
from curation.text.languages import ENGLISH
from models.database import Database
from models.tables import Fact

if TYPE_CHECKING:
    from curation.text.analysis import Analyser

_MODELS = "analysed with"
_loading = threading.Lock()
# Changing the encoder takes a rebuild, which a few stray reports are not worth. Each pair is enough: the least share of
# the reports that are not in English, and their least number.
_MANY = [(1 / 3, 1), (0.1, 10), (0, 1000)]


def analyser_for(settings: Settings) -> Analyser:
    """Return the analyser for the settings. Its models are loaded once a process, by whichever thread asks first."""
    encoder = settings.pinned_encoder
    with _loading:
        from curation.text.analysis import load_analyser

        return load_analyser(settings.spacy_model, encoder, settings.stop_words)


def remember_models(session: Session, settings: Settings) -> None:
    """Store which spaCy model, encoder and encoder revision analysed the reports."""
    revision = analyser_for(settings).encoder.network.revision
    used = {"multilingual": settings.encoder_in_use != settings.encoder, "encoder_revision": revision}
    session.merge(Fact(name=_MODELS, value=_models(settings, used) | used))


def pinned(database: Database, settings: Settings) -> Settings:
    """Return the settings with a `pinned_encoder` that follows what analysed the stored reports."""

    def find(settings: Settings) -> str:
        with database.read() as session:
            return _pinned_encoder(settings, _used(session))

    return settings.finding_encoder(find)


def choose_encoder(
    database: Database, settings: Settings, languages: Mapping[str, int], *, anew: bool = False
) -> tuple[Settings, list[str]]:
    """Return the settings with the encoder that suits so many reports in each language, and a note if it is new.

    A workspace keeps the multilingual encoder once it has it, unless the choice is made `anew`.
    """
    with database.read() as session:
        used = _used(session)
    foreign = (total := sum(languages.values())) - languages.get(ENGLISH, 0)
    are_many, had = any(foreign >= max(share * total, least) for share, least in _MANY), used.get("multilingual")
    name = _pinned_encoder(settings, used | {"multilingual": are_many or (had and not anew)})
    chosen = settings.finding_encoder(lambda _: name)
    if had or chosen.encoder_in_use == settings.encoder:
        return chosen, []
    reason = f"{foreign:,} of {total:,} reports are not in English"
    try:
        analyser_for(chosen)
    except TermtideError as error:
        return settings, [f"{reason}, but the multilingual encoder cannot be used yet. {error}"]
    return chosen, [f"{reason}, so the workspace now uses the multilingual encoder {settings.multilingual_encoder}."]


def changed_model(session: Session, settings: Settings) -> str | None:
    """Return a message if the settings name another model than the one that analysed the reports, or else None."""
    used = _used(session)
    for name, model in _models(settings, used).items():
        if used and used[name] != model:
            return f"The reports were analysed with the {name} {used[name]!r}, and the setting is {model!r}."
    return None


def check_models(session: Session, settings: Settings) -> None:
    """Raise if the settings' models did not analyse the stored reports. Call it before mixing new and old vectors."""
    if change := changed_model(session, settings):
        remedy = "Run `termtide rebuild`, or set it back. A service or worker that has an old setting needs a restart."
        raise TermtideError(f"{change} {remedy}")


def _used(session: Session) -> dict[str, Any]:
    fact = session.get(Fact, _MODELS)
    return dict(fact.value) if fact else {}


def _models(settings: Settings, used: Mapping[str, Any]) -> dict[str, str]:
    is_replaced = used.get("multilingual") and settings.may_change_encoder
    encoder = settings.multilingual_encoder if is_replaced else settings.encoder
    return {"spacy_model": settings.spacy_model, "encoder": encoder}


def _pinned_encoder(settings: Settings, used: Mapping[str, Any]) -> str:
    name, revision = _models(settings, used)["encoder"], used.get("encoder_revision")
    return f"{name}@{revision}" if revision and used["encoder"] == name and "@" not in name else name
