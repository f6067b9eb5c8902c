import shutil

import pytest

from models.vocabulary import Kind, Status


class CrashError(Exception):
    pass


def replace_data(server, backup=None):
    """Leaves the credentials, as a server's administrator would."""
    server.stop()
    for file in server.folder.glob("*.sqlite3*"):
        file.unlink()
    for file in backup.glob("*.sqlite3*") if backup else []:
        shutil.copy(file, server.folder)
    server.keep_running()


def test_a_crash_after_any_write_doubles_nothing(new_desk):
    desk, writes = new_desk, set()
    projects_before = desk.call("GET", "/api/projects?include=id")["count"]

    def crash_after_new_write(response):
        request = response.request
        write = (request.method, request.url, request.content)
        if request.method != "GET" and write not in writes:
            writes.add(write)
            raise CrashError

    def sync_through_crashes():
        desk.studio.http.event_hooks["response"] = [crash_after_new_write]
        for crashes in range(40):
            try:
                desk.sync()
            except CrashError:
                continue
            desk.studio.http.event_hooks["response"] = []
            return crashes
        pytest.fail("The sync never finished.")

    assert sync_through_crashes() >= 4
    desk.answer(desk.waiting()[0], "accept")
    desk.answer(desk.waiting(Kind.TOPIC)[0], "accept")
    assert sync_through_crashes() >= 4

    assert desk.verdicts() == ["accept", "accept"]
    assert desk.queue() == [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=6)]
    assert desk.queue(Kind.TOPIC) == [topic.id for topic in desk.workspace.topics(status=Status.PENDING)]
    assert desk.call("GET", "/api/projects?include=id")["count"] == projects_before + 2


def test_deleted_tasks_and_projects_are_made_again_and_decisions_stay(desk):
    answered = desk.waiting()[0]
    desk.answer(answered, "accept")
    desk.sync()
    queue = desk.queue()
    for lose in (
        lambda: [desk.sdk.tasks.delete(task) for task in (answered["id"], desk.waiting()[-1]["id"])],
        lambda: desk.act("delete_tasks"),
        lambda: desk.sdk.projects.delete(desk.projects[Kind.TERM]),
    ):
        lose()
        desk.sync()
        desk.sync()
        assert desk.queue() == queue
        assert desk.verdicts() == ["accept"]


def test_a_wiped_server_reuses_ids_without_harm(new_desk, desk_for, server, empty):
    desk = new_desk
    other = desk_for(empty, desk.studio)
    replace_data(server)
    desk.sync()
    first = desk.waiting()[0]
    annotation = desk.answer(first, "accept")
    desk.sync()
    old_projects = desk.projects

    replace_data(server)
    other.sync()
    assert other.projects == old_projects
    desk.sync()
    second = desk.waiting()[0]
    assert (second["id"], desk.answer(second, "reject")["id"]) == (first["id"], annotation["id"])
    desk.sync()
    other.sync()

    assert desk.verdicts() == ["accept", "reject"]
    assert (desk.status(first), desk.status(second)) == (Status.ACCEPTED, Status.REJECTED)
    assert (other.tasks(), other.verdicts()) == ([], [])


def test_a_restored_backup_undoes_nothing(desk, server, tmp_path):
    edited, withdrawn, later, later_and_again = desk.waiting()[:4]
    to_edit, to_withdraw = desk.answer(edited, "accept"), desk.answer(withdrawn, "accept")
    desk.sync()
    backup = shutil.copytree(server.folder, tmp_path / "backup")
    desk.edit(to_edit, "reject")
    desk.sdk.annotations.delete(to_withdraw["id"])
    desk.answer(later, "accept")
    desk.answer(later_and_again, "accept")
    desk.sync()
    log = desk.verdicts()

    replace_data(server, backup)
    desk.answer(later_and_again, "reject", skip=True)
    desk.sync()
    desk.sync()

    assert desk.verdicts() == [*log, "skip"]
    statuses = [desk.status(task) for task in (edited, withdrawn, later, later_and_again)]
    assert statuses == [Status.REJECTED, Status.PENDING, Status.ACCEPTED, Status.ACCEPTED]
    assert desk.queue()[:6] == [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=6)]
