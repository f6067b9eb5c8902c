import pytest

from curation.text.sentences import sentence_spans, sentences


@pytest.mark.parametrize(
    "expected",
    [
        ["It tripped at 3.5 psig.", "Why?", "2 relays had failed."],
        ["Pump No. 2 at St. Anne stopped at 4 a.m. EST.", "See Fig. 3."],
        ['He said "go around."', "(We landed.)", "It was train B.", "ALL WAS WELL."],
    ],
)
def test_sentences_end_where_a_reader_ends_them(expected):
    assert sentences(" ".join(expected)) == expected


def test_titles_bullets_and_missing_spaces_part_sentences_but_wrapped_lines_do_not():
    text = "Seal leak\n\nIt was\nfound late.Then we did this:\n- drain\n- dry\n\n* * *\n\n"
    assert sentences(text) == ["Seal leak", "It was found late.", "Then we did this:", "- drain", "- dry"]


def test_text_without_full_stops_is_cut_between_words_and_none_is_lost():
    text = "valve stuck open " * 200
    spans = sentence_spans(text)
    assert max(end - start for start, end in spans) <= 600
    assert " ".join(text[start:end] for start, end in spans) == text.strip()
