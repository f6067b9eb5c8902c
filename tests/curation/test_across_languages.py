"""Topics, search, recurrences and the text tools, on reports in English, French and German."""

import numpy as np
import pytest
from scipy import sparse
from sqlmodel import select

from curation import InputError
from curation.insight.questions import Keywords, Quality
from curation.recurrences.event_dates import clock_times
from curation.text.corpus import Corpus
from curation.text.glossing import glossed
from curation.text.passages import Words
from curation.text.sentences import sentences
from curation.topics.boilerplate import boilerplate
from curation.topics.documents import Documents, with_borrowed_words
from curation.topics.phrases import Phrases
from models.search import Posting
from models.tables import Passage, Report


def ids(language, *numbers):
    return {f"{language}-{number:02}" for number in numbers}


def foreign(report_ids):
    return {id_ for id_ in report_ids if not id_.startswith("MR")}


FIRE, GENERATORS = ids("FR", 2, 7, 12, 16) | ids("DE", 2, 7, 12), ids("FR", 3, 8, 13) | ids("DE", 3, 8, 13)


def topic_of(workspace, report_id):
    return next(topic for topic in workspace.topics() if report_id in topic.report_ids)


def test_a_topic_is_a_subject_with_keywords_in_each_language(multilingual):
    fire, generators = topic_of(multilingual, "MR-002"), topic_of(multilingual, "MR-036")
    assert (foreign(fire.report_ids), foreign(generators.report_ids)) == (FIRE, GENERATORS)
    assert {"fire door", "porte coupe-feu", "Brandschutztür"} <= set(fire.keywords)
    refined = multilingual.insight.study(Keywords(topic=generators.id, method="c-tf-idf")).result[0].keywords
    assert {"groupe électrogène", "Notstromaggregat"} <= set(refined)
    measured = multilingual.insight.study(Quality()).result.topics
    assert next(one.keywords_found for one in measured if one.topic_id == fire.id) == len(fire.keywords)


def test_a_seed_in_one_language_finds_reports_in_the_others(multilingual):
    for name in (names := ["Groupe électrogène", "Fire door"]):
        multilingual.steering.create(name)
    multilingual.steering.refile()
    generators, doors = (set(multilingual.topic(name).report_ids) for name in names)
    assert {"MR-036", "DE-03", "FR-03"} <= generators
    assert {"MR-002", "DE-07", "FR-02"} <= doors
    assert foreign(generators) <= GENERATORS
    assert foreign(doors) <= FIRE


def test_a_language_with_nothing_on_the_subject_lends_no_words():
    vectors = np.float32([[1, 0, 0], [0, 1, 0], [0, 0, 1], [1, 0, 0]])
    documents, languages = Documents(np.arange(4), vectors, sparse.csr_array(np.eye(4))), np.array([*"eeef"])
    words = with_borrowed_words(documents, languages, {"e": documents.only([0, 1, 2]), "f": documents.only([3])}).words
    assert (words.toarray() > 0).tolist() == [[1, 0, 0, 1], [0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 1]]


def test_a_form_is_boilerplate_by_its_share_of_its_own_language():
    def passage(number, language, text):
        forms = text.split()
        words = Words(forms, ["NN"] * len(forms), [*range(len(forms))], [*range(1, len(forms) + 1)]).pack()
        return Passage(id=number, report_id=number, language=language, words=words)

    form = "merci de remplir toutes les cases de cette fiche"
    french = [passage(number, "fr", f"avant{number} {form} après{number}") for number in range(10)]
    corpus = Corpus(french + [passage(number, "en", f"report{number}") for number in range(10, 60)])
    assert {corpus.forms[at] for at in corpus.form_at[boilerplate(corpus)]} == set(form.split())


def test_languages_take_turns_by_their_share_of_the_reports():
    phrases = Phrases({1: ["a", "b"], 2: ["c", "d"], 3: ["x", "y"]}, set(), {1: "en", 2: "en", 3: "fr"})
    assert phrases.in_each_language("abcdxy", [1, 2, 3]) == [*"axbcyd"]


def test_a_search_minds_inflection_elision_accents_and_compounds(multilingual):
    expected = {
        "Rückschlagventile": ids("DE", 5, 16),
        "Ventil": ids("DE", 5, 10, 15, 16),
        "Dichtung": ids("DE", 1, 11),
        "l’étalonnage": ids("FR", 4, 9),
        "groupes electrogenes": ids("FR", 3, 8, 13),
        "portes coupe feu": ids("FR", 2, 7, 12, 16),
    }
    assert {
        search: {one.id for one in multilingual.browse.reports(search=search).items} for search in expected
    } == expected
    assert "Rückschlagventil" in [one.term for one in multilingual.browse.terms(search="Rückschlagventilen").items]


