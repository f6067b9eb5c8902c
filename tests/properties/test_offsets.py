import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from curation.settings import Settings
from curation.text.analysers import analyser_for
from curation.text.corpus import Corpus
from curation.text.normalising import normalise
from curation.text.passages import BREAK, LONGEST_PASSAGE, split
from models.tables import Report

# Each of these makes normalisation drop, add or change characters.
TROUBLE = [
    *(
        "can't",
        "WON’T",
        "it's",
        "recieved",
        "SEPERATION",
        "pres-\n  sure",
        "motor-\noperated",
        "tem\u00adper\u00ad\nature",
    ),
    *(
        "OIL LEAK ON THE EDG",
        "İSTANBUL",
        "STRAßE",
        "ﬁlter",
        "non\u2011cited",
        "e\u0301",
        "\u200b",
        "\ufeff",
        "🔥",
        "ポンプ",
    ),
    *(" ", " ", " ", "\n", "\r\n", "\n\n", "\t", "\u00a0", "-", ". ", "'", "pump", "4 kV"),
]
TEXTS = st.lists(st.sampled_from(TROUBLE) | st.text(st.characters(codec="utf-8"), max_size=3), max_size=25).map("".join)


@settings(max_examples=150)
@given(TEXTS)
def test_every_character_points_into_the_original_and_in_order(text):
    normalised = normalise(text)
    starts, ends = normalised.starts, normalised.ends
    assert len(starts) == len(ends) == len(normalised.text)
    assert np.all((starts >= 0) & (starts < ends) & (ends <= len(text)))
    assert np.all(np.diff(starts) >= 0)
    assert np.all(np.diff(ends) >= 0)
    covered = {at for start, end in zip(starts, ends, strict=True) for at in range(start, end)}
    assert covered >= {at for at, character in enumerate(text) if character.isalnum()}


@pytest.fixture(scope="module")
def analyser():
    return analyser_for(Settings())


@settings(max_examples=30)
@given(st.lists(TEXTS, min_size=2, max_size=4))
def test_a_stored_word_is_found_where_it_was_written_whatever_surrounds_it(analyser, parts):
    text = " ; turbine ; ".join(parts)
    [passage] = analyser.analyse([Report(id=1, text=text)])
    passage.id = 1
    corpus, found = Corpus([passage]), []
    starts, ends = corpus.starts[1:-1], corpus.ends[1:-1]
    assert np.all(np.diff(starts) >= 0)
    for form, tag, start, end in zip(corpus.form_at[1:-1], corpus.tag_at[1:-1], starts, ends, strict=True):
        assert 0 <= start <= end <= len(text)
        assert corpus.tags[tag] == BREAK or start < end
        found += [text[start:end]] * (corpus.forms[form] == "turbine")
    assert found == ["turbine"] * (len(parts) - 1)


@given(TEXTS, st.integers(1, 600))
def test_passages_have_all_of_a_text_once(piece, times):
    text = piece * times
    passages = [text[start:end] for start, end in split(text)]
    assert max(map(len, passages), default=0) <= LONGEST_PASSAGE
    assert "".join("".join(passages).split()) == "".join(text.split())
