from contextlib import closing

import httpx
import pytest

from api.jobs.syncing import Syncer
from curation import Status, Workspace


def without_our_header(response):
    response.headers.pop("Termtide-Data-Version", None)


@pytest.mark.parametrize("is_stock", [False, True])
def test_a_poll_syncs_only_if_either_side_has_changed(new_desk, server, monkeypatch, answer, is_stock):
    desk = new_desk.configure(label_studio_url=server.url, label_studio_token=server.credentials.token)
    syncer, paths = Syncer(desk.workspace, print), []
    hooks = {"request": [lambda request: paths.append(request.url.path)], "response": [without_our_header] * is_stock}
    syncer._studio().http.event_hooks = hooks

    def rest():
        for _ in range(4):
            paths.clear()
            syncer.poll()
        assert paths == ["/health", *["/api/tasks/"] * 2 * is_stock]

    desk.sync()
    rest()
    first, second, *_ = desk.waiting()
    annotation = desk.answer(first, "accept")
    syncer.poll()
    assert desk.status(first) is Status.ACCEPTED
    assert ("/api/termtide/bulk" in paths) is not is_stock
    rest()
    desk.edit(annotation, "reject")
    syncer.poll()
    assert desk.status(first) is Status.REJECTED
    rest()
    desk.sdk.annotations.delete(annotation["id"])
    syncer.poll()
    assert desk.status(first) is Status.PENDING
    rest()

    with closing(Workspace.open(desk.workspace.folder)) as elsewhere:
        answer(elsewhere, elsewhere.term(desk.id_of(second)), "reject")
    syncer.poll()
    assert desk.queue() == [term.id for term in desk.workspace.terms(status=Status.PENDING, limit=6)]
    assert desk.id_of(second) not in desk.queue()
    rest()

    monkeypatch.setattr(syncer, "_rest_until", 0)
    syncer.poll()
    assert f"/api/projects/{desk.projects['term']}/" in paths
    syncer.close()


def test_the_bulk_route_needs_a_login(server):
    assert httpx.patch(f"{server.url}/api/termtide/bulk", json={}, trust_env=False).status_code == 401
