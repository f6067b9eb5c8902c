"""Studies of the topics as jobs."""

from collections.abc import Callable
from functools import partial
from typing import Any

from api.jobs import records
from curation import Workspace
from curation.insight.questions import QUESTIONS, Question
from curation.messages import Progress


def study_name(question: Question[Any] | type[Question[Any]]) -> str:
    return f"topic {question.kind}"


def ask(workspace: Workspace, question: Question[Any]) -> records.Job:
    """Submit a study. A bad question raises here, rather than in a job that fails."""
    workspace.insight.stored(question)
    return records.ask_for_study(workspace.database, study_name(question), question.model_dump(mode="json"))


def study(kind: type[Question[Any]], workspace: Workspace, progress: Progress, **options: Any) -> str:
    progress("Studying the topics", 0, 0)
    workspace.insight.study(kind.of(**options))
    return "It is ready under Insight."


TOPIC_STUDIES: dict[str, Callable[..., str]] = {study_name(kind): partial(study, kind) for kind in QUESTIONS}
