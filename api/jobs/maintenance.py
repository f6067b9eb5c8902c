"""Removals, erasures and rebuilds, as jobs."""

from collections.abc import Sequence

from api.jobs import records
from curation import Workspace
from curation.messages import Progress
from curation.pipeline import erase as erasure
from curation.reports.state import stage
from curation.text.analysers import changed_model


def remove(
    workspace: Workspace, progress: Progress, batch: str | None, reports: Sequence[str], confirmed: str | None = None
) -> str:
    keeping = workspace.keeping
    if batch is None:
        removed = keeping.remove_reports(reports, progress, confirmed=confirmed)
    else:
        removed = keeping.remove_batch(batch, progress, confirmed=confirmed)
    return " ".join(removed.summary)


def erase(workspace: Workspace, progress: Progress, digests: Sequence[str], by: str) -> str:
    """Erase the wordings with those digests. A job's arguments are stored, so it never has the wordings themselves."""
    return " ".join(erasure.erase(workspace.database, workspace.settings, digests, by, progress).summary)


def rebuild(workspace: Workspace, progress: Progress) -> str:
    return " ".join(workspace.keeping.rebuild(progress))


def is_rebuild_due(workspace: Workspace) -> bool:
    """Tell whether the settings name other models, or a rebuild was interrupted, and no rebuild is queued."""
    if any(job.study == records.REBUILD for job in records.unfinished(workspace.database)):
        return False
    with workspace.database.read() as session:
        return bool(stage(session) or changed_model(session, workspace.settings))
