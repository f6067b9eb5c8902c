import pytest

from curation import InputError, ReadingOptions
from curation.reports.language import detect
from curation.reports.reading import read_reports

TEXTS = {
    "en": "The check valve stuck open, and water ran back into the tank.",
    "fr": "Le clapet est resté ouvert, et l'eau est revenue dans la cuve.",
    "de": "Das Rückschlagventil blieb offen, und Wasser lief in den Behälter zurück.",
    "nl": "De terugslagklep bleef open staan en het water liep terug in de tank.",
    "es": "La válvula de retención quedó abierta y el agua volvió al depósito.",
    "it": "La valvola di ritegno è rimasta aperta e l'acqua è tornata nel serbatoio.",
    "pt": "A válvula de retenção ficou aberta e a água voltou para o tanque.",
    "pl": "Zawór zwrotny pozostał otwarty i woda cofnęła się do zbiornika.",
    "ja": "逆止弁が開いたままになり、水がタンクに逆流しました。",
}
SHORTHAND = [
    "RPLCD HYD PMP CHKD LVLS ADJ PRESS RLF VLV LKG FRM LH CYL",
    "LH MLG TIRE WORN, R&R TIRE IAW AMM, OPS CHK OK, NO LEAKS",
    "C/O BRG NDE MTR, ALIGN CPLG, LUBE, VIB CHK SAT, RTS",
    "ACFT DSNDED THRU ASSIGNED ALT, CTLR ISSUED CLRNC, TFC ALERT",
]


def languages(file, **options):
    return [report.language for report in read_reports([file], ReadingOptions(**options)).reports]


@pytest.mark.parametrize("language", TEXTS)
def test_a_sentence_tells_its_language_even_in_capitals(language):
    assert detect(TEXTS[language]) == detect(TEXTS[language].upper()) == language


def test_a_short_row_takes_its_files_language(write):
    assert languages(write("a.csv", [{"text": text} for text in (TEXTS["fr"], "Fuite")])) == ["fr", "fr"]
    short = ["Pumpe undicht", "Lager getauscht", "Ventil klemmt", "Dichtung erneuert"]
    assert languages(write("b.csv", [{"text": text} for text in short])) == ["de"] * 4


def test_work_orders_made_of_compounds_are_german(write):
    texts = ["Kühlwasserpumpe Kupplungsschutz Befestigungsschraube lose", "Hydraulikaggregat Rücklauffilter defekt"]
    assert languages(write("a.csv", [{"text": text} for text in texts])) == ["de", "de"]


def test_a_row_that_two_languages_could_have_takes_its_files(write):
    texts = [TEXTS["es"], f"{TEXTS['es']} Otra vez.", "Revisar motor de ventilador de torre por alta temperatura"]
    assert languages(write("a.csv", [{"text": text} for text in (*texts, TEXTS["pt"])])) == ["es", "es", "es", "pt"]


def test_shorthand_stays_english_beside_a_french_row(write):
    file = write("a.csv", [{"text": text} for text in (TEXTS["fr"], *SHORTHAND)])
    assert languages(file) == ["fr", "en", "en", "en", "en"]
    assert languages(file, skip_other_languages=True) == ["en"] * 4


def test_a_language_that_is_not_analysed_is_named(write):
    reading = read_reports([write("a.txt", TEXTS["pl"])])
    assert reading.reports[0].language == "pl"
    assert reading.summary[0].endswith("a.txt: the language is Polish, in which Termtide finds no terms or keywords.")


def test_a_column_goes_before_the_option_and_that_before_the_text(write):
    cells = ["fr-CA", "Deutsch", "", "?"]
    file = write("a.csv", [{"text": f"{TEXTS['en']} {at}", "in": cell} for at, cell in enumerate(cells)])
    assert languages(file, language_column="in") == ["fr", "de", "en", "en"]
    assert languages(file, language_column="in", language="Dutch") == ["fr", "de", "nl", "nl"]
    assert "row 5: 'in' names no language" in read_reports([file], ReadingOptions(language_column="in")).summary[1]
    with pytest.raises(InputError, match="'xx' is not a language"):
        ReadingOptions(language="xx")


@pytest.mark.parametrize(("cell", "expected"), [("en", ["en", "it"]), ("es", ["en", "en"])])
def test_a_column_called_language_counts_only_if_the_texts_bear_it_out(write, cell, expected):
    rows = [{"text": TEXTS["en"], "language": cell}, {"text": "Pompa", "language": "it"}]
    assert languages(write("a.csv", rows)) == expected


def test_reports_are_listed_and_filtered_by_language(multilingual):
    assert multilingual.browse.languages() == {"en": 36, "de": 16, "fr": 16}
    assert {(one.id[:2], one.language) for one in multilingual.reports(language="French")} == {("FR", "fr")}
