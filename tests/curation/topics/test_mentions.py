import pytest

from curation.topics.examples import says


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The main turbine tripped.", True),
        ("After a trip of the main turbine", True),
        ("A turbine-generator trip", True),
        ("The turbine driven feedwater pump tripped.", False),
    ],
)
def test_a_seed_is_said_where_its_words_stand_together(text, expected):
    assert says(text, ["Turbine trips"]) == [expected]
