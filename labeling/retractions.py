"""Taking removed reports and erased wording out of Label Studio: its tasks, drafts, exports and free space."""

import shutil
from itertools import batched

from sqlmodel import col, delete, select

from curation import Workspace
from curation.ids import public_id
from curation.text.masking import Mask
from curation.text.search import pack_ids, unpack_ids
from labeling.annotations import candidates_of
from labeling.connection import Json, Studio, unless_missing
from labeling.installation import DATABASE, EXPORTS
from labeling.references import topic_references
from labeling.rewriting import GONE, has_wording, rewrite, shows_wording
from labeling.screens.filing import version_in
from labeling.server import FOLDER
from models.bulk import select_in
from models.label_studio import Retraction, ReviewProject, ReviewTask
from models.sqlite import compact_file
from models.tables import Report
from models.vocabulary import Kind, Screen


def outbox(workspace: Workspace) -> list[Retraction]:
    """Return the retractions that Label Studio has not followed yet."""
    with workspace.database.read() as session:
        return list(session.exec(select(Retraction)))


def note_erased_wording(workspace: Workspace, screen: Screen, tasks: list[Json]) -> None:
    """Ask for a retraction if an answer has erased wording, as one from a screen that was open since before may."""
    with workspace.database.read() as session:
        mask = Mask.read(session)
    if any(has_wording(mask, screen, task["annotations"]) for task in tasks):
        with workspace.database.write() as session:
            session.add(Retraction(kind=screen.kind, candidate_ids=pack_ids([])))


def retract(workspace: Workspace, studio: Studio, project: ReviewProject, asked: list[Retraction]) -> None:
    """Rewrite the tasks that may quote what is gone, and delete the project's snapshots. Call `pull` first."""
    screen = project.screen
    with workspace.database.read() as session:
        mask = Mask.read(session)
        seen = {row.id: row for row in session.exec(select(ReviewTask).where(project.has_task))}
    quoting = _quoting(workspace, screen, [row for row in seen.values() if row.candidates], asked)
    # Erased wording can be in any task, such as among the merge targets of one that was answered long ago.
    for ids in batched(sorted(seen if mask else quoting), 100):
        outdated = []
        for task in (task for task in studio.tasks(project.id, ids=list(ids)) if candidates_of(screen, task)):
            has_it = shows_wording(mask, task) or has_wording(mask, screen, task["annotations"] + task["predictions"])
            if task["id"] in quoting or has_it or (mask and task["draft_exists"]):
                outdated.append(task)
        rewrite(workspace, studio, screen, outdated, mask)
    # Its counts of choices would keep the keywords of drafts as they were before.
    studio.request("POST", f"/api/projects/{project.id}/summary/reset/")
    for snapshot in studio.sdk.projects.exports.list(project.id):
        with unless_missing():
            studio.sdk.projects.exports.delete(project.id, snapshot.id)


def close(workspace: Workspace, asked: list[Retraction]) -> None:
    """Clear the local server's exports and free space, once every project has followed, and empty the outbox."""
    folder = workspace.folder / FOLDER
    for export in (export for name in EXPORTS for export in (folder / name).glob("*")):
        if export.is_dir():
            shutil.rmtree(export)
        else:
            export.unlink(missing_ok=True)
    if (folder / DATABASE).exists():
        compact_file(folder / DATABASE)
    with workspace.database.write() as session:
        session.exec(delete(Retraction).where(col(Retraction.id).in_([one.id for one in asked])))


def _quoting(workspace: Workspace, screen: Screen, tasks: list[ReviewTask], asked: list[Retraction]) -> set[int]:
    """Return the ids of those tasks that may quote a report that was removed or revised."""
    if screen is Screen.FILING:
        with workspace.database.read() as session:
            query = select(Report.name, Report.fingerprint, Report.id)
            reports = select_in(session, query, col(Report.name), {task.candidates[0] for task in tasks})
        current = {(name, str(version)) for name, *versions in reports for version in versions}
        quoting = (task for task in tasks if task.edition != GONE)
        return {task.id for task in quoting if (task.candidates[0], version_in(task.edition)) not in current}
    kind = screen.kind
    ids = {public_id(kind, id_) for id_ in unpack_ids(one.candidate_ids for one in asked if one.kind is kind)}
    if kind is Kind.TERM:
        return {task.id for task in tasks if not ids.isdisjoint(task.candidates)}
    # Of a topic that a restore has lost, nothing tells which reports it quoted.
    unchanged = {reference for id_, reference in topic_references(workspace).items() if id_ not in ids}
    return {task.id for task in tasks if task.candidates[0] not in unchanged}