def test_a_problem_that_comes_back_is_found_and_dated(multilingual):
    groups = {frozenset(one.report_ids): one for one in multilingual.recurrences.groups().items}
    doors, valves = groups[frozenset(ids("FR", 2, 16))], groups[frozenset(ids("DE", 5, 16))]
    assert (doors.first_date, valves.last_date) == ("2025-02-03", "2025-03-17")
    assert "porte coupe-feu" in doors.terms
    [link] = multilingual.recurrences.group(valves.id).links
    assert any("Rückschlagventil" in one.text for one in link.first_passage if one.shared)
    nearest = multilingual.recurrences.similar(text="vannes bloquées", limit=1).reports[0]
    assert (nearest.id, sorted(word.lower() for word in nearest.words)) == ("FR-05", ["bloquée", "vanne"])


@pytest.mark.parametrize(
    ("language", "text"),
    [("fr", "vers 14 h 30"), ("de", "um 14.30 Uhr"), ("nl", "om 14u30"), ("es", "a las 14:30"), ("pt", "às 14h30")],
)
def test_a_time_of_day_is_read(language, text):
    assert clock_times(glossed(text, language)) == str(14 * 60 + 30)


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("de", ["Am 10. Februar tropfte z. B. Pumpe Nr. 2.", "Die Welle brach.", "Öl lief aus."]),
        ("fr", ["M. Roux a dit « stop. »", "À midi, la pompe 2.", "L'huile a fui."]),
        ("es", ["La bomba falló.", "¿Por qué?", "Él no lo sabe."]),
    ],
)
def test_sentences_end_where_the_language_ends_them(language, expected):
    assert sentences(" ".join(expected), language) == expected


@pytest.mark.parametrize(
    "names", [("Datum", "Titel", "Standort"), ("Fecha", "Título", "Planta"), ("Data", "Titolo", "Sito")]
)
def test_columns_are_known_by_their_names_in_any_language(empty, write, names):
    row = dict(zip(names, ["5. März 2024", "Leck", "Nord"], strict=True)) | {
        "Beschreibung": "Die Pumpe im Keller ist seit heute früh undicht."
    }
    [report] = empty.intake.read([write("meldungen.csv", [row])]).reports
    assert (report.fields["date"], report.fields["title"], report.fields["site"]) == ("2024-03-05", "Leck", "Nord")


def test_what_knows_only_english_passes_the_other_reports_by(multilingual, caplog):
    for asked in ({"question": "Why?"}, {"generated": True}):
        with pytest.raises(InputError, match="knows only English, so it passes by 2 reports"):
            multilingual.gists.make(reports=["FR-01", "DE-01"], **asked)
    [quoted] = multilingual.gists.make(reports=["DE-05"])
    assert quoted.text.startswith("Am 10. Februar 2025 blieb")
    assert multilingual.entities.find(reports=["MR-001", "FR-01", "DE-01"]) == 1
    assert "passes by 2 reports" in caplog.text


def test_categories_are_given_only_in_the_languages_that_have_labels(multilingual, caplog):
    with multilingual.database.write() as session:
        for report in session.exec(select(Report).where(Report.language != "de", Report.name != "FR-07")):
            report.columns = {"area": "fire" if "fire" in report.content or report.name in FIRE else "other"}
    multilingual.categories.train("area")
    given = multilingual.categories.classified(outcome="predicted").items
    assert [(one.report_id, one.category) for one in given] == [("FR-07", "fire")]
    assert "Reports in German get no category" in caplog.text


def test_related_words_are_found_by_any_form(multilingual):
    multilingual.words.train()
    assert multilingual.words.related("Brandschutztüren") == multilingual.words.related("Brandschutztür") != []
    assert multilingual.words.related("l'étalonnage") == multilingual.words.related("étalonnages") != []


def test_a_removed_report_leaves_no_word_in_the_index(multilingual):
    def words():
        with multilingual.database.read() as session:
            return b" ".join(session.exec(select(Posting.word)))

    before, keywords = words(), topic_of(multilingual, "MR-002").keywords
    multilingual.keeping.remove_reports(["DE-12"])
    assert (b"kabelschott" in before, b"kabelschott" in words()) == (True, False)
    assert {"porte coupe-feu", "Brandschutztür"} <= set(topic_of(multilingual, "MR-002").keywords) & set(keywords)
