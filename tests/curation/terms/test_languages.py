"""Candidates, their ranking and their forms in languages other than English."""

from collections import Counter

import pytest
from sqlmodel import select

from curation import Status
from curation.ids import term_id
from curation.terms.citation import citation_form
from curation.terms.contrast import commonness, count_words
from curation.terms.features import Precedents
from curation.text.abbreviations import find_definitions, is_clear
from curation.text.compounds import split_compounds
from curation.text.folding import fold, split_words
from curation.text.stored import read_reports
from curation.text.tagging import guess_tags
from models.tables import Report


@pytest.mark.parametrize(
    ("language", "text", "tags"),
    [
        ("fr", "La vanne fermée bloque le levier de purge", "DT NN JJ VBZ DT NN IN NN"),
        ("es", "La junta dañada impidió cerrar la válvula", "DT NN JJ VBZ VB DT NN"),
        ("nl", "De beschadigde pomp lekt bij het starten", "DT JJ NN VBZ IN DT NN"),
        ("de", "Defekte Pumpen müssen laufen", "JJ NN AUX VB"),
    ],
)
def test_tags_are_guessed_from_words_and_neighbours(language, text, tags):
    assert guess_tags(text.split(), language) == tags.split()


@pytest.mark.parametrize(
    ("language", "written", "cited"),
    [
        ("fr", ["pompes à chaleur"], "pompe à chaleur"),
        ("fr", ["Vannes manuelles"], "vanne manuelle"),
        ("fr", ["vanne fermée"], "vanne fermée"),
        ("fr", ["salles des machines"], "salle des machines"),
        ("fr", ["signaux d'alarme"], "signal d'alarme"),
        ("fr", ["portes coupe-feu"], "porte coupe-feu"),
        ("fr", ["vannes droite et gauche"], "vannes droite et gauche"),
        ("fr", ["GROUPE ÉLECTROGÈNE"], "groupe électrogène"),
        ("fr", ["Nations Unies"], "Nations Unies"),
        ("es", ["válvulas principales"], "válvula principal"),
        ("es", ["bombas de calor", "Bomba de calor"], "bomba de calor"),
        ("es", ["vibraciones anormales"], "vibración anormal"),
        ("it", ["pressioni elevate"], "pressione elevata"),
        ("pt", ["conexões elétricas"], "conexão elétrica"),
        ("de", ["Rückschlagventilen"], "Rückschlagventil"),
        ("de", ["Pumpen"], "Pumpe"),
        ("de", ["GLEITRINGDICHTUNG"], "Gleitringdichtung"),
        ("de", ["Elektrischer Antrieb"], "elektrischer Antrieb"),
        ("de", ["elektrischen Pumpen", "elektrische Pumpe"], "elektrische Pumpe"),
        ("de", ["elektrischen Anlagen"], "elektrische Anlage"),
        ("de", ["persönlicher Schutzausrüstung"], "persönliche Schutzausrüstung"),
        ("de", ["mehrstufiges Getriebe"], "mehrstufiges Getriebe"),
        ("de", ["Sicherheitsbeauftragten"], "Sicherheitsbeauftragte"),
        ("es", ["inspecciones"], "inspección"),
        ("pt", ["anéis de vedação"], "anel de vedação"),
        ("nl", ["Warmtepompen"], "warmtepomp"),
        ("nl", ["elektrische motoren"], "elektrische motoren"),
    ],
)
def test_citation_forms_keep_agreement_and_the_capitals_of_german_nouns(language, written, cited):
    assert citation_form(term_id(fold(written[0], language), language), Counter(written), (), language) == cited


@pytest.mark.parametrize(
    ("language", "text", "long"),
    [
        ("fr", "selon l'Institut de la mesure et de l'essai (IME)", "Institut de la mesure et de l' essai"),
        ("es", "falló el sistema de protección del reactor (SPR)", "sistema de protección del reactor"),
        ("de", "am Montag fiel das Kernkraftwerk (KKW) aus", "Kernkraftwerk"),
    ],
)
def test_long_forms_have_the_languages_function_words_and_compounds(language, text, long):
    words = split_words(text, language)
    (found,) = find_definitions(words, language)
    assert " ".join(words[found.long_start : found.long_end]) == long
    assert is_clear(words[found.short_start], long, language)


def test_a_decision_on_a_compound_tells_on_others_with_its_head():
    precedents = Precedents()
    precedents.add(split_compounds("sicherheitsventil", "de"), True)
    alike, unlike = precedents.describe([split_compounds(key, "de") for key in ("druckventil", "druckluft")])
    assert alike.sum() > unlike.sum()


def test_each_language_has_its_terms_at_the_head_of_the_first_queue(multilingual):
    head = {term.citation_form for term in multilingual.terms(status=Status.PENDING, limit=100)}
    assert {"garniture mécanique", "pompe centrifuge", "Gleitringdichtung", "Rückschlagventil"} <= head
    every = [term.term.replace("’", "'") for term in multilingual.terms() if term.language == "fr"]
    assert not [term for term in every if term.lower().startswith(("l'", "d'", "de ", "la "))]


def test_a_reference_corpus_speaks_only_of_its_own_language(multilingual):
    reference = count_words([("pompe " * 10_000, "fr"), ("Pumpe " * 10, "de")])
    with multilingual.database.read() as session:
        corpus = read_reports(session, session.exec(select(Report.id)), word_vectors=False)
    changed = commonness(corpus, reference) != commonness(corpus, Counter())
    assert set(corpus.by_position(corpus.languages)[changed]) == {"fr"}
    assert commonness(corpus, reference)[corpus.has_form({"pompe"})].min() == pytest.approx(9, abs=0.01)


def test_a_list_of_abbreviations_is_read_in_its_own_language(multilingual, write):
    rows = "short,long\nGMX,garnitures mécaniques\nPAX,pompe à chaleur de la salle des machines\n"
    multilingual.import_abbreviations(write("sigles.csv", rows))
    assert [one.short for one in multilingual.abbreviations(term=multilingual.term("garniture mécanique").id)] == [
        "GMX"
    ]
