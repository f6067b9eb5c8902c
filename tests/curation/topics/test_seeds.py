import pytest

from curation.topics.keywords import typed_seeds
from curation.topics.seeds import Mention, mentions_in
from models.tables import Topic
from tests.files import texts_in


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
        ("fire watch", "No fire watch was posted.", "AFFIRMED"),
        ("no fire watch", "No fire watch was posted.", "AFFIRMED"),
        ("no fire watch", "A fire watch was posted.", "DENIED"),
        ("fire watch", "No fire watch was needed.", "DENIED"),
        ("permit", "No work permit had been obtained.", "AFFIRMED"),
        ("fire", "No fire was observed.", "DENIED"),
        ("diesel", "The diesel did not start.", "AFFIRMED"),
        ("pump", "No. 2 pump and No 3 pump", "AFFIRMED"),
        ("no flow", "The pump ran without flow.", "AFFIRMED"),
        ("no flow", "The flow was normal.", "DENIED"),
    ],
)
def test_how_a_text_mentions_a_seed(seed, text, expected):
    assert mentions_in(text, [seed]) == [Mention[expected]]


@pytest.mark.parametrize(
    ("language", "seed", "text", "expected"),
    [
        ("fr", "fuite d'huile", "Des fuites de l’huile au palier.", "AFFIRMED"),
        ("fr", "etalonnage", "L'étalonnage est en retard.", "AFFIRMED"),
        ("fr", "fuite", "Aucune trace de fuite.", "DENIED"),
        ("fr", "incendie", "Il n'y a pas d'incendie.", "DENIED"),
        ("fr", "pompe", "On a continué sans la pompe.", "AFFIRMED"),
        ("fr", "pas de débit", "Il n'y a pas de débit.", "AFFIRMED"),
        ("de", "Ventil", "An den Rückschlagventilen tropft es.", "AFFIRMED"),
        ("de", "Leckage", "Es gab keine sichtbare Leckage.", "DENIED"),
        ("nl", "lekkage", "Er is geen lekkage gevonden.", "DENIED"),
        ("es", "fuga", "Revisada, sin fugas.", "DENIED"),
        ("it", "perdita", "Nessuna perdita.", "DENIED"),
        ("pt", "tanque", "Vazamento no tanque 2.", "AFFIRMED"),
    ],
)
def test_a_seed_is_read_in_the_language_of_the_report(language, seed, text, expected):
    assert mentions_in(text, [seed], language) == [Mention[expected]]


def filed(workspace, name):
    workspace.steering.refile()
    return set(workspace.topic(name).report_ids)


def test_seeds_take_what_they_say_and_excluding_words_keep_out(empty, write):
    places = "stairs ramp ladder floor grating walkway dock roof platform".split()  # noqa: SIM905
    texts = [f"A {who} slipped on the wet {place}." for who in ("fitter", "driver") for place in places]
    others = {
        "fire": "A fire broke out in the paint store.",
        "no fire": "The heater overheated. No fire occurred.",
        "drill": "A fire drill was held in the paint store.",
        "LOOP": "The grid failed, and a LOOP was declared.",
        "loop": "The cooling loop was drained.",
    }
    rows = [{"id": id_, "text": text} for id_, text in [*enumerate(texts), *others.items()]]
    empty.ingest([write("few.jsonl", rows)])
    empty.steering.create("Slips", ["slipped"])
    empty.steering.create("LOOP")
    empty.steering.create("Fire", excluding=["drill"])
    assert filed(empty, "Slips") == set(map(str, range(18)))
    assert (filed(empty, "LOOP"), filed(empty, "Fire")) == ({"LOOP"}, {"fire"})
    empty.steering.edit("Fire", excluding=[])
    assert filed(empty, "Fire") == {"fire", "drill"}


def test_a_discovered_topic_follows_an_added_seed_and_an_excluding_word(workspace, sample, answer, about):
    topic = about(workspace, "diesel")
    answer(workspace, topic, "accept", text="Own")
    doors, fuel = ({id_ for id_, text in texts_in(sample[0]).items() if word in text} for word in ("fire door", "fuel"))
    assert (doors & filed(workspace, "Own"), bool(fuel & set(topic.report_ids))) == (set(), True)
    workspace.steering.edit("Own", seeds=[*topic.keywords, "fire door"], excluding=["fuel"])
    assert filed(workspace, "Own") & (doors | fuel) == doors - fuel


def test_a_seed_counts_as_typed_unless_it_was_shown_as_a_keyword(workspace):
    keywords = [f"word{number}" for number in range(30)]
    with workspace.database.read() as session:
        topic = Topic(id=1, batch_id=1, features=b"", keywords=keywords, seeds=["word0", "word20", "other"])
        assert typed_seeds(session, [topic]) == {1: ["word20", "other"]}
