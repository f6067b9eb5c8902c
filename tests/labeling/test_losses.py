import shutil

from models.vocabulary import Kind, Status


def test_a_crash_after_any_write_doubles_nothing(new_desk):
    desk = new_desk
    projects_before = desk.call("GET", "/api/projects?include=id")["count"]

    assert desk.sync_through_crashes() >= 4
    desk.answer(desk.waiting()[0], "accept")
    desk.answer(desk.waiting(Kind.TOPIC)[0], "accept")
    assert desk.sync_through_crashes() >= 4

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


def test_a_wiped_server_reuses_ids_without_harm(new_desk, desk_for, replace_data, empty):
    desk = new_desk
    other = desk_for(empty, desk.studio)
    replace_data()
    desk.sync()
    first = desk.waiting()[0]
    annotation = desk.answer(first, "accept")
    desk.sync()
    old_projects = desk.projects

    replace_data()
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


def test_a_restored_backup_undoes_nothing(desk, server, replace_data, tmp_path):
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

    replace_data(backup)
    desk.answer(later_and_again, "reject", skip=True)
    desk.sync()
    desk.sync()

    assert desk.verdicts() == [*log, "skip"]
    statuses = [desk.status(task) for task in (edited, withdrawn, later, later_and_again)]
    assert statuses == [Status.REJECTED, Status.PENDING, Status.ACCEPTED, Status.ACCEPTED]
    assert desk.queue()[:6] == [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=6)]
