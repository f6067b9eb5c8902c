"""Label Studio outlives a restore, a move or a copy of the workspace."""

import shutil
import socket
from datetime import timedelta

import pytest

from curation import Kind, Status, Workspace
from labeling.connection import LabelStudioError
from labeling.ownership import IfTaken
from models.tables import Batch
from models.vocabulary import Screen


@pytest.fixture
def desk_at(desk_for, studio):
    """Opens a folder with whatever mark it has."""
    opened = []

    def open_(folder):
        opened.append(Workspace.open(folder))
        return desk_for(opened[-1], studio, apart=False)

    yield open_
    for workspace in opened:
        workspace.close()


def test_answers_never_land_on_topics_that_got_the_same_ids(new_desk, desk_at, tmp_path, sample):
    desk, lost = new_desk.configure(filing_queue=1), new_desk.workspace
    desk.sync()
    # A snapshot of the folder, which unlike `restore` cannot skip any ids.
    snapshot = shutil.copytree(lost.folder, tmp_path / "snapshot")
    older, (old, kept, *_) = desk.queue(Kind.TOPIC), desk.waiting(Kind.TOPIC)
    [fire] = lost.steering.create("Fire").topics
    lost.ingest([sample[1]])
    desk.sync()
    newer = next(task for task in desk.waiting(Kind.TOPIC) if desk.id_of(task) not in older)
    ids, [filing] = {task["id"]: desk.id_of(task) for task in (newer, kept)}, desk.waiting(Screen.FILING)
    desk.answer(newer, "accept", text="Misplaced")
    desk.answer(old, "merge", target=[desk.reference(fire)])
    desk.answer(filing, "", topics=[desk.reference(fire)])
    desk.answer(kept, "reject")
    lost.close()
    shutil.rmtree(lost.folder)

    restored = desk_at(snapshot)
    workspace = restored.workspace
    assert workspace.steering.create("Cranes").topics == [fire]
    workspace.ingest([sample[2]])
    before = len(workspace.decisions())
    restored.configure(filing_queue=1).sync()

    assert restored.projects == desk.projects
    assert [(one.candidate, one.verdict) for one in workspace.decisions()[before:]] == [(ids[kept["id"]], "reject")]
    assert [topic.status for topic in workspace.topics(ids=[ids[newer["id"]]])] == [Status.PENDING]
    assert len(workspace.steering.changes()) == 1
    assert sum("has no topic" in note for note in restored.notes) == 2
    assert restored.queue(Kind.TOPIC) == [topic.id for topic in workspace.topics(status=Status.PENDING, limit=30)]


def test_a_copy_leaves_the_projects_alone_and_a_moved_workspace_keeps_them(desk, desk_at, tmp_path, termtide, server):
    desk.configure(label_studio_url=server.url, label_studio_token=server.credentials.token)
    desk.answer(desk.waiting()[0], "accept")
    tasks = [(task["id"], task["updated_at"]) for task in desk.tasks()]
    desk.workspace.close()
    copy = desk_at(shutil.copytree(desk.workspace.folder, tmp_path / "copy"))
    with pytest.raises(LabelStudioError, match=f"belong to its copy {desk.workspace.folder} .*--new-projects"):
        copy.sync()
    assert termtide(copy.workspace.folder, "sync", "--take-over", "--new-projects").code != 0
    assert termtide(copy.workspace.folder, "sync", "--new-projects").code == 0
    copy.sync()
    assert set(copy.projects.values()).isdisjoint(desk.projects.values())
    assert (copy.verdicts(), [(task["id"], task["updated_at"]) for task in desk.tasks()]) == ([], tasks)

    moved = desk_at(desk.workspace.folder.rename(tmp_path / "moved"))
    moved.sync(IfTaken.NEW_PROJECTS)
    assert (moved.projects, moved.verdicts()) == (desk.projects, ["accept"])


def test_on_another_machine_the_projects_are_taken_over_once(desk, desk_at, tmp_path, monkeypatch):
    desk.answer(desk.waiting()[0], "accept")
    elsewhere = desk_at(tmp_path / "elsewhere")
    elsewhere.workspace.keeping.restore(desk.workspace.keeping.back_up())
    with monkeypatch.context() as patch:
        patch.setattr(socket, "gethostname", lambda: "another")
        with pytest.raises(LabelStudioError, match="--take-over"):
            elsewhere.sync()
        elsewhere.sync(IfTaken.TAKE_OVER)
    assert (elsewhere.projects, elsewhere.verdicts()) == (desk.projects, ["accept"])
    with pytest.raises(LabelStudioError, match="elsewhere on another"):
        desk.sync()

    # As a container does, which has a new name at each start.
    elsewhere.sync()
    assert elsewhere.projects == desk.projects


def test_a_backup_from_before_the_first_sync_finds_its_projects_on_postgresql(
    workspace, studio, desk_for, on_postgresql
):
    with workspace.database.write() as session:
        session.get_one(Batch, 1).created_at -= timedelta(days=1)
    backup, desk = workspace.keeping.back_up(), desk_for(workspace, studio, apart=False)
    desk.sync()
    desk.answer(desk.waiting()[0], "accept")
    moved = desk_for(on_postgresql(workspace.folder.name), studio, apart=False)
    moved.workspace.keeping.restore(backup)
    worker = desk_for(on_postgresql("worker"), studio, apart=False)
    for same in (moved, worker, moved):
        same.sync()
        assert (same.projects, same.verdicts()) == (desk.projects, ["accept"])
