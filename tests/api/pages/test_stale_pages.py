"""A form on a page that was loaded earlier overrules nobody unawares."""

import re

import pytest


def form_on(client, path, action):
    """Load a page, and return a function that sends its first form for that action, with the hidden fields."""
    to, fields = re.search(rf'action="([^"]*/{action})">(.*?)</form>', client.get(path).text, re.DOTALL).groups()
    hidden = dict(re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', fields))
    return lambda **given: client.post(to, data=hidden | given)


def test_a_ruling_does_not_replace_one_that_the_page_did_not_show(recurring, service_of):
    client, group = service_of(recurring).client(), recurring.recurrences.groups().items[0].id
    send = form_on(client, f"/recurrences/{group}", "decisions")
    recurring.recurrences.decide(group, "confirm", reviewer="other")

    refused = send(ruling="dismiss")
    assert (refused.status_code, "other has decided on" in refused.text) == (409, True)
    assert send(ruling="confirm").status_code == 303
    assert [(one.ruling, one.reviewer) for one in recurring.recurrences.group(group).decisions] == [
        ("confirm", "other")
    ]

    assert form_on(client, f"/recurrences/{group}", "decisions")().status_code == 303
    assert send(ruling="dismiss").status_code == 303
    assert recurring.recurrences.group(group).status == "dismissed"


@pytest.mark.parametrize("action", ["rename", "seeds", "merge", "split", "retire"])
def test_a_topic_is_not_reshaped_over_a_change_that_the_page_did_not_show(service, answer, action):
    workspace, client = service.workspace, service.client()
    topic, other = workspace.topics(limit=2)
    for one in (topic, other):
        answer(workspace, one, "accept")
    fields = {"name": "Leaks", "seeds": "leak", "into": other.id}
    send = form_on(client, f"/topics/{topic.id}", action)
    change = workspace.steering.by("other").edit(topic.id, "Worn seals", ["seal"])

    refused = send(**fields)
    assert (refused.status_code, "Worn seals" in refused.text) == (409, True)
    assert workspace.steering.changes() == [change]
    assert form_on(client, f"/topics/{topic.id}", action)(**fields).status_code == 303


def test_a_stale_page_changes_ones_own_name_but_not_that_of_a_topic_that_it_joined(service, answer):
    workspace, client = service.workspace, service.client()
    topic, home = workspace.topics(limit=2)
    answer(workspace, topic, "accept", text="Seals")
    answer(workspace, home, "accept", text="Pumps")
    send = form_on(client, f"/topics/{topic.id}", "rename")
    assert [send(name=name).status_code for name in ("Leaks", "Drips")] == [303, 303]
    workspace.steering.by("other").merge([home.id, topic.id])
    assert (send(name="Glands").status_code, workspace.topic(home.id).name) == (409, "Pumps")


def test_a_filing_does_not_reverse_one_that_the_page_did_not_show(service):
    steering, client = service.workspace.steering.by("other"), service.client()
    seals, doors = (steering.create(name).topics[0] for name in ("Seals", "Doors"))
    send = form_on(client, "/reports/MR-001", "filings")
    steering.file(["MR-001"], out_of=[seals])

    assert [send(under=topic).status_code for topic in (seals, doors)] == [409, 303]
    assert form_on(client, "/reports/MR-001", "filings")(under=seals, out_of="").status_code == 303
