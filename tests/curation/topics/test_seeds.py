import pytest

from curation.topics.keywords import typed_seeds
from curation.topics.seeds import Mention, mentions_in
from models.tables import Topic


@pytest.mark.parametrize(
    ("seed", "text", "expected"),
    [
        ("Turbine trips", "The main turbine tripped.", "AFFIRMED"),
        ("Turbine trips", "After a trip of the main turbine", "AFFIRMED"),
        ("Turbine trips", "A turbine-generator trip", "AFFIRMED"),
        ("Turbine trips", "The turbine driven feedwater pump tripped.", "ABSENT"),
        ("Turbine trips", "The turbine did not trip.", "DENIED"),
        ("Turbine trips", "A turbine trip did not occur.", "DENIED"),
        ("LOOP", "Two LOOPs in a year", "AFFIRMED"),
        ("LOOP", "A LOOP/LOCA signal", "AFFIRMED"),
        ("LOOP", "Loop B of the cooling loop", "DENIED"),
        ("loop", "COOLING LOOP LEAK", "AFFIRMED"),
        ("EDG", "edg 2 failed", "AFFIRMED"),
        ("FIRE DOOR", "A fire door stood open.", "AFFIRMED"),
        ("fire", "No fire occurred.", "DENIED"),
        ("fire", "There was no visible sign of smoke, heat or fire.", "DENIED"),
        ("fire", "The engine didn\u2019t fire.", "DENIED"),
        ("fire", "The fault did not cause a fire.", "DENIED"),
        ("fire", "No fire at first. Then a fire broke out.", "AFFIRMED"),
        ("fire", "No one was hurt by the fire.", "AFFIRMED"),
        ("fire", "There were no injuries, and fire crews left.", "AFFIRMED"),
        ("fire door", "He did not close the fire door.", "AFFIRMED"),
        ("diesel", "The diesel did not start.", "AFFIRMED"),
        ("pump", "No. 2 pump and No 3 pump", "AFFIRMED"),
        ("no flow", "The pump ran without flow.", "AFFIRMED"),
        ("no flow", "The flow was normal.", "DENIED"),
    ],
)
def test_how_a_text_mentions_a_seed(seed, text, expected):
    assert mentions_in(text, [seed]) == [Mention[expected]]


def test_a_seed_counts_as_typed_unless_it_was_shown_as_a_keyword(workspace):
    keywords = [f"word{number}" for number in range(30)]
    with workspace.database.read() as session:
        topic = Topic(id=1, batch_id=1, features=b"", keywords=keywords, seeds=["word0", "word20", "other"])
        assert typed_seeds(session, [topic]) == {1: ["word20", "other"]}
