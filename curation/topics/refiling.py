"""Keeping the stored filings in step with the accepted topics."""

from dataclasses import dataclass
from typing import Self

from sqlmodel import Session, col, delete, select

from curation.text.corpus import Corpus
from curation.text.stored import read_reports
from curation.topics.documents import Documents
from curation.topics.filing import Filing, file_reports
from curation.topics.members import accepted_members
from models.bulk import chunks, insert_all
from models.database import Database
from models.tables import Membership, Report
from models.vocabulary import Origin

_EARLIER_REPORTS = 2000


@dataclass(frozen=True, slots=True)
class Shelf:
    """The members of accepted topics, and the `loose` reports: a batch and the latest before it, that are in none."""

    corpus: Corpus
    documents: Documents
    members: dict[int, int]
    loose: set[int]

    @classmethod
    def read(cls, session: Session, batch_id: int) -> Self:
        earlier = select(Report.id).where(Report.batch_id < batch_id).order_by(col(Report.id).desc())
        recent = {*session.exec(select(Report.id).where(Report.batch_id == batch_id))}
        recent.update(session.exec(earlier.limit(_EARLIER_REPORTS)))
        members = accepted_members(session)
        corpus = read_reports(session, recent | members.keys(), word_vectors=False)
        return cls(corpus, Documents.of(corpus), members, recent - members.keys())

    def file(self) -> dict[int, Filing]:
        return file_reports(self.documents, self.members, self.loose)


def refile(database: Database, batch_id: int) -> None:
    with database.read() as session:
        shelf = Shelf.read(session, batch_id)
    filings = shelf.file()
    with database.write() as session:
        store_filings(session, shelf, filings)


def store_filings(session: Session, shelf: Shelf, filings: dict[int, Filing]) -> None:
    by_model = delete(Membership).where(col(Membership.origin) == Origin.MODEL)
    for some in chunks(shelf.documents.ids.tolist()):
        session.exec(by_model.where(col(Membership.report_id).in_(some)))
    rows = (
        {"topic_id": filing.topic_id, "report_id": report_id, "origin": Origin.MODEL, "confidence": filing.confidence}
        for report_id, filing in filings.items()
    )
    insert_all(session, Membership, rows)
