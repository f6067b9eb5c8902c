import pytest

from curation.learning.window import last_batches, read_examples, read_window, window_of
from models.bulk import insert_all
from models.columns import now
from models.tables import Batch, Decision, Sighting, Term
from models.vocabulary import Kind, Status, Verdict


@pytest.mark.parametrize(
    ("decisions", "size", "kept"),
    [
        ([50, 50, 50], 2, [1, 2]),
        ([50, 50], 16, [0, 1]),
        ([900] + [3] * 16, 2, list(range(17))),
        ([50, 3, 3, 50], 2, [1, 2, 3]),
        ([3, 50, 3], 2, [1, 2]),
        ([10] * 45, 1, [40, 41, 42, 43, 44]),
        ([], 16, []),
    ],
)
def test_the_last_batches_with_quiet_ones_pooled(decisions, size, kept):
    assert last_batches(dict(enumerate(decisions)), size, few=20) == set(kept)


@pytest.mark.parametrize("size", [1, 2, 3, 9])
def test_a_window_is_the_same_as_if_all_decisions_had_been_read(empty, size):
    decisions = [30, 0, 30, *[15] * 16, 0, 0, 30, *[15] * 20, 0]
    batches = [batch for batch, count in enumerate(decisions, 1) for _ in range(count)]
    decided = {"kind": Kind.TERM, "verdict": Verdict.REJECT, "decided_at": now(), "shown": {}}
    decided |= dict.fromkeys(["reviewer", "via", "source"], "")
    with empty.database.write() as session:
        insert_all(session, Batch, ({"name": str(number)} for number in range(len(decisions))))
        for id_, batch in enumerate(batches, 1):
            # Every other term has occurred again in the newest batch.
            term = {"id": id_, "text": "", "status": Status.REJECTED, "batch_id": batch if id_ % 2 else len(decisions)}
            sighting = {"batch_id": batch, "term_id": id_} | dict.fromkeys(["places", "report_ids", "statistics"], b"")
            insert_all(session, Term, [term | {"decision_id": id_}])
            insert_all(session, Sighting, [sighting])
            insert_all(session, Decision, [decided | {"candidate_id": id_, "batch_id": batch}])
        examples = read_examples(session, Kind.TERM)
        assert [example.batch_id for example in examples] == batches
        assert read_window(session, Kind.TERM, size).examples == window_of(examples, Kind.TERM, size).examples
