import numpy as np
import pytest

from curation import Workspace
from curation.recurrences import history
from curation.recurrences.history import History, _kept, release, settled_batches
from tests.recurring import AIRLOCKS, airlock


@pytest.fixture
def other(recurring, monkeypatch):
    """The same workspace as another process would have it. One more report leaves these few settled."""
    monkeypatch.setattr(history, "_GROWTH", 1 / 10)
    opened = Workspace.open(recurring.folder)
    yield opened
    opened.close()


def read(workspace):
    with workspace.database.read() as session:
        found = History.read(workspace.database, session)
    return found.names, found.event_dates, found.space.to_reports(np.arange(len(found.ids))).tolist()


def afresh(workspace):
    release(workspace.database)
    return read(workspace)


@pytest.mark.parametrize(
    ("sizes", "settled"),
    [([1], 1), ([1000, 1000], 2), ([3200, 40, 40], 1), ([3200, 40, 40, 40], 4), ([3200, 40, 40, 40, 40], 4)],
)
def test_reports_are_weighed_anew_when_the_history_has_grown(sizes, settled):
    assert settled_batches(sizes) == settled


def test_what_is_kept_gives_the_same_as_reading_all_anew(recurring, other, write):
    names, *_ = read(recurring)
    kept = dict(_kept[recurring.database])
    recurring.ingest([write("later.jsonl", [airlock(4, "2025-07-01", "A painter")])])
    assert read(recurring) == afresh(other)
    assert [*map(id, _kept[recurring.database].values())] == [*map(id, kept.values())]
    other.keeping.remove_reports(names[:1])
    assert read(recurring) == afresh(other)


def test_nothing_is_held_through_the_rest_of_a_batch_that_is_most_of_the_history(empty, write):
    empty.ingest([write("first.jsonl", AIRLOCKS)])
    assert empty.database not in _kept


def test_a_restore_is_noticed_though_it_leaves_as_many_reports(recurring, other, write):
    without = other.keeping.back_up()
    other.ingest([write("first.jsonl", [{"id": "first", "text": "The pump seal leaked oil again."}])])
    with_first = other.keeping.back_up()
    other.keeping.restore(without, replace=True)
    other.ingest([write("second.jsonl", [{"id": "second", "text": "A fire door was wedged open."}])])
    assert "first" not in read(recurring)[0]
    assert recurring.recurrences.similar(report="second").reports
    other.keeping.restore(with_first, replace=True)
    assert read(recurring) == afresh(other)
    assert recurring.recurrences.similar(report="first") == other.recurrences.similar(report="first")
