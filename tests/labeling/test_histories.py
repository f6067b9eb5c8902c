from random import Random

import pytest

from curation import Status


@pytest.mark.parametrize("seed", [1, 2])
def test_wherever_the_syncs_fall_the_workspace_ends_as_label_studio_does(desk, seed):
    random, tasks, said = Random(seed), desk.waiting()[:3], {}
    for _ in range(16):
        task, verdict = random.choice(tasks), random.choice(["accept", "reject"])
        if task["id"] not in said:
            said[task["id"]] = desk.answer(task, verdict), verdict
        elif random.random() < 0.6:
            desk.edit(annotation := said[task["id"]][0], verdict)
            said[task["id"]] = annotation, verdict
        else:
            desk.sdk.annotations.delete(said.pop(task["id"])[0]["id"])
        if random.random() < 0.25:
            desk.sync()
            # A task whose answer was deleted may have made way for a better one.
            tasks = [task for task in tasks if task["id"] in {there["id"] for there in desk.tasks()}]
    desk.sync()

    assert desk.notes == []
    for task in tasks:
        assert desk.status(task) is (Status(f"{said[task['id']][1]}ed") if task["id"] in said else Status.PENDING)
    assert [project.pulled.decisions for project in desk.sync()] == [0, 0]
