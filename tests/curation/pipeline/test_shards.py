import pytest
from sqlmodel import select

from curation import ReadingOptions, TermtideError
from curation.messages import silently
from curation.pipeline import ingest, shards
from curation.text.analysers import analyser_for
from models.tables import Passage


def test_shards_may_be_analysed_in_any_order_twice_and_ahead_of_their_batch(open_copy, sample, monkeypatch):
    monkeypatch.setattr(shards, "_REPORTS_AT_ONCE", 10)
    expected, workspace = open_copy("expected"), open_copy("shared")
    options = ReadingOptions(split="24")
    expected.ingest([sample[1]], options=options)
    database, settings = workspace.database, workspace.settings

    offered = []

    def backwards(waiting, ahead):
        offered.append([[shard.reports for shard in some] for some in (waiting, ahead)])
        for shard in [*ahead[1:], *reversed(waiting[1:]), *waiting[2:]]:
            shards.analyse(database, settings, shard)

    reading = workspace.intake.read([sample[1]], options)
    with ingest.storing(database, settings, reading, None, silently) as (_, stored):
        pass
    ingest.finish(database, settings, stored.batches, silently, backwards)
    assert offered == [[[10, 10, 4], [10, 2]], [[10], []]]

    passages = select(Passage.id, Passage.report_id, Passage.start).order_by(Passage.id)
    with database.read() as session, expected.database.read() as other:
        assert session.exec(passages).all() == other.exec(passages).all()
    assert (workspace.terms(contexts=2), workspace.topics()) == (expected.terms(contexts=2), expected.topics())


@pytest.mark.parametrize("under_way", [False, True])
def test_a_shard_that_was_cut_before_a_removal_leaves_no_report_unanalysed(empty, sample, monkeypatch, under_way):
    monkeypatch.setattr(shards, "_REPORTS_AT_ONCE", 10)
    database, settings, left = empty.database, empty.settings, []

    def fail(waiting, _ahead):
        left.extend(waiting)
        raise TermtideError("The job failed.")

    def remove_first(settings):
        empty.keeping.remove_reports([empty.reports()[0].id])
        return analyser_for(settings)

    with ingest.storing(database, settings, empty.intake.read(sample[:1]), None, silently):
        pass
    with pytest.raises(TermtideError, match="The job failed"):
        ingest.finish(database, settings, [], silently, fail)
    if under_way:
        with monkeypatch.context() as patch, pytest.raises(TermtideError, match="removed"):  # noqa: PT012
            patch.setattr(shards, "analyser_for", remove_first)
            shards.analyse(database, settings, left[1])
    else:
        remove_first(settings)
        shards.analyse(database, settings, left[1])
    ingest.finish(database, settings, [], silently)
    with database.read() as session:
        assert len(set(session.exec(select(Passage.report_id)))) == len(empty.reports()) == 35
