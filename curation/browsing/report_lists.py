"""Filtering reports, and reading them with their accepted topics."""

from typing import Any

from sqlalchemy import select as select_columns
from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.ids import parse_id
from curation.reports.headings import READ, heading
from curation.results import FiledReport
from curation.text.search import matching, unpack_ids
from curation.topics.listing import members_of
from curation.topics.lookup import find_topic
from curation.topics.members import filed_under_accepted
from models.bulk import among
from models.search import Searched
from models.tables import Batch, Report, Sighting, Term, Topic
from models.vocabulary import Kind, Status


def matching_reports(
    session: Session, batch_id: int | None, search: str | None, term: str | None, topic: str | None, site: str | None
) -> list[int]:
    """Return the ids of the reports that pass all the filters: newest first, or for a topic most typical first."""
    chosen: list[set[int]] = []
    if search:
        chosen.append(matching(session, Searched.REPORTS, search))
    if term:
        sightings = select(Sighting.report_ids).where(Sighting.term_id == term_with_id(session, term).id)
        chosen.append(unpack_ids(session.exec(sightings)))
    conditions = [Report.batch_id == batch_id] * (batch_id is not None) + [Report.site == site] * bool(site)
    if conditions or not (chosen or topic):
        chosen.append(set(session.scalars(select(Report.id).where(*conditions))))
    order = _members(session, topic) if topic else sorted(chosen.pop(), reverse=True)
    return [id_ for id_ in order if all(id_ in some for some in chosen)]


def term_with_id(session: Session, id_: str) -> Term:
    """Return the term with that public id, or raise `InputError`."""
    if (found := session.get(Term, parse_id(Kind.TERM, id_) or 0)) is None:
        raise InputError(f"No term has the id {id_!r}.")
    return found


def _members(session: Session, topic: str) -> list[int]:
    found = find_topic(session, topic)
    return members_of(session, [found])[found.id]


def described(session: Session, ids: list[int]) -> list[FiledReport]:
    """Return those reports in the same order, each with the accepted topics that it is filed under."""
    columns = Report.id, Report.name, Batch.name, Report.date, Report.site, Report.title
    query = select_columns(*map(col, columns), func.substr(Report.text, 1, READ)).join(Batch)
    found = session.execute(query.where(among(session, col(Report.id), ids)))
    rows: dict[int, Any] = {id_: [*values, title, heading(title, text)] for id_, *values, title, text in found}
    names = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
    filed: dict[int, tuple[str | None, float, list[str]]] = {}
    for report, topic, confidence in filed_under_accepted(session, reports=ids):
        if report in filed:
            filed[report][-1].append(names[topic] or "")
        else:
            filed[report] = names[topic], confidence, []
    return [FiledReport(*rows[id_], *filed.get(id_, (None, None, []))) for id_ in ids]
