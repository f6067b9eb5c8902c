from curation.insight.refinement import noun_phrases
from curation.text.corpus import Corpus
from curation.text.passages import Words
from models.tables import Passage


def passage(id_, tagged):
    forms, tags = zip(*(word.split("/") for word in tagged.split()), strict=True)
    words = Words([*forms], [*tags], [0] * len(forms), [0] * len(forms)).pack()
    return Passage(id=id_, report_id=id_, start=0, end=0, words=words)


def test_noun_phrases_end_in_a_noun_and_stay_within_their_report():
    first, second = "Main/JJ feed/NN pumps/NNS tripped/VBD valve/NN", "stem/NN of/IN seal/NN tight/JJ"
    assert noun_phrases(Corpus([passage(1, first), passage(2, second)])) == {"main feed", "feed pump", "main feed pump"}


def test_a_word_that_is_seldom_tagged_as_a_noun_ends_no_phrase():
    assert noun_phrases(Corpus([passage(1, "weld/NN repair/NN Required/NNP" + " required/VBN" * 4)])) == {"weld repair"}
