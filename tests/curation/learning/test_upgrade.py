"""Decisions that the first release logged, when the order of their ids made the statuses."""

from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import MetaData, Table

from curation import Kind, Workspace
from curation.ids import public_id, term_id
from curation.settings import write_setting
from models import revisions
from models.database import Database

PUMP = term_id("pump")
SOURCE = f"reviewer:first:{public_id(Kind.TERM, PUMP)}"


@pytest.fixture(params=["sqlite", "postgresql"])
def upgraded(request, tmp_path):
    """The pump was accepted by table, and then rejected by an answer that was synced late or came from a slow clock."""
    url = request.getfixturevalue("postgresql_server").new_database() if request.param == "postgresql" else None
    write_setting(tmp_path, "database_url", url or "")
    database, logged = Database(tmp_path / "termtide.sqlite", url), datetime.now(UTC).replace(tzinfo=None)
    with database.write() as session:
        revisions.upgrade(connection := session.connection(), "0001")
        terms, decisions = (Table(name, MetaData(), autoload_with=connection) for name in ("term", "decision"))
        pump = {"id": PUMP, "text": "pump", "count": 0, "reports": 0, "score": 0}
        connection.execute(terms.insert().values(**pump, status="rejected", decision_id=2))
        row = {"kind": "term", "candidate_id": PUMP, "reviewer": "first", "settles": False, "shown": {"label": "pump"}}
        for verdict, via, source, hours in (("accept", "file", SOURCE, 0), ("reject", "label-studio", "studio", 1)):
            times = {"decided_at": logged - timedelta(hours=hours), "recorded_at": logged}
            connection.execute(decisions.insert().values(**row, **times, verdict=verdict, via=via, source=source))
    database.engine.dispose()
    yield (workspace := Workspace.open(tmp_path))
    workspace.close()


def test_old_decisions_keep_their_order_and_an_old_table_reverses_nothing(upgraded, answer, write):
    answer(upgraded, "pump", "skip", "second")
    assert upgraded.term("pump").status == "rejected"
    assert upgraded.decide(Kind.TERM, write("old.csv", "term,decision\npump,accept\n"), "first").repeated == 1
    assert upgraded.term("pump").status == "rejected"
    upgraded.decide(Kind.TERM, write("new.csv", "term,decision,workbook\npump,accept,w1\n"), "first")
    assert upgraded.term("pump").status == "accepted"
