from statistics import mean

from curation import Kind, Status
from models.vocabulary import Ranking


def test_imported_terms_lift_their_like_in_the_first_batch(empty, workspace, sample, write, answer):
    plain = [term.term for term in workspace.terms(status=Status.PENDING)]
    # A taste that statistics do not have, so that only learning can bring it.
    verbs = [text for text in plain if text.endswith("ed") and text.isalpha() and text.islower()]
    imported, others = verbs[::2], verbs[1::2]
    empty.termbase.by("editor").import_file(write("terms.csv", [{"term": text} for text in imported]))
    empty.ingest(sample[:1])
    taught = [term.term for term in empty.terms(status=Status.PENDING)]
    assert set(imported).isdisjoint(taught)
    assert mean(map(taught.index, others)) < mean(map(plain.index, others)) / 4
    assert (empty.models.serving(Kind.TERM).ranking, empty.retrain()) == (Ranking.TERMBASE, [])

    answer(empty, "fire door", "accept")
    answer(empty, "week", "reject")
    assert [model.ranking for model in empty.retrain()] == [Ranking.SVM]
    taught = [term.term for term in empty.terms(status=Status.PENDING)]
    assert mean(map(taught.index, others)) < mean(map(plain.index, others)) / 4


def test_a_later_import_teaches_at_the_next_retraining_until_it_is_undone(workspace, write):
    editor = workspace.termbase.by("editor")
    editor.import_file(write("terms.csv", [{"term": term.term} for term in workspace.terms(limit=12)]))
    assert [model.ranking for model in workspace.retrain()] == [Ranking.TERMBASE]
    editor.undo()
    assert [model.ranking for model in workspace.retrain()] == [Ranking.STATISTICS]
