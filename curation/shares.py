"""Analysing a batch in shares, which any worker may take, in any order, and more than once."""

import threading
from typing import TYPE_CHECKING, NamedTuple

from sqlmodel import Session, col, select

from curation.errors import TermtideError
from curation.settings import Settings
from models.bulk import chunks, update_all
from models.database import Database
from models.tables import Fact, Passage, Report

if TYPE_CHECKING:
    from curation.text.analysis import Analyser

ANALYSING = "Analysing reports"
_REPORTS_AT_ONCE = 128
_MODELS = "analysed with"
_loading = threading.Lock()


class Share(NamedTuple):
    """The reports with ids from `first` to `last`, and how many they are."""

    first: int
    last: int
    reports: int


def waiting_shares(database: Database, batch_id: int) -> list[Share]:
    """A batch is always cut the same way, since a vector's last digits depend on the texts encoded beside it."""
    with database.read() as session:
        ids = session.exec(select(Report.id).where(Report.batch_id == batch_id).order_by(col(Report.id))).all()
        shares = [Share(some[0], some[-1], len(some)) for some in chunks(ids, _REPORTS_AT_ONCE)]
        return [share for share in shares if not _is_analysed(session, share)]


def analyse(database: Database, settings: Settings, share: Share) -> None:
    with database.read() as session:
        if _is_analysed(session, share):
            return
        check_models(session, settings)
        within = col(Report.id).between(share.first, share.last)
        reports = session.exec(select(Report).where(within).order_by(col(Report.id))).all()
    passages = analyser_for(settings).analyse(reports)
    with database.write() as session:
        # A worker that was given up for dead may have finished after all.
        if not _is_analysed(session, share):
            session.add_all(passages)


def put_in_order(database: Database, batch_id: int) -> None:
    """Passages are read by id, and results must not depend on which worker finished first."""
    query = select(Passage.id).join(Report).where(Report.batch_id == batch_id)
    with database.write() as session:
        ids = session.exec(query.order_by(col(Passage.report_id), col(Passage.id))).all()
        moves = [(old, new) for old, new in zip(ids, sorted(ids), strict=True) if old != new]
        # By way of negative ids, so that no two rows share one meanwhile.
        update_all(session, Passage, ((old, {"id": -new}) for old, new in moves))
        update_all(session, Passage, ((-new, {"id": new}) for _, new in moves))


def analyser_for(settings: Settings) -> "Analyser":
    """Loaded once in a process, whichever thread asks first."""
    with _loading:
        from curation.text.analysis import load_analyser

        return load_analyser(settings.spacy_model, settings.encoder, settings.stop_words)


def remember_models(session: Session, settings: Settings) -> None:
    session.merge(Fact(name=_MODELS, value=_models(settings)))


def changed_model(session: Session, settings: Settings) -> str | None:
    """Says which model the settings name otherwise than the last analysis did, if any."""
    used = session.get(Fact, _MODELS)
    for name, model in _models(settings).items():
        if used and used.value[name] != model:
            return f"The reports were analysed with the {name} {used.value[name]!r}, and the setting is {model!r}."
    return None


def check_models(session: Session, settings: Settings) -> None:
    """Before new vectors are set beside stored ones."""
    if change := changed_model(session, settings):
        remedy = "Run `termtide rebuild`, or set it back. A service or worker that has an old setting needs a restart."
        raise TermtideError(f"{change} {remedy}")


def _models(settings: Settings) -> dict[str, str]:
    return settings.model_dump(include={"spacy_model", "encoder"})


def _is_analysed(session: Session, share: Share) -> bool:
    within = col(Passage.report_id).between(share.first, share.last)
    return session.exec(select(Passage.id).where(within).limit(1)).first() is not None
