import numpy as np
import pytest
from sqlmodel import select

from curation import Kind
from curation.ids import parse_id
from curation.terms.contrast import domain_relevance, term_cohesion
from curation.terms.statistics import STATISTICS
from models.tables import Sighting


def test_the_formulas_on_a_worked_case():
    assert domain_relevance(np.array([0.03]), np.array([0.01])) == pytest.approx(0.75)
    assert term_cohesion(np.array([2]), np.array([9]), np.array([36])) == pytest.approx(0.5)


def test_a_new_subject_stands_out_from_the_history_and_a_plain_word_from_nothing(workspace, sample):
    def measured(text):
        id_ = parse_id(Kind.TERM, workspace.term(text).id)
        with workspace.database.read() as session:
            packed = session.exec(select(Sighting.statistics).where(Sighting.term_id == id_, Sighting.batch_id == 2))
            return np.frombuffer(packed.one(), STATISTICS)[0]

    workspace.ingest(sample[2:])
    new, old, plain = map(measured, ("battery", "fire door", "new"))
    assert (new["history_relevance"], new["history_cohesion"]) == (1, 0)
    assert old["history_relevance"] < 0.7
    assert old["history_cohesion"] > 0.1
    assert new["general_relevance"] > 0.95 > plain["general_relevance"]
