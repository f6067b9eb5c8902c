"""Answering questions about the topics, storing the answers as studies, and telling whether they are current."""

import json
from hashlib import blake2b
from typing import Any

from pydantic import TypeAdapter
from sqlmodel import Session, col, delete, func, select

from curation.errors import InputError
from curation.insight import questions
from curation.insight.findings import Proposal, Studied
from curation.insight.questions import Quality, Question, Reduction
from curation.settings import Settings
from curation.topics.scope import Scope, scope_status
from models.insight import ReferenceText, Study
from models.tables import Decision, Report

_KEPT = 500


def stored[T](session: Session, settings: Settings, question: Question[T]) -> Studied[T] | None:
    """Return the stored answer to a question, marked as current or not, or None if there is none."""
    status = scope_status(session, question.status, question.subject)
    if (study := session.exec(select(Study).where(Study.question == _key(question, status))).first()) is None:
        return None
    current = study.basis == basis(session, settings, question, Scope.read(session, status, question.subject))
    return Studied(study.id, status, study.made_at, current, TypeAdapter(question.answer).validate_python(study.result))


def store[T](session: Session, question: Question[T], scope: Scope, made_on: str, result: T) -> Studied[T]:
    """Store an answer in place of any earlier one, and delete the oldest studies. `made_on` comes from `basis`."""
    key, plain = _key(question, scope.status), TypeAdapter(question.answer).dump_python(result, mode="json")
    session.exec(delete(Study).where(col(Study.question) == key))
    session.add(study := Study(question=key, kind=question.kind, basis=made_on, result=plain))
    session.flush()
    oldest = session.exec(select(Study.id).order_by(col(Study.id).desc()).offset(_KEPT).limit(1)).first()
    session.exec(delete(Study).where(col(Study.id) <= (oldest or 0)))
    return Studied(study.id, scope.status, study.made_at, True, result)


def basis(session: Session, settings: Settings, question: Question[Any], scope: Scope) -> str:
    """Return a hash of what an answer depends on. The answer is current as long as this stays the same."""
    tables: list[Any] = [Report, Decision, ReferenceText] if isinstance(question, Quality) else [Report, Decision]
    latest = [session.exec(select(func.count(), func.max(table.id)).select_from(table)).one() for table in tables]
    topics = [(topic.id, topic.name, topic.reports) for topic in scope.topics]
    keywords = scope.keywords(session) if isinstance(question, Quality) else []
    return _hash([[list(row) for row in latest], topics, keywords, settings.encoder, settings.generation_model])


def proposal(session: Session, id_: int) -> Proposal:
    """Return the stored proposal of merges that has that id."""
    if (study := session.get(Study, id_)) is None or study.kind != Reduction.kind:
        raise InputError(f"No proposal has the id {id_}. A newer one may have taken its place.")
    return TypeAdapter(Proposal).validate_python(study.result)


def _key(question: Question[Any], status: str) -> str:
    return _hash([question.kind, question.model_dump(mode="json") | {"status": status}])


def _hash(value: object) -> str:
    return blake2b(json.dumps(value).encode(), digest_size=16).hexdigest()


def answer(session: Session, settings: Settings, scope: Scope, question: questions.Question[Any]) -> Any:
    """Compute the answer to a question, importing only the libraries that its kind needs."""
    if isinstance(question, questions.Map):
        from curation.insight.mapping import report_map

        return report_map(session, scope)
    if not any(one.reports for one in scope.topics):
        raise InputError(f"No {scope.status} topic has any report yet.")
    if isinstance(question, questions.Quality):
        from curation.insight.quality import assess

        return assess(session, scope, question.reference, settings.pinned_encoder)
    from curation.insight.modelling import answer_by_model

    return answer_by_model(session, settings, scope, question)
