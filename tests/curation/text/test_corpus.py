from types import SimpleNamespace

import numpy as np
import pytest

from curation.text.corpus import Corpus, Excerpts
from curation.text.folding import WORD
from curation.text.passages import Words, pack_word_vectors

TEXTS = {3: "The pump seal leaked , then failed", 5: "Façade", 9: "Seal water ran onto the pump"}


def passage(id_, text):
    forms, starts, ends = zip(*((word[0], *word.span()) for word in WORD.finditer(text)), strict=True)
    words = Words([*forms], [f"T{len(form)}" for form in forms], [*starts], [*ends])
    vectors = np.random.default_rng(id_).normal(size=(len(forms), 8)).astype(np.float32)
    return SimpleNamespace(id=id_, language="en", words=words.pack(), word_vectors=pack_word_vectors(vectors))


def around(corpus, id_, word, size):
    """All that a term's features read: its words, and a neighbour on either side."""
    (start,) = corpus.positions(np.array([id_]), np.array([word]))
    at = np.arange(start - 1, start + size + 1)
    assert (corpus.passage_ids[corpus.passage_at(start)], corpus.word_at(start)) == (id_, word)
    columns = corpus.by_position(corpus.forms), np.array(corpus.tags)[corpus.tag_at], corpus.starts, corpus.ends
    return [column[at].tolist() for column in columns], corpus.vectors(at).tolist()


@pytest.mark.parametrize(
    "places",
    [
        [(3, 0, 1)],
        [(9, 4, 2)],
        [(5, 0, 1)],
        [(3, 6, 1), (5, 0, 1), (9, 0, 2)],
        [(3, 0, 1), (3, 5, 1), (9, 3, 1)],
        [(9, 2, 1), (3, 1, 3), (3, 2, 1), (3, 0, 7)],
    ],
)
def test_excerpts_read_as_their_whole_passages_do(places):
    passages = [passage(*one) for one in TEXTS.items()]
    ids, words, sizes = np.array(places).T
    some = Corpus([one for one in passages if one.id in ids], Excerpts(ids, words - 1, words + sizes + 1))
    assert [around(some, *place) for place in places] == [around(Corpus(passages), *place) for place in places]


def test_excerpts_have_only_their_words_between_breaks():
    corpus = Corpus([passage(*one) for one in TEXTS.items()], Excerpts(*np.array([(3, 5, 9), (9, -1, 2)]).T))
    assert " ".join(corpus.by_position(corpus.forms)) == "\n then failed \n \n Seal water \n"


def test_a_corpus_of_nothing_is_one_break():
    assert len(Corpus([])) == len(Corpus([], Excerpts(*np.zeros((3, 0), np.int64)))) == 1
