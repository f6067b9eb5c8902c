"""The long jobs that users ask for by name. Each stores its result, and returns a sentence that quotes no report."""

from collections.abc import Callable
from typing import Any

from api.jobs import corpora, maintenance, records
from api.jobs.insight import TOPIC_STUDIES
from curation import Workspace
from curation.messages import Progress, counted


def _word_vectors(workspace: Workspace, progress: Progress) -> str:
    return workspace.words.train(progress).description


def _summarise(workspace: Workspace, progress: Progress, question: str | None, **wanted: Any) -> str:
    made = workspace.gists.make(question, progress=progress, **wanted)
    if question is None:
        return f"Summarised {counted(len(made), 'report')}."
    return f"Found an answer in {sum(bool(summary.text) for summary in made):,} of {counted(len(made), 'report')}."


def _topic_summary(workspace: Workspace, progress: Progress, topic: str, generated: bool) -> str:
    return f"Summarised {workspace.gists.summarise_topic(topic, generated=generated, progress=progress).topic_id}."


def _entities(workspace: Workspace, progress: Progress, **chosen: Any) -> str:
    return f"Searched {counted(workspace.entities.find(progress=progress, **chosen), 'report')} for entities."


def _classifier(workspace: Workspace, progress: Progress, **wanted: Any) -> str:
    return workspace.categories.train(progress=progress, **wanted).description


def _reanalysis(workspace: Workspace, progress: Progress) -> str:
    return f"Analysed {counted(workspace.rules.reanalyse(progress), 'report')} again."


def _language(workspace: Workspace, progress: Progress, **wanted: Any) -> str:
    return " ".join(workspace.keeping.set_language(progress=progress, **wanted))


def _refile(workspace: Workspace, progress: Progress, changed: bool = False) -> str:
    return f"Filed {counted(workspace.steering.refile(progress, changed=changed), 'report')} again."


# Each takes the workspace, the progress, and the job's arguments by name. It must be safe to repeat.
STUDIES: dict[str, Callable[..., str]] = {
    **TOPIC_STUDIES,
    corpora.REFERENCE: corpora.reference,
    corpora.GENERAL_LANGUAGE: corpora.general_language,
    records.REMOVAL: maintenance.remove,
    records.ERASURE: maintenance.erase,
    records.REBUILD: maintenance.rebuild,
    "refile": _refile,
    "reanalysis": _reanalysis,
    "language": _language,
    "word vectors": _word_vectors,
    "summaries": _summarise,
    "answers": _summarise,
    "topic summary": _topic_summary,
    "entities": _entities,
    "classifier": _classifier,
}
