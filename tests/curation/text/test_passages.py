import numpy as np
import pytest

from curation.text.passages import LONGEST_PASSAGE, pack_word_vectors, split, unpack_word_vectors


@pytest.mark.parametrize("text", ["The pump ran. " * 900, "word " * 3000, "x" * 9001, "Short."])
def test_passages_cover_the_text(text):
    passages = [text[start:end] for start, end in split(text)]
    assert "".join(passages) == text
    assert max(map(len, passages)) <= LONGEST_PASSAGE


def test_passages_end_with_sentences():
    text = "The pump ran for an hour. " * 500
    assert all(text[start:end].endswith("hour. ") for start, end in split(text))


@pytest.mark.parametrize("dimensions", [384, 30])
def test_word_vectors_survive_packing(dimensions):
    vectors = np.random.default_rng(0).normal(2, 3, (200, dimensions)).astype(np.float32)
    wanted = np.array([0, 7, 199])
    restored = unpack_word_vectors(pack_word_vectors(vectors), 200, wanted)[:, :dimensions]
    assert np.corrcoef(restored.ravel(), vectors[wanted].ravel())[0, 1] > 0.9
