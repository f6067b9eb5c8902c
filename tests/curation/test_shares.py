from sqlmodel import select

from curation import ReadingOptions, ingestion, shares
from curation.progress import silently
from models.tables import Passage


def test_shares_may_be_analysed_in_any_order_twice_and_ahead_of_their_batch(open_copy, sample, monkeypatch):
    monkeypatch.setattr(shares, "_REPORTS_AT_ONCE", 10)
    expected, workspace = open_copy("expected"), open_copy("shared")
    options = ReadingOptions(split="24")
    expected.ingest([sample[1]], options=options)
    database, settings = workspace.database, workspace.settings

    offered = []

    def backwards(waiting, ahead):
        offered.append([[share.reports for share in some] for some in (waiting, ahead)])
        for share in [*ahead[1:], *reversed(waiting[1:]), *waiting[2:]]:
            shares.analyse(database, settings, share)

    reading = workspace.intake.read([sample[1]], options)
    with ingestion.storing(database, settings, reading, None, silently) as (_, stored):
        pass
    ingestion.finish(database, settings, stored.batches, silently, backwards)
    assert offered == [[[10, 10, 4], [10, 2]], [[10], []]]

    passages = select(Passage.id, Passage.report_id, Passage.start).order_by(Passage.id)
    with database.read() as session, expected.database.read() as other:
        assert session.exec(passages).all() == other.exec(passages).all()
    assert (workspace.terms(contexts=2), workspace.topics()) == (expected.terms(contexts=2), expected.topics())
