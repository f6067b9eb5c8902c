import numpy as np
import pytest
from gensim.corpora import Dictionary
from gensim.models import CoherenceModel

from curation.insight.coherence import coherence, words_of
from tests.files import rows_in


@pytest.mark.parametrize(("ours", "theirs"), [("npmi", "c_npmi"), ("c_v", "c_v")])
def test_coherence_is_what_gensim_measures(sample, ours, theirs):
    reports = [words_of(row["text"]) for row in rows_in(sample[0])]
    texts = [*reports, [word for report in reports[:9] for word in report], ["pump"], []]
    dictionary = Dictionary(texts)
    common = [word for word, _ in dictionary.most_common(200) if words_of(word) == [word]]
    topics = [common[:10], common[20:30], common[-10:], common[::20][:10]]
    model = CoherenceModel(topics=topics, texts=texts, dictionary=dictionary, coherence=theirs, processes=1)
    assert getattr(coherence(topics, texts), ours) == pytest.approx(model.get_coherence_per_topic(), abs=1e-6)


def test_a_phrase_is_found_in_any_spelling_but_not_across_texts():
    texts = [words_of(text) for text in ["Fuel-oil pumps leak.", "No fuel", "oil today", "A dry day"]]
    measured = coherence([["fuel oil", "Pump", "absent"], ["fuel oil", "today"], ["absent", "pump"]], texts)
    assert measured.found == [2, 2, 1]
    assert measured.npmi[0] == pytest.approx(1)
    assert measured.npmi[1] < -0.8
    assert np.isnan(measured.c_v[2])
