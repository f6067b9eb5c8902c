"""Each topic is a yes-or-no question of its own, and is filed over all reports when it changes."""

import pytest

from curation import Status
from curation.topics import examples, refiling
from curation.topics.staleness import changed_topics
from tests.files import texts_in


def members(workspace, name):
    return {report.id for report in workspace.reports(topic=name)}


def with_odds(workspace, name):
    return {
        one.id: [t.confidence for t in workspace.browse.report(one.id).topics if t.name == name]
        for one in workspace.reports(topic=name)
    }


@pytest.fixture
def steered(workspace, answer, about):
    """A workspace with a discovered topic, a seeded one and a discovered one to work on."""
    for word, name in (("diesel", "Generators"), ("valve", "Other")):
        answer(workspace, about(workspace, word), "accept", text=name)
    workspace.steering.create("Fire", ["fire door"])
    return workspace


@pytest.mark.parametrize("background", [2000, 20])
def test_work_on_one_topic_leaves_the_others_exactly_as_they_are(steered, about, monkeypatch, background):
    monkeypatch.setattr(examples, "_MOST_IN_BACKGROUND", background)
    monkeypatch.setattr(refiling, "_REPORTS_AT_ONCE", background)
    steering = steered.steering
    steering.refile()
    before = {name: with_odds(steered, name) for name in ("Generators", "Fire")}
    shared = [id_ for own in before.values() for id_ in list(own)[-2:]]
    assert all(len(own) >= 4 for own in before.values())
    for change in (
        lambda: steering.create("Grid", ["diesel generator", "fire", "breaker"]),
        lambda: steering.edit("Other", seeds=["generator"]),
        lambda: steering.file(shared, under=["Other"]),
        lambda: steering.file(shared, out_of=["Grid"]),
        lambda: steering.retire("Grid"),
        lambda: steering.split("Other"),
        lambda: steering.split(about(steered, "pump").id),
    ):
        change()
        steering.refile()
        assert {name: with_odds(steered, name) for name in before} == before


def test_only_a_changed_topic_is_due_to_be_filed_again(steered, answer, about):
    def due(**how):
        with steered.database.read() as session:
            return len(changed_topics(session, **how))

    assert due() == 3
    steered.retrain()
    assert (due(), steered.steering.refile(changed=True)) == (0, 0)
    steered.steering.file(["MR-001"], under=["Fire"])
    assert (due(), due(by_hand=False)) == (1, 0)
    assert steered.steering.refile(changed=True) == 36
    answer(steered, about(steered, "pump"), "accept")
    assert due(by_hand=False) == 4


def test_a_report_on_no_topic_is_not_filed_and_a_guess_is_in_no_list(steered, sample):
    steered.retrain()
    listed = {id_ for topic in steered.topics(status=Status.ACCEPTED) for id_ in topic.report_ids}
    assert listed == {one.id for one in steered.reports() if one.topic and not one.guess}
    words = "diesel", "generator", "edg", "valve", "actuator", "fire"
    others = {id_ for id_, text in texts_in(sample[0]).items() if not any(word in text for word in words)}
    assert (len(others) >= 10, listed & others) == (True, set())
    steered.steering.create("Vague", examples=["MR-001", "MR-002", "MR-003"])
    steered.retrain()
    guess = next(one for one in steered.reports() if one.guess)
    assert guess.confidence < 0.5
    assert guess.id not in members(steered, guess.topic)
    steered.steering.check(guess.id, [])
    assert [one.topic for one in steered.reports() if one.id == guess.id] == [None]


def test_topics_compete_only_in_a_facet_that_is_one_of_these(steered):
    steering = steered.steering
    steering.create("Power", ["diesel generator"])
    steering.edit_facet("Equipment", add=["Generators", "Power"])
    steered.retrain()
    both = members(steered, "Generators") & members(steered, "Power")
    assert len(both) >= 4
    marked = steering.edit_facet("Equipment", exclusive=True)
    steered.retrain()
    assert both <= members(steered, "Generators") ^ members(steered, "Power")
    winner, loser = sorted(["Generators", "Power"], key=lambda name: min(both) not in members(steered, name))
    steering.file([min(both)], under=[loser])
    steered.retrain()
    assert min(both) not in members(steered, winner)
    steering.undo(marked.id)
    steered.retrain()
    assert both <= members(steered, "Generators") & members(steered, "Power")
