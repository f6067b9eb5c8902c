import pytest

from curation import TermtideError
from curation.pretrained.generating import load_generator

SMALL = "google/flan-t5-small"
PROMPT = "Question: What leaked? Report: During the night shift the feed pump leaked."


def test_a_prompt_gives_the_same_text_whatever_stands_beside_it():
    generator = load_generator(SMALL)
    [alone] = generator.write([PROMPT], longest=8)
    assert "pump" in alone
    assert generator.write(["Translate to German: house", PROMPT], longest=8)[1] == alone


def test_a_prompt_that_is_too_long_loses_its_end():
    generator = load_generator(SMALL)
    prompt = PROMPT + " Nothing else was found." * 300
    assert generator.size(prompt) > generator.room
    assert "pump" in generator.write([prompt], longest=8)[0]


def test_a_missing_model_is_named(tmp_path):
    with pytest.raises(TermtideError, match=r"text-generation model .*absent.* cannot be loaded"):
        load_generator(str(tmp_path / "absent"))


def test_a_model_that_was_not_trained_to_write_is_refused():
    with pytest.raises(TermtideError, match="was not trained for this task"):
        load_generator("sentence-transformers/all-MiniLM-L6-v2")
