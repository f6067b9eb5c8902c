from datetime import UTC, datetime, timedelta

import pytest

from curation import Kind

HOUR = timedelta(hours=1)


def now():
    return datetime.now(UTC)


@pytest.fixture(params=["sqlite", "postgresql"])
def either(request):
    return request.getfixturevalue("empty") if request.param == "sqlite" else request.getfixturevalue("on_postgresql")()


@pytest.mark.parametrize("offset", [-HOUR, 0 * HOUR, HOUR])
def test_the_later_answer_wins_whichever_is_logged_first(either, answer, offset):
    def synced(term, given):
        answer(either, term, "accept", source=f"studio:{term}", decided_at=given + offset, clock_offset=offset)

    before = now()
    for term in ("pump", "valve"):
        answer(either, term, "reject")
    synced("pump", before)
    synced("valve", now())

    assert [either.term(term).status for term in ("pump", "valve")] == ["rejected", "accepted"]
    history = either.browse.history(Kind.TERM, either.term("pump").id)
    assert [(one.verdict, one.id in history.counting) for one in history.decisions] == [
        ("reject", True),
        ("accept", False),
    ]


@pytest.mark.parametrize(
    ("since", "status"),
    [
        ("b:accept", "disputed"),
        ("b:accept!", "accepted"),
        ("b:accept b:reopen", "pending"),
        ("a:accept a:withdraw", "pending"),
        ("a:accept a:withdraw b:accept", "accepted"),
    ],
)
def test_a_rejection_that_comes_late_takes_its_place_before_what_was_said_since(workspace, answer, since, status):
    given = now()
    for step in since.split():
        reviewer, verdict = step.rstrip("!").split(":")
        answer(workspace, "pump", verdict, reviewer, settles=step.endswith("!"))
    answer(workspace, "pump", "reject", "a", source="studio", decided_at=given)
    assert workspace.term("pump").status == status


def test_a_topic_keeps_the_name_that_was_given_last(workspace, answer):
    given, topic = now(), workspace.topics()[0]
    answer(workspace, topic, "accept")
    workspace.steering.by("first").edit(topic.id, "Worn seals")
    answer(workspace, topic, "accept", text="Seals", source="studio", decided_at=given)
    assert workspace.topic(topic.id).name == "Worn seals"


def test_an_answer_from_a_fast_clock_does_not_outlast_a_later_one(empty, answer):
    ahead = {"source": "studio", "decided_at": now() + HOUR}
    answer(empty, "pump", "accept", **ahead)
    answer(empty, "pump", "reject")
    assert (answer(empty, "pump", "accept", **ahead).new, empty.term("pump").status) == (0, "rejected")


def test_a_machine_with_a_fast_clock_does_not_outlast_the_others(empty, answer, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("curation.learning.log.now", lambda: now() + HOUR)
        for term in ("pump", "valve"):
            answer(empty, term, "accept", source=f"fast:{term}")
    answer(empty, "pump", "reject")
    answer(empty, "valve", "reject", source="studio", decided_at=now())
    assert [empty.term(term).status for term in ("pump", "valve")] == ["rejected", "rejected"]


def test_an_edit_follows_what_it_edits_and_an_older_version_is_passed_over(empty, answer):
    given = now() - HOUR
    answer(empty, "pump", "accept", source="studio", decided_at=given)
    answer(empty, "pump", "reject", source="studio", decided_at=given + HOUR / 60, clock_offset=HOUR)
    assert answer(empty, "pump", "accept", source="studio", decided_at=given).new == 0
    assert empty.term("pump").status == "rejected"


def test_a_withdrawn_answer_stays_withdrawn_until_it_is_edited(empty, answer):
    given = now()
    answer(empty, "pump", "accept", source="studio", decided_at=given)
    answer(empty, "pump", "withdraw")
    answer(empty, "pump", "accept", source="studio", decided_at=given)
    assert empty.term("pump").status == "pending"
    answer(empty, "pump", "reject", source="studio", decided_at=now())
    assert empty.term("pump").status == "rejected"


def test_a_correction_that_comes_too_late_accepts_nothing(workspace, answer):
    given = now()
    answer(workspace, "seal", "accept")
    answer(workspace, "seal", "correct", text="mechanical seal", source="studio", decided_at=given)
    assert [term.term for term in workspace.terms(status="accepted")] == ["seal"]
