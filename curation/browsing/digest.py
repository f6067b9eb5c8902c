"""The digest of a batch: its new terms, new and rising topics, and recurrences that appeared or grew."""

from collections.abc import Iterator
from itertools import islice

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from curation.browsing.results import Digest, Growth
from curation.insight.rising import rising_in_batch
from curation.learning.versions import lowest_recommended
from curation.recurrences import listing
from curation.reports.exclusions import COUNTED, excluded_ids
from curation.results import TermCandidate, TopicCandidate
from curation.terms import listing as term_listing
from curation.text.search import unpack_ids
from curation.topics import listing as topic_listing
from models.bulk import count_rows
from models.tables import Batch, Membership, Report, Sighting, Term, Topic
from models.vocabulary import Kind, Status

_TERMS = 30
# With fewer earlier reports, nothing shows whether a subject is new, and nearly all are.
_FEWEST_EARLIER = 10


def digest_of(session: Session, batch: Batch) -> Digest:
    """Return what a batch brought, as things stand now."""
    growths = sorted(_growths(session, batch.id), key=lambda one: one.urgency, reverse=True)
    return Digest(
        batch=batch.name,
        created_at=batch.created_at,
        reports=session.exec(select(func.count()).where(Report.batch_id == batch.id, COUNTED)).one(),
        new_terms=_new_terms(session, batch.id),
        new_topics=_new_topics(session, batch.id),
        rising_topics=rising_in_batch(session, batch.name),
        appeared=[one for one in growths if one.is_new],
        grew=[one for one in growths if not one.is_new],
    )


def _growths(session: Session, batch_id: int) -> Iterator[Growth]:
    """Yield the groups that have a new report of the batch. One is new unless earlier batches had two of its reports.

    Earlier reports that were only grouped anew are no news, and nor is a revision of a member.
    """
    ids = listing.chosen(session, batch_id=batch_id)
    members = listing.members_of(session, ids)
    for id_, group in zip(ids, listing.described(session, ids), strict=True):
        came = {one.name: min(one.came_in, one.batch_id or one.came_in) for one in members[id_]}
        if added := [name for name, number in came.items() if number == batch_id]:
            yield Growth(group, added, is_new=sum(number < batch_id for number in came.values()) < 2)


def _new_terms(session: Session, batch_id: int) -> list[TermCandidate]:
    """Return the best terms that first occur in the batch, and in a report that counts: the accepted ones first."""
    earlier = aliased(Sighting)
    is_old = select(earlier.term_id).where(earlier.term_id == Term.id, earlier.batch_id < batch_id).exists()
    is_in_it = select(Sighting.term_id).where(Sighting.term_id == Term.id, Sighting.batch_id == batch_id).exists()
    query = select(Term.id).where(is_in_it, ~is_old).order_by(col(Term.score).desc(), col(Term.id).desc())
    recommended = query.where(Term.status == Status.PENDING, Term.score >= lowest_recommended(session, Kind.TERM))
    accepted = query.where(Term.status == Status.ACCEPTED)
    excluded = excluded_ids(session)

    def counts(term_id: int) -> bool:
        reports = select(Sighting.report_ids).where(Sighting.term_id == term_id, Sighting.batch_id == batch_id)
        return not excluded or not unpack_ids(session.exec(reports)) <= excluded

    ids = list(
        islice((id_ for some in (accepted, recommended) for id_ in session.exec(some).all() if counts(id_)), _TERMS)
    )
    return term_listing.described(session, term_listing.term_rows(session, ids), contexts=1)


def _new_topics(session: Session, batch_id: int) -> list[TopicCandidate]:
    """Return the topics proposed with the batch that hold some of its reports, best first.

    A small batch has earlier reports clustered again too, and those clusters are not its own news. Nor is a subject
    that earlier batches had, whether or not it was a topic then.
    """
    standing = col(Topic.status).in_([Status.PENDING, Status.ACCEPTED, Status.DISPUTED])
    with_its_reports = select(Membership.topic_id).join(Report).where(Report.batch_id == batch_id)
    query = select(Topic).where(Topic.batch_id == batch_id, standing, col(Topic.id).in_(with_its_reports))
    if count_rows(session, select(Report.id).where(Report.batch_id < batch_id)) >= _FEWEST_EARLIER:
        query = query.where(Topic.emergence > 0)
    query = query.where(col(Topic.resembles).is_(None) | (col(Topic.status) == Status.ACCEPTED))
    query = query.order_by(col(Topic.score).desc(), col(Topic.id))
    return topic_listing.described(session, list(session.exec(query)), 0)
