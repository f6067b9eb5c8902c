import pytest

from curation.errors import TermtideError
from curation.ids import term_id
from curation.settings import Settings
from curation.text.analysers import choose_encoder
from curation.text.analysis import tag
from curation.text.folding import fold, split_words
from curation.text.languages import language_code
from curation.text.library import spacy
from curation.text.normalising import normalise
from curation.text.pipelines import load_pipelines
from curation.text.stop_words import stop_words


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("fr", "pompe à chaleur", "Pompes à chaleur"),
        ("fr", "vanne d'arrêt", "vannes d’arrêt"),
        ("fr", "cheval", "chevaux"),
        ("de", "Rückschlagventil", "Rückschlagventilen"),
        ("de", "Frischdampfisolierventil", "Frischdampfisolierventile"),
        ("de", "elektrische Pumpe", "elektrischen Pumpen"),
        ("nl", "terugslagklep", "terugslagkleppen"),
        ("nl", "klep", "kleppen"),
        ("nl", "kraan", "kranen"),
        ("nl", "been", "benen"),
        ("nl", "buis", "buizen"),
        ("de", "geprüfter Haken", "geprüfte Haken"),
        ("es", "inspección", "inspecciones"),
        ("it", "scambiatore", "scambiatori"),
        ("it", "flangia", "flange"),
        ("es", "bomba eléctrica", "bombas eléctricas"),
        ("it", "valvola di ritegno", "valvole di ritegno"),
        ("pt", "pressão", "pressões"),
    ],
)
def test_inflections_are_one_term(language, one, other):
    assert fold(one, language) == fold(other, language)


@pytest.mark.parametrize(
    ("language", "one", "other"),
    [
        ("fr", "marché", "marche"),
        ("fr", "vanne", "vanner"),
        ("fr", "cours", "cour"),
        ("de", "Pumpe", "Pump"),
        ("de", "Dichte", "dicht"),
        ("de", "Tonnen", "Ton"),
        ("fr", "index", "Inde"),
        ("nl", "keten", "keet"),
        ("nl", "buis", "bui"),
        ("it", "porta", "porto"),
    ],
)
def test_other_words_stay_apart(language, one, other):
    assert fold(one, language) != fold(other, language)


def test_a_terms_id_has_its_language_unless_that_is_english():
    assert term_id("pain") == term_id("pain", "en") == 0x43DE1A3AB0B59F1
    assert term_id("pain", "fr") != term_id("pain")


def test_an_elided_word_stands_alone():
    assert split_words("Aujourd'hui l'encolure", "fr") == ["Aujourd'hui", "l'", "encolure"]


def test_capitals_are_lowered_and_nothing_is_corrected_to_english():
    assert normalise("ÉTALONNAGE DU CAPTEUR DE PRESSION", "fr").text == "étalonnage du capteur de pression"
    assert normalise("Une addresse en exemple", "fr").text == "Une addresse en exemple"


def test_stop_words_leave_out_what_a_term_may_need():
    assert {"avec", "étaient", "toujours"} <= stop_words("fr")
    assert not {"effet", "ouvert"} & stop_words("fr")


def test_no_word_of_an_unknown_language_can_be_a_term():
    assert next(tag(None, ["Zawór zwrotny."], "pl")).tags == ["STOP", "STOP", "PUNCT"]


@pytest.mark.parametrize(
    ("text", "code"),
    [("fr-CA", "fr"), ("ger", "de"), ("Français", "fr"), ("Polish", "pl"), ("und", None), ("xx", None)],
)
def test_tags_and_names_give_a_code(text, code):
    assert language_code(text) == code


def test_a_spacy_model_serves_its_own_language(tmp_path):
    from spacy.training import Example

    german = spacy.blank("de")
    german.to_disk(tmp_path / "blank")
    with pytest.raises(TermtideError, match="has no German tagger"):
        load_pipelines(str(tmp_path / "blank"))
    # With one label, it is untrained and yet sure.
    german.add_pipe("morphologizer")
    german.initialize(lambda: [Example.from_dict(german.make_doc("Pumpe"), {"pos": ["PROPN"]})])
    german.to_disk(tmp_path / "tagger")
    pipelines = load_pipelines(str(tmp_path / "tagger"))
    assert list(pipelines) == ["en", "de"]
    assert next(tag(pipelines["de"], ["die undichte Pumpe"], "de")).tags == ["DT", "NNP", "NNP"]


@pytest.mark.parametrize(
    ("settings", "languages", "changes"),
    [
        ({}, {"en": 36, "fr": 4}, False),
        ({}, {"en": 5000, "fr": 100}, False),
        ({}, {"fr": 1}, True),
        ({}, {"en": 200, "fr": 15, "de": 15}, True),
        ({"encoder": Settings().encoder}, {"fr": 100}, False),
    ],
)
def test_a_real_share_of_other_languages_changes_the_encoder_unless_it_is_set(empty, settings, languages, changes):
    chosen, notes = choose_encoder(empty.database, Settings(**settings), languages)
    assert ("multilingual" in chosen.pinned_encoder, bool(notes)) == (changes, changes)


def test_an_ingest_goes_on_if_the_multilingual_encoder_cannot_be_had(empty, tmp_path):
    chosen, (note,) = choose_encoder(empty.database, Settings(multilingual_encoder=str(tmp_path / "absent")), {"fr": 9})
    assert chosen.pinned_encoder == Settings().encoder
    assert note.startswith("9 of 9 reports are not in English, but the multilingual encoder cannot be used yet.")
