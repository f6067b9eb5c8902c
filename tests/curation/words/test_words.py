from itertools import product

import numpy as np
import pytest

from curation import Workspace
from curation.settings import write_setting
from curation.text.corpus import Corpus
from curation.text.passages import Words
from curation.words.training import train_vectors
from curation.words.vectors import forget_words
from models.tables import Passage
from models.vocabulary import WordMethod


def corpus_of(texts):
    passages = []
    for number, forms in enumerate(text.split() for text in texts):
        words = Words(forms, ["NN"] * len(forms), [0] * len(forms), [0] * len(forms))
        passages.append(Passage(id=number, report_id=number, words=words.pack()))
    return Corpus(passages)


@pytest.mark.parametrize("method", WordMethod)
def test_words_that_are_used_alike_come_out_nearest(method):
    words = np.random.default_rng(0).choice(list("bcdfghjklmnpqrtvwxz"), (60, 3, 2, 6))
    uses = [[["".join(word) for word in choices] for choices in use] for use in words]
    texts = [" the ".join(sentence) for use in uses for sentence in product(*use)] * 3
    vectors = {word.key: word.vector for word in train_vectors([corpus_of(texts)], set(), method)}
    (one, synonym), (unrelated, _) = uses[0][1], uses[1][1]
    assert vectors[one] @ vectors[synonym] > 0.5 > vectors[one] @ vectors[unrelated]


def test_training_waits_to_be_asked_for_and_is_repeatable(workspace, open_copy):
    assert (workspace.words.training(), workspace.words.related("pump")) == (None, [])
    training = workspace.words.refresh()
    assert (training.reports, training.outdated) == (36, False)
    related = workspace.words.related("Pumps", limit=5)
    assert len(related) == 5
    assert "pump" not in [one.word for one in related]
    other = open_copy("other")
    other.words.train()
    assert other.words.related("pump", limit=5) == related
    assert workspace.words.related("zeppelin") == []


def test_an_accepted_term_has_a_vector_of_its_own(workspace, answer):
    answer(workspace, "mechanical seal", "accept")
    workspace.words.train()
    vectors = workspace.words.vectors()
    assert {"mechanical seal", "seal"} <= set(vectors.texts)
    assert vectors.vector("of the seals") == pytest.approx(vectors.vector("seal"))
    assert vectors.vector("zeppelin seals") is None


def test_vectors_are_outdated_by_more_reports_or_another_method_and_can_be_forgotten(empty, sample):
    assert empty.words.train().words == 0
    write_setting(empty.folder, "word_method", "fasttext")
    assert Workspace.open(empty.folder).words.training().outdated
    assert not empty.words.training().outdated
    empty.ingest(sample[:1])
    assert empty.words.training().outdated
    assert empty.words.refresh().words > 0
    with empty.database.write() as session:
        forget_words(session)
    assert (empty.words.training(), empty.words.related("pump")) == (None, [])
