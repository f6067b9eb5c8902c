from datetime import UTC, datetime, timedelta
from itertools import takewhile

import pytest

from curation import Answer, Kind, Status, Verdict
from curation.termbase.requests import Edit, TermEdit
from curation.terms.forecast import Forecast, Step, pace, steps

START = datetime(2024, 3, 1, tzinfo=UTC)


def test_steps_add_up_the_scores_and_the_minutes():
    found = steps([0.55] * 100 + [0.2] * 50, seconds=6)
    assert found == [Step(100, 55, 0.55, 10), Step(150, 65, 0.2, 15)]
    assert Forecast(found, 400, 0.2, 6, pace_is_measured=True, pending=900).summary == (
        "Of the next 100, about 55 are terms; after 400, fewer than one in 5. "
        "Those 400 take about 40 minutes, at your team's 6 seconds a decision."
    )


@pytest.mark.parametrize(
    ("times", "seconds"),
    [
        ({"a": range(0, 300, 10)}, 10),
        ({"a": range(0, 300, 10), "b": range(5, 305, 10)}, 10),
        ({"a": [*range(0, 150, 10), *range(9000, 9150, 10)]}, 10),
        ({"a": [0] * 20 + [60] * 20}, 3),
        ({"a": range(0, 100, 10)}, None),
    ],
    ids=["one by one", "two at once", "a break", "sheets", "too few"],
)
def test_the_pace(times, seconds):
    assert pace((name, START + timedelta(seconds=at)) for name, some in times.items() for at in some) == seconds


def test_the_forecast_follows_the_queue_the_settings_and_the_team(workspace):
    assert workspace.browse.forecast().steps == []
    for via, apart in (("web", 4), ("file", 1)):
        workspace.record(
            Answer(
                kind=Kind.TERM,
                candidate=term.id,
                verdict=Verdict.ACCEPT if number < 20 else Verdict.REJECT,
                reviewer=via,
                via=via,
                decided_at=START + timedelta(seconds=apart * number),
            )
            for number, term in enumerate(workspace.terms(status=Status.PENDING, limit=30))
        )
    for least in (0.33, 0.1):
        workspace.settings = workspace.settings.model_copy(update={"min_yield": least})
        workspace.retrain()
        queue, forecast = workspace.terms(status=Status.PENDING), workspace.browse.forecast()
        assert all(term.score >= least for term in queue if term.recommended)
        # What takes no decision of its own stands at the back, behind the unlikely.
        asked = list(takewhile(lambda term: term.score > 0.01, queue))
        assert all(term.recommended == (term.score >= least) for term in asked)
        assert forecast.recommended == sum(term.recommended for term in asked) > 0
    assert forecast.steps[0].terms == round(sum(term.score for term in queue[:100]))
    assert (forecast.seconds, forecast.pace_is_measured) == (4, True)
    # Deciding in bulk on a page says nothing of how fast terms are read.
    bulk = {"kind": Kind.TERM, "verdict": Verdict.REJECT, "reviewer": "web", "via": "web"}
    workspace.record(Answer(candidate=term.id, decided_at=START + timedelta(minutes=2), **bulk) for term in queue[:50])
    assert workspace.browse.forecast().seconds == 4


def test_accepting_all_that_statistics_recommend_is_not_the_end(workspace):
    recommended = [term for term in workspace.terms(status=Status.PENDING) if term.recommended]
    workspace.record(Answer(kind=Kind.TERM, candidate=t.id, verdict=Verdict.ACCEPT, reviewer="a") for t in recommended)
    forecast = workspace.browse.forecast()
    assert (forecast.recommended, forecast.steps) == (0, [])
    assert "only a start" in forecast.summary


def test_a_deprecated_term_is_not_listed_as_recommended(workspace):
    best = workspace.browse.terms(recommended=True, limit=1)
    workspace.termbase.by("editor").add(Edit([TermEdit(best.items[0].term, status="deprecated")]))
    now = workspace.browse.terms(recommended=True, limit=1000)
    assert best.items[0].id not in {term.id for term in now.items}
    assert now.total == len(now.items) == best.total - 1
