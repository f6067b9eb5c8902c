"""The long work that users ask for by name. Each stores what it finds, and gives a sentence that quotes no report."""

from collections.abc import Callable

from api.jobs.insight import TOPIC_STUDIES
from curation import Workspace
from curation.progress import Progress


def _word_vectors(workspace: Workspace, progress: Progress) -> str:
    return workspace.words.train(progress).description


# Each takes the workspace, the progress, and the job's arguments by name. It must be safe to repeat.
STUDIES: dict[str, Callable[..., str]] = {
    **TOPIC_STUDIES,
    "word vectors": _word_vectors,
}
