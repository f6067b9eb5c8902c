import pytest

from curation import InputError
from curation.topics.facets import exclusive_facets


def facets(workspace):
    return [(facet.name, facet.exclusive, facet.topic_names) for facet in workspace.steering.facets()]


@pytest.fixture
def steering(empty):
    for name in ("Pump", "Valve", "Wear"):
        empty.steering.create(name)
    empty.steering.edit_facet("Equipment", ["valve", "Pump", "Wear"])
    return empty.steering


def test_a_facet_is_changed_and_each_change_can_be_undone(empty, steering):
    steering.edit_facet(" Cause ", ["Wear"])
    before = [("Cause", False, ["Wear"]), ("Equipment", False, ["Pump", "Valve"])]
    assert facets(empty) == before
    steering.edit_facet("equipment", exclusive=True, rename="Part")
    steering.edit_facet("Cause", remove=["Wear"])
    assert facets(empty) == [("Part", True, ["Pump", "Valve"])]
    with empty.database.read() as session:
        assert exclusive_facets(session) == [{1, 2}]
    steering.retire("Pump")
    assert facets(empty) == [("Part", True, ["Valve"])]
    for _ in range(3):
        steering.undo()
    assert facets(empty) == before


def test_what_would_spoil_a_facet_is_refused(empty, steering):
    steering.edit_facet("Cause", ["Wear"])
    before = facets(empty)
    for name, options, cause in [
        ("Place", {"exclusive": True}, "No facet is called 'Place'. There are: Cause, Equipment"),
        (" ", {"add": ["Pump"]}, "name is empty"),
        ("Cause", {"add": ["Rust"]}, "No topic has the id or name 'Rust'"),
        ("Cause", {"rename": "equipment"}, "called 'equipment' already"),
        ("Cause", {"add": ["Wear"], "remove": ["Pump"]}, "change nothing"),
        ("Cause", {"add": ["Pump"], "remove": ["Pump"]}, "both put in"),
    ]:
        with pytest.raises(InputError, match=cause):
            steering.edit_facet(name, **options)
    assert facets(empty) == before


def test_the_parts_of_a_topic_stay_in_its_facet(workspace, answer):
    topic = max(workspace.topics(), key=lambda topic: topic.reports)
    answer(workspace, topic, "accept")
    workspace.steering.edit_facet("Equipment", [topic.id], exclusive=True)
    parts = set(workspace.steering.split(topic.id).topics) - {topic.id}
    [facet] = workspace.steering.facets()
    assert (set(facet.topic_ids), facet.exclusive) == (parts, True)
