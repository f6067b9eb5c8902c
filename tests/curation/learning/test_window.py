import pytest

from curation.learning.window import last_batches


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
