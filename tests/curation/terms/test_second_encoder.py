from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sqlmodel import col, select

from curation import Answer, Kind, Status, Verdict, Workspace
from curation.terms import second_encoder, sightings
from curation.terms.features import describe
from curation.terms.ranking import TermRanker
from curation.terms.second_encoder import cover, load_second_encoder
from curation.text.stored import read_passages
from models.tables import Passage, Term

REPORTS = [
    "The relief valve lifted early, and its bellows had cracked.",
    "A snubber leaked at the pipe clamp. Okonkwo replaced the snubber.",
    "The strainer basket clogged with silt, so the pump lost suction.",
]


@pytest.fixture
def reading(workspace, monkeypatch):
    """A workspace whose second encoder reads 30 words of each new batch."""
    monkeypatch.setenv("TERMTIDE_SECOND_ENCODER_WORDS", "30")
    opened = Workspace.open(workspace.folder)
    yield opened
    opened.close()


def read(workspace):
    with workspace.database.read() as session:
        return read_passages(session, session.exec(select(Passage.id).where(col(Passage.second_vectors).is_not(None))))


@pytest.mark.parametrize(("budget", "chosen"), [(9, []), (10, [0]), (20, [0, 2]), (99, [0, 2, 1, 3])])
def test_the_budget_goes_to_passages_with_the_best_candidates_not_yet_read(budget, chosen):
    holds = sparse.csr_array(np.array([[1, 1, 0], [1, 1, 0], [0, 0, 1], [0, 0, 0]], bool))
    assert cover(holds, np.array([0.9, 0.8, 0.5]), np.array([10, 10, 10, 10]), budget) == chosen


def test_its_vectors_are_learned_from_within_the_budget_and_go_with_an_erasure(reading, write):
    reading.ingest([write(f"{number}.txt", text) for number, text in enumerate(REPORTS)], "batch-2")
    assert len(read(reading).passages) == 2
    terms = reading.terms(status=Status.PENDING, batch="batch-2", limit=12)
    verdicts = {term.id: Verdict.ACCEPT if " " in term.term else Verdict.REJECT for term in terms}
    reading.record(Answer(kind=Kind.TERM, candidate=id_, verdict=v, reviewer="first") for id_, v in verdicts.items())
    reading.ingest(
        [write("later.txt", "Okonkwo found that the check valve of the booster pump had stuck open.")], "batch-3"
    )

    with reading.database.read() as session:
        ranker, rows = TermRanker.serving(session), session.execute(sightings.pending().where(Term.batch_id == 3)).all()
        found, statistics = sightings.occurrences(session, rows)
        scores = ranker.score(found, statistics)
        assert scores == pytest.approx(
            ranker.scorer.scores(describe(found, statistics, ranker._precedents).features), abs=1e-4
        )
        found.corpus.has_second_vectors[:] = False
        assert abs(ranker.score(found, statistics) - scores).max() > 0.01
        stored = sorted(term.score for term in reading.terms(batch="batch-3", status=Status.PENDING))
        assert stored[-3:] == pytest.approx(sorted(scores)[-3:], abs=1e-4)

    reading.keeping.erase(["Okonkwo"])
    assert "booster" not in read(reading).forms


def test_the_queue_is_served_while_it_reads_and_only_another_model_drops_its_vectors(reading, write, monkeypatch):
    encode, usual, served = second_encoder.encode, load_second_encoder(reading.settings.second_encoder), []

    def encode_after_a_look(*arguments):
        served.append(reading.terms(status=Status.PENDING, batch=f"batch-{len(served) + 2}", limit=5))
        return encode(*arguments)

    another = SimpleNamespace(start=usual.start, vectors=lambda texts: -usual.vectors(texts))
    models = {"the-usual": usual, "a-copy": usual, "another": another}
    monkeypatch.setattr(second_encoder, "encode", encode_after_a_look)
    monkeypatch.setattr(second_encoder, "load_second_encoder", models.get)
    counts = []
    for number, (name, text) in enumerate(zip(models, REPORTS, strict=True), 2):
        monkeypatch.setenv("TERMTIDE_SECOND_ENCODER", name)
        with closing(Workspace.open(reading.folder)) as workspace:
            workspace.ingest([write(f"{number}.txt", text)], f"batch-{number}")
        counts.append(len(read(reading).passages))
    assert counts == [1, 2, 1]
    assert [*map(len, served)] == [5, 5, 5]


def test_terms_are_ranked_without_a_model_that_cannot_be_loaded(reading, write, tmp_path, monkeypatch):
    monkeypatch.setenv("TERMTIDE_SECOND_ENCODER", str(tmp_path))
    broken = Workspace.open(reading.folder)
    notes = broken.ingest([write("one.txt", REPORTS[0])]).notes
    assert any("ranked without the second encoder" in note for note in notes)
    assert broken.term("relief valve").score > broken.term("early").score
    broken.close()


def test_each_model_reads_only_the_languages_that_it_knows(reading, multilingual, write, monkeypatch):
    french = "La soupape de sûreté s'est ouverte trop tôt, et son soufflet était fissuré."
    files = [write("two.jsonl", [{"text": REPORTS[0], "language": "en"}, {"text": french, "language": "fr"}])]
    usual, asked = load_second_encoder(reading.settings.second_encoder), []
    monkeypatch.setattr(second_encoder, "load_second_encoder", lambda name: asked.append(name) or usual)
    monkeypatch.setenv("TERMTIDE_SECOND_ENCODER_WORDS", "40")
    languages = []
    for folder in (reading.folder, multilingual.folder):
        with closing(Workspace.open(folder)) as workspace:
            workspace.ingest(files, "two")
            languages.append([passage.language for passage in read(workspace).passages])
    assert languages == [["en"], ["en", "fr"]]
    assert asked == ["FacebookAI/roberta-base", "FacebookAI/xlm-roberta-base"]
