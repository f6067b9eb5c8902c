import pytest

from curation import Kind, Status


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
    first = workspace.model(Kind.TERM).id
    answer(workspace, "pump", "accept")
    answer(workspace, "week", "reject")
    workspace.retrain()
    assert f"by statistics, as in model {first}," in workspace.roll_back(first).description
