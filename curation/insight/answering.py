"""Working out the answer to each kind of question. Each imports only the libraries that it needs."""

from typing import Any

from sqlmodel import Session

from curation.errors import InputError
from curation.insight import questions
from curation.insight.scope import Scope
from curation.settings import Settings


def answer(session: Session, settings: Settings, scope: Scope, question: questions.Question[Any]) -> Any:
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
