"""Reports that were taken for English get their language, and decisions follow."""

import pytest
from sqlmodel import update

from curation import Answer, InputError, ReadingOptions
from curation.doctor import check_database
from curation.termbase.requests import Edit
from models.tables import Report
from models.vocabulary import Kind, Status, Verdict

REPORTS = {
    "fr-1": "La pompe à chaleur est en panne. Le cheval a perdu un fer, et la corrosion gagne la vanne.",
    "fr-2": "Les chevaux passent devant la pompe à chaleur, dont la garniture de secours fuit depuis la révision.",
    "en-1": "The corrosion of the strainer was found by an operator during the night shift.",
}
DEFINITION = "Appareil qui transfère la chaleur d'un milieu froid vers un milieu chaud."


def answer(workspace, candidate, verdict, **more):
    given = Answer(kind=Kind.TERM, candidate=candidate, verdict=Verdict(verdict), reviewer="ann", via="api", **more)
    return workspace.record([given])


def decided(workspace):
    terms = (one for status in (Status.ACCEPTED, Status.REJECTED) for one in workspace.terms(status=status))
    return {(one.term, one.language): one.status for one in terms}


@pytest.fixture
def mistaken(empty, write):
    """French reports that were analysed as English and reviewed, with the ids that some terms had."""
    file = write("a.csv", [{"id": id_, "text": text} for id_, text in REPORTS.items()])
    empty.ingest([file], options=ReadingOptions(language="en"))
    ids = {one.term: one.id for one in empty.terms()}
    for term, verdict in {"pompe à chaleur": "accept", "cheval": "accept", "corrosion": "accept"}.items():
        answer(empty, ids[term], verdict)
    answer(empty, ids["chevaux"], "reject")
    answer(empty, ids["garniture"], "correct", text="garniture mécanique")
    answer(empty, ids["panne"], "accept", source="label-studio:1")
    return empty, ids


def test_a_rebuild_gives_released_reports_their_language_and_loses_no_decision(mistaken):
    workspace, ids = mistaken
    with workspace.database.write() as session:
        session.exec(update(Report).values(language_is_assumed=True))
    (concept,) = workspace.termbase.meanings(ids["pompe à chaleur"])
    workspace.termbase.by("ann").edit(concept.id, Edit([], DEFINITION))
    assert "Reports in French were analysed as English." in [one.finding for one in check_database(workspace)]
    log = [(one.id, one.verdict) for one in workspace.decisions()]

    notes = workspace.keeping.rebuild()
    assert notes[0] == "Found 2 reports in French, which had been taken for English."
    assert "now uses the multilingual encoder" in notes[1]
    assert [(one.id, one.verdict) for one in workspace.decisions()] == log
    assert decided(workspace) == {
        **dict.fromkeys([(one, "fr") for one in ("pompe à chaleur", "cheval", "panne", "corrosion")], Status.ACCEPTED),
        ("garniture mécanique", "fr"): Status.ACCEPTED,
        ("garniture", "fr"): Status.REJECTED,
        # An English report has the first too, and the second's verdict would overrule that on cheval.
        ("corrosion", "en"): Status.ACCEPTED,
        ("chevaux", "en"): Status.REJECTED,
    }
    moved = workspace.term(ids["pompe à chaleur"])
    entry = workspace.termbase.concept(workspace.termbase.meanings(moved.id)[0].id).entry
    assert (moved.count, entry.id, entry.language) == (2, concept.id, "fr")
    assert entry.definition_in("fr").text == DEFINITION
    assert workspace.termbase.conflicts() == []
    assert [one.id for one in workspace.reports(search="cheval")] == ["fr-1", "fr-2"]

    # A workbook, and an annotation in Label Studio, from before.
    answer(workspace, ids["vanne"], "accept")
    answer(workspace, ids["panne"], "withdraw", source="label-studio:1")
    answer(workspace, ids["cheval"], "withdraw")
    now = decided(workspace)
    assert [now.get((one, "fr")) for one in ("vanne", "panne", "cheval")] == [Status.ACCEPTED, None, None]


def test_a_wrong_language_is_corrected_and_can_be_set_back(mistaken, write):
    workspace, ids = mistaken
    table = write("decisions.csv", [{"term": "secours", "language": "en", "decision": "accept"}])
    workspace.decide(Kind.TERM, table, "bob")
    workspace.settings = workspace.settings.model_copy(update={"encoder": workspace.settings.encoder})
    before = decided(workspace)
    assert workspace.keeping.set_language("French", ["fr-1", "fr-2"]) == ["Gave 2 reports the language French."]
    assert workspace.browse.languages() == {"fr": 2, "en": 1}
    assert decided(workspace)["pompe à chaleur", "fr"] is Status.ACCEPTED
    assert workspace.term(ids["vanne"]).language == "fr"
    # Its English citation form had lost the s.
    (concept,) = workspace.termbase.meanings(workspace.term(ids["secours"]).id)
    assert [(one.text, one.code) for one in workspace.termbase.concept(concept.id).entry.terms] == [("secours", "fr")]
    assert workspace.decide(Kind.TERM, table, "bob").new == 0
    workspace.keeping.set_language("en", batch="a")
    assert decided(workspace) == before
    assert workspace.term(ids["vanne"]).id == ids["vanne"]
    with pytest.raises(InputError, match="No report has the id 'fr-3'"):
        workspace.keeping.set_language("fr", ["fr-1", "fr-3"])
