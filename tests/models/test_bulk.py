from datetime import UTC, datetime, timedelta, timezone

import pytest
from sqlalchemy.exc import IntegrityError
from sqlmodel import select

from models.bulk import among, insert_all, update_all
from models.columns import now
from models.search import Posting, Searched
from models.tables import Batch, Passage, Report, Term
from models.vocabulary import Status

TEXTS = ["a\tb\nc\r\n", "\\N", "\n\\.\n", "C:\\new\\x00", "", "null", "100% %(name)s ? '\"", "ポンプ🔥"]


def report(text):
    texts = dict.fromkeys(["name", "fingerprint", "source", "text"], text)
    return texts | {"site": text or None, "batch_id": 1, "columns": {text: [text, None, 1.5]}}


@pytest.fixture
def session(open_again):
    with open_again().database.write() as session:
        insert_all(session, Batch, [{"name": "first"}, {"name": "second"}])
        yield session


def stored_reports(session):
    return [row.model_dump(include={*report("")}) for row in session.exec(select(Report).order_by(Report.id))]


def test_inserted_rows_come_back_as_they_were(session):
    packed = [b"", bytes(range(256)), b"\\x00"]
    insert_all(session, Report, map(report, TEXTS))
    passage = {"report_id": 1, "start": 0, "end": 1, "vector": b"", "word_vectors": b""}
    insert_all(session, Passage, (passage | {"words": words} for words in packed))
    assert stored_reports(session) == [*map(report, TEXTS)]
    assert session.exec(select(Passage.words).order_by(Passage.id)).all() == packed


def test_updated_rows_come_back_as_they_were(session):
    insert_all(session, Report, (report(str(number)) for number in range(len(TEXTS) + 1)))
    update_all(session, Report, enumerate(map(report, TEXTS), 2))
    assert stored_reports(session) == [report("0"), *map(report, TEXTS)]


def test_any_number_of_texts_or_bytes_is_matched_exactly(session):
    texts, missing = [*TEXTS, "1", "{a,b}"], [f"missing {number}" for number in range(70_000)]
    insert_all(session, Report, map(report, texts))
    insert_all(session, Posting, ({"searched": Searched.TERMS, "word": text.encode(), "ids": b""} for text in texts))
    for column, stored in ((Report.name, str), (Posting.word, str.encode)):
        for asked in ([], *([text] for text in texts), texts + missing):
            found = session.exec(select(column).where(among(session, column, map(stored, asked))))
            assert set(found) == {stored(text) for text in asked if text in texts}


def test_columns_that_are_left_out_get_their_defaults(session):
    insert_all(session, Term, [{"id": 2**59, "text": "seal"}])
    term, batch = session.get_one(Term, 2**59), session.get_one(Batch, 2)
    assert (term.status, term.count, term.variants, batch.has_terms) == (Status.PENDING, 0, None, False)
    assert abs(batch.created_at - now()) < timedelta(minutes=1)


def test_a_time_is_stored_in_utc(session):
    update_all(session, Batch, [(1, {"created_at": datetime(2020, 1, 1, 12, tzinfo=timezone(timedelta(hours=2)))})])
    assert session.get_one(Batch, 1).created_at == datetime(2020, 1, 1, 10, tzinfo=UTC)


def test_a_refused_row_raises_sqlalchemys_error_without_the_reports_text(open_again):
    database, row = open_again().database, report("first") | {"id": 1, "text": "Confidential"}
    with database.write() as session:
        insert_all(session, Batch, [{"name": "first"}])
    with pytest.raises(IntegrityError) as refused, database.write() as session:
        insert_all(session, Report, [row, row])
    assert "Confidential" not in str(refused.value)


def test_postgresql_gets_a_replacement_for_nul(on_postgresql):
    with on_postgresql().database.write() as session:
        insert_all(session, Batch, [{"name": "a\x00"}, {"name": "b"}])
        update_all(session, Batch, [(2, {"name": "b\x00"})])
        assert session.exec(select(Batch.name).order_by(Batch.id)).all() == ["a\ufffd", "b\ufffd"]
        insert_all(session, Report, [row := report("a\x00b")])
        (stored,) = stored_reports(session)
        assert (stored["text"], stored["columns"]) == ("a\ufffdb", row["columns"])
