import pytest

from curation import InputError
from curation.text.ignoring import Ignored, Pattern

TEXT = "The CCW pump leaked.\nCc: Ann Lee,\nBob Ray\n\nIt was RETRACTED  later. Ends"


@pytest.mark.parametrize(
    ("pattern", "found"),
    [
        ("retracted later", ["RETRACTED  later"]),
        ("retract", []),
        ("retract*", ["RETRACTED  later. Ends"]),
        ("cc *", ["Cc: Ann Lee,"]),
        ("cc: **", ["Cc: Ann Lee,\nBob Ray"]),
        ("cc: ***", ["Cc: Ann Lee,\nBob Ray\n\nIt was RETRACTED  later. Ends"]),
        ("* ann *", ["Cc: Ann Lee,"]),
        ("** was", ["It was"]),
        ("cc: * ray", []),
        ("cc: ** ray", ["Cc: Ann Lee,\nBob Ray"]),
        ("p.mp (", []),
    ],
)
def test_a_pattern_takes_whole_words_and_its_stars_stop_where_they_say(pattern, found):
    assert [TEXT[start:end] for start, end in Pattern(pattern).spans(TEXT)] == found


@pytest.mark.parametrize("pattern", ["", " ", "*", "** *"])
def test_a_pattern_without_wording_is_refused(pattern):
    with pytest.raises(InputError, match="has no wording"):
        Pattern(pattern)


def test_many_stars_do_not_make_a_search_slow():
    assert not Pattern("a*" * 50 + "b").is_in("a" * 200_000)


def test_ignoring_moves_no_offset_and_leaves_something_to_analyse():
    assert Ignored(["cc: *", "lee ** bob"]).without_passages(TEXT).index("Ray") == TEXT.index("Ray")
    assert Ignored(["the ***"]).without_passages(TEXT).strip() == "."


def test_a_tag_is_found_however_it_is_punctuated_but_words_are_no_tag():
    text = "p101a and P 101-A, not P-101AB or P-10. G-ABCD's feed pump 2"
    spans = Ignored(assets=["P-101A", "G-ABCD", "feed pump", "2"]).tags_in(text)
    assert [text[start:end] for start, end in spans] == ["p101a", "P 101-A", "G-ABCD"]
