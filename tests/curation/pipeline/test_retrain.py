from datetime import timedelta

import pytest
from sqlmodel import update

from curation import InputError, Kind, Status
from models.columns import now
from models.tables import Model


@pytest.mark.parametrize("listed", ["terms", "topics"])
def test_a_new_target_recall_needs_no_new_decisions(workspace, listed):
    def recommended():
        return sum(one.recommended for one in getattr(workspace, listed)(status=Status.PENDING))

    before = recommended()
    workspace.settings = workspace.settings.model_copy(update={"target_recall": 0.2})
    workspace.retrain()
    assert 0 < recommended() < before
    assert workspace.retrain() == []


def test_terms_decided_in_advance_train_once_reports_have_them(empty, sample, answer):
    answer(empty, "pump", "accept")
    answer(empty, "week", "reject")
    empty.ingest(sample[:1])
    assert [(model.ranking, model.accepted, model.rejected) for model in empty.retrain()] == [("svm", 1, 1)]
    assert empty.retrain() == []


def test_rolling_back_to_statistics_does_not_ask_for_decisions(workspace, answer):
    first = workspace.models.serving(Kind.TERM).id
    answer(workspace, "pump", "accept")
    answer(workspace, "week", "reject")
    workspace.retrain()
    assert f"by statistics, as in model {first}," in workspace.models.roll_back(first).description


def test_only_the_newest_versions_and_the_last_of_each_day_are_kept(empty):
    empty.retrain()
    first = empty.models.serving(Kind.TERM).id
    for _ in range(2):
        last_of_yesterday = empty.models.roll_back(empty.models.serving(Kind.TERM).id).id
    with empty.database.write() as session:
        session.exec(update(Model).values(created_at=now() - timedelta(days=1)))
    today = [empty.models.roll_back(empty.models.serving(Kind.TERM).id).id for _ in range(25)]

    assert [one.id for one in empty.models.versions() if one.kind is Kind.TERM] == [
        *today[:4:-1],
        last_of_yesterday,
    ]
    with pytest.raises(InputError, match=f"no model version {first}"):
        empty.models.roll_back(first)
