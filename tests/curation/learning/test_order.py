from datetime import UTC, datetime, timedelta

import pytest

from curation import Answer, Kind, Verdict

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


def say(answer, workspace, steps, **details):
    """Return how many of the answers were new. One that settles ends in an exclamation mark."""
    said = [(*step.rstrip("!").split(":"), step.endswith("!")) for step in steps.split()]
    return sum(answer(workspace, "pump", verdict, who, settles=s, **details).new for who, verdict, s in said)


@pytest.mark.parametrize(
    ("before", "late", "again", "status", "rows"),
    [
        ("a:accept", "a:reject", "a:accept", "accepted", 3),
        ("", "a:accept", "a:withdraw", "pending", 2),
        ("a:accept a:withdraw", "a:reject", "a:withdraw", "pending", 4),
        ("b:accept a:reopen", "b:reject", "a:reopen", "pending", 4),
        ("a:accept!", "b:reject", "a:accept! a:accept", "accepted", 3),
        ("a:accept", "a:accept", "a:accept", "accepted", 2),
        ("a:accept", "b:reject", "a:accept", "disputed", 2),
        ("", "b:accept", "a:withdraw", "accepted", 1),
    ],
)
def test_saying_a_thing_again_changes_nothing_but_outlasts_an_answer_that_comes_late(
    either, answer, before, late, again, status, rows
):
    say(answer, either, before)
    logged, given = either.decisions(), now()
    assert (say(answer, either, again), either.decisions()) == (0, logged)

    assert [say(answer, either, late, source="studio", decided_at=given) for _ in range(2)] == [1, 0]
    assert (either.term("pump").status, len(either.decisions())) == (status, rows)


def test_saying_a_thing_again_does_not_outlast_what_is_said_after_that(empty, answer):
    say(answer, empty, "a:accept a:accept")
    say(answer, empty, "a:reject", source="studio", decided_at=now())
    assert empty.term("pump").status == "rejected"

    say(answer, empty, "a:accept")
    given = now()
    say(answer, empty, "a:accept a:withdraw")
    say(answer, empty, "a:reject", source="sheet", decided_at=given)
    assert (empty.term("pump").status, len(empty.decisions())) == ("pending", 5)


def test_saying_a_correction_or_a_name_again_outlasts_a_late_answer_and_asks_for_no_retraining(workspace, answer):
    def decide():
        answer(workspace, "seal", "correct", text="mechanical seal")
        answer(workspace, topic, "accept", text="Seals")

    topic = workspace.topics()[0]
    decide()
    workspace.retrain()
    given = now()
    decide()
    assert workspace.retrain() == []

    answer(workspace, "seal", "accept", source="studio:1", decided_at=given)
    answer(workspace, topic, "accept", text="Leaks", source="studio:2", decided_at=given)
    assert [term.term for term in workspace.terms(status="accepted")] == ["mechanical seal"]
    assert workspace.topic(topic.id).name == "Seals"


def test_an_answer_that_is_given_twice_in_one_go_counts_from_the_later_time(empty, answer):
    given, accepts = now(), {"kind": Kind.TERM, "term": "pump", "verdict": Verdict.ACCEPT, "reviewer": "first"}
    assert empty.record(Answer(**accepts, decided_at=given - hours * HOUR) for hours in (3, 1)).new == 1
    answer(empty, "pump", "reject", source="studio", decided_at=given - 2 * HOUR)
    assert empty.term("pump").status == "accepted"
