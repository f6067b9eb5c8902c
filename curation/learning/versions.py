"""The stored versions of models: which one is in service, whether it is outdated, and which are kept."""

from dataclasses import fields

from sqlmodel import Session, col, delete, func, select

from curation.errors import InputError
from curation.learning.log import is_informative, last_decision_id
from curation.learning.window import Window
from curation.reports.batches import newest_batch_id
from curation.results import ModelVersion
from curation.settings import Settings
from models.steering import Action, TopicChange
from models.tables import Batch, Decision, Fact, Model, Term
from models.vocabulary import Kind, Ranking

_TARGET = "{} target recall"
_VERSIONS_KEPT, _DAYS_KEPT = 20, 30


def serving(session: Session, kind: Kind) -> Model | None:
    """Return the model in service, which is the newest of its kind."""
    return session.exec(select(Model).where(Model.kind == kind).order_by(col(Model.id).desc()).limit(1)).first()


def is_outdated(session: Session, kind: Kind, settings: Settings) -> bool:
    """Tell whether decisions, filings or settings have changed since the serving model was made, or there is none."""
    model, target = serving(session, kind), session.get(Fact, _TARGET.format(kind))
    if model is None or target is None:
        return True
    if kind is Kind.TOPIC and _unapplied_filings(session):
        return True
    made_for = model.last_decision_id, model.window, target.value
    wanted = last_decision_id(session, kind), settings.window, _target(kind, settings)
    return made_for != wanted or _lacks_early_ones(session, model)


def standing_rollback(session: Session, kind: Kind, window: int) -> Model | None:
    """Return the serving model if someone rolled back to it, and neither a decision nor another window came since."""
    model = serving(session, kind)
    if model is None or model.restores is None:
        return None
    return model if (model.last_decision_id, model.window) == (last_decision_id(session, kind), window) else None


def remember_target(session: Session, kind: Kind, settings: Settings) -> None:
    """Store the target recall or the yield that the serving model's cutoff was set for."""
    session.merge(Fact(name=_TARGET.format(kind), value=_target(kind, settings)))


def _target(kind: Kind, settings: Settings) -> object:
    return settings.target_recall or {"yield": settings.min_yield} if kind is Kind.TERM else settings.recall_or_default


def make_outdated(session: Session, kind: Kind) -> None:
    """Mark the serving model as outdated, after a change to its examples that no decision records."""
    session.merge(Fact(name=_TARGET.format(kind), value=None))


def _lacks_early_ones(session: Session, model: Model) -> bool:
    """Tell whether the newest batch has terms, decided before any report had them, that the model has not learned."""
    if model.kind is not Kind.TERM or model.restores is not None or (newest := newest_batch_id(session)) is None:
        return False
    early = select(Decision.id).where(Decision.kind == Kind.TERM, col(Decision.batch_id).is_(None))
    early = early.join(Term, col(Term.id) == Decision.candidate_id).where(Term.decision_id == Decision.id)
    return not set(session.exec(early.where(Term.batch_id == newest))).issubset(model.decision_ids)


def serving_id(session: Session, kind: Kind) -> int | None:
    return session.exec(select(func.max(Model.id)).where(Model.kind == kind)).one()


def untrained_decisions(session: Session, kind: Kind) -> int:
    """Count the decisions, and for topics the experts' filings, that came after the last training."""
    trained = select(func.coalesce(func.max(Model.last_decision_id), 0)).where(Model.kind == kind).scalar_subquery()
    decisions = session.exec(select(func.count()).where(is_informative(kind), col(Decision.id) > trained)).one()
    return decisions + (_unapplied_filings(session) if kind is Kind.TOPIC else 0)


def _unapplied_filings(session: Session) -> int:
    """Count the experts' filings, imports and undoings that the model's filings do not follow yet."""
    filing = col(TopicChange.action).in_([Action.FILE, Action.IMPORT, Action.UNDO])
    waiting = session.exec(select(func.count()).where(~col(TopicChange.applied), filing)).one()
    return waiting if waiting and newest_batch_id(session) is not None else 0


def lowest_recommended(session: Session, kind: Kind) -> float:
    """Return the serving model's cutoff, the lowest score that is recommended, or 0.5 without one."""
    newest = select(Model.cutoff).where(Model.kind == kind).order_by(col(Model.id).desc()).limit(1)
    return session.exec(newest).first() or 0.5


def new_version(window: Window, weights: bytes | None) -> Model:
    """Return a model of these weights and the window that they were trained on, not yet stored."""
    return Model(
        kind=window.kind,
        ranking=Ranking.STATISTICS if weights is None else Ranking.SVM,
        window=window.size,
        last_decision_id=window.last_decision_id,
        accepted=window.accepted,
        rejected=len(window.examples) - window.accepted,
        batch_ids=sorted({example.batch_id for example in window.examples}),
        decision_ids=sorted(example.decision_id for example in window.examples),
        weights=weights,
    )


def prune(session: Session, kind: Kind) -> None:
    """Delete old versions, keeping the newest ones and the last of each of the latest days that had any."""
    made = session.exec(select(Model.id, Model.created_at).where(Model.kind == kind).order_by(col(Model.id))).all()
    last_of_day = {created_at.date(): id_ for id_, created_at in made}
    kept = [*(id_ for id_, _ in made[-_VERSIONS_KEPT:]), *list(last_of_day.values())[-_DAYS_KEPT:]]
    session.exec(delete(Model).where(col(Model.kind) == kind, col(Model.id).not_in(kept)))


def restored(session: Session, version_id: int, window: int) -> Model:
    """Return a copy of an earlier version, not yet stored, which counts as up to date until new decisions come."""
    if not 0 < version_id < 2**31 or (earlier := session.get(Model, version_id)) is None:
        raise InputError(f"There is no model version {version_id}.")
    values = earlier.model_dump(exclude={"id", "created_at"})
    values |= {"window": window, "last_decision_id": last_decision_id(session, earlier.kind), "restores": version_id}
    return Model(**values)


def described(session: Session, model: Model) -> ModelVersion:
    """Turn a stored model into a `ModelVersion`."""
    batches = select(Batch.name).where(col(Batch.id).in_(model.batch_ids)).order_by(col(Batch.id))
    values = model.model_dump(include={field.name for field in fields(ModelVersion)})
    return ModelVersion(batches=list(session.exec(batches)), **values)
