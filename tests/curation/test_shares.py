from sqlmodel import select

from curation import ingestion, shares
from curation.progress import silently
from curation.reports.reading import read_reports
from models.tables import Passage


def test_shares_may_be_analysed_in_any_order_and_twice(open_copy, sample, monkeypatch):
    monkeypatch.setattr(shares, "_REPORTS_AT_ONCE", 10)
    expected, workspace = open_copy("expected"), open_copy("shared")
    expected.ingest([sample[1]])
    database, settings = workspace.database, workspace.settings

    def backwards(waiting):
        assert [share.reports for share in waiting] == [10, 10, 10, 6]
        for share in [*reversed(waiting[1:]), waiting[2]]:
            shares.analyse(database, settings, share)

    with ingestion.storing(database, settings, read_reports([sample[1]]), None, silently) as (_, stored):
        pass
    ingestion.finish(database, settings, stored.batches, silently, backwards)

    passages = select(Passage.id, Passage.report_id, Passage.start).order_by(Passage.id)
    with database.read() as session, expected.database.read() as other:
        assert session.exec(passages).all() == other.exec(passages).all()
    assert (workspace.terms(contexts=2), workspace.topics()) == (expected.terms(contexts=2), expected.topics())
