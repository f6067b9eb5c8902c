import pytest
import torch

from curation.pretrained.answering import best_span

IN_TEXT = [False, False, True, True, True]


@pytest.mark.parametrize(
    ("starts", "ends", "expected"),
    [
        ([0, 0, 5, 0, 0], [0, 0, 0, 5, 0], (2, 3)),
        # Neither in the question, nor backwards.
        ([0, 9, 0, 5, 0], [0, 9, 6, 0, 4], (3, 4)),
        # A doubtful answer is given, and a hopeless one is not.
        ([3, 0, 0, 1, 0], [3, 0, 0, 1, 0], (3, 3)),
        ([9, 0, 0, 1, 0], [9, 0, 0, 1, 0], None),
    ],
)
def test_the_best_span(starts, ends, expected):
    found = best_span(torch.tensor(starts).float(), torch.tensor(ends).float(), IN_TEXT)
    assert (found and found[:2]) == expected
