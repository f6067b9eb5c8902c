"""`evaluate`, for a corpus and for a workspace."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from curation.errors import InputError
from curation.evaluation.comparison import compare
from curation.evaluation.measures import Measured, means
from curation.evaluation.replay import read_batches, read_gold, replay
from curation.progress import Progress, silently
from curation.terms.reference import read_reference, set_reference
from curation.workspace import Workspace
from models.database import Database


def evaluate(
    workspace: Workspace,
    corpus: Sequence[Path] = (),
    gold: Path | None = None,
    windows: Sequence[int] = (1, 4),
    text_column: str = "",
    progress: Progress = silently,
) -> list[Measured]:
    """Each batch's measures for each method, then each method's means. The workspace is not changed.

    A corpus is replayed with the workspace's settings. Without one, the workspace's own decisions are.
    """
    if bool(corpus) != bool(gold):
        raise InputError("Give both a corpus and its gold list (--gold), or neither to use this workspace's decisions.")
    if gold is None:
        with workspace.database.read() as session:
            rows = compare(session, workspace.settings, windows, None, progress)
        return rows + means(rows)
    batches, terms = read_batches(corpus, text_column), read_gold(gold)
    # Inside the workspace, which is where report text is known to be allowed.
    with tempfile.TemporaryDirectory(prefix=".evaluation-", dir=workspace.folder) as folder:
        scratch = Workspace(Path(folder), workspace.settings, Database(Path(folder, "scratch.sqlite"), None))
        try:
            scratch.database.migrate()
            with workspace.database.read() as source, scratch.database.write() as session:
                set_reference(session, read_reference(source))
            wanted = replay(scratch, batches, terms, progress)
            with scratch.database.read() as session:
                rows = compare(session, workspace.settings, windows, wanted, progress)
        finally:
            scratch.close()
    return rows + means(rows)
