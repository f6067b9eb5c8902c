"""The digest of a batch: its new terms, new and rising topics, and recurrences that appeared or grew."""

from sqlalchemy.orm import aliased
from sqlmodel import Session, col, func, select

from curation.browsing.results import Digest, Growth
from curation.insight.rising import rising_in_batch
from curation.learning.versions import lowest_recommended
from curation.recurrences import listing
from curation.results import TermCandidate, TopicCandidate
from curation.terms import listing as term_listing
from curation.topics import listing as topic_listing
from models.tables import Batch, Membership, Report, Sighting, Term, Topic
from models.vocabulary import Kind, Status

_TERMS = 30


def digest_of(session: Session, batch: Batch) -> Digest:
    """Return what a batch brought, as things stand now."""
    ids = listing.chosen(session, batch_id=batch.id)
    members = listing.members_of(session, ids)
    appeared: list[Growth] = []
    grew: list[Growth] = []
    for id_, group in zip(ids, listing.described(session, ids), strict=True):
        was_there = sum((member.batch_id or 0) < batch.id for member in members[id_]) > 1
        added = [member.name for member in members[id_] if member.batch_id == batch.id]
        (grew if was_there else appeared).append(Growth(group, added))
    return Digest(
        batch=batch.name,
        created_at=batch.created_at,
        reports=session.exec(select(func.count()).where(Report.batch_id == batch.id)).one(),
        new_terms=_new_terms(session, batch.id),
        new_topics=_new_topics(session, batch.id),
        rising_topics=rising_in_batch(session, batch.name),
        appeared=appeared,
        grew=grew,
    )


def _new_terms(session: Session, batch_id: int) -> list[TermCandidate]:
    """Return the best terms that first occur in the batch: the accepted, and then the recommended."""
    earlier = aliased(Sighting)
    is_old = select(earlier.term_id).where(earlier.term_id == Term.id, earlier.batch_id < batch_id).exists()
    is_in_it = select(Sighting.term_id).where(Sighting.term_id == Term.id, Sighting.batch_id == batch_id).exists()
    query = select(Term.id).where(is_in_it, ~is_old).order_by(col(Term.score).desc(), col(Term.id).desc())
    recommended = query.where(Term.status == Status.PENDING, Term.score >= lowest_recommended(session, Kind.TERM))
    accepted = query.where(Term.status == Status.ACCEPTED)
    ids = [id_ for some in (accepted, recommended) for id_ in session.exec(some.limit(_TERMS))][:_TERMS]
    return term_listing.described(session, term_listing.term_rows(session, ids), contexts=1)


def _new_topics(session: Session, batch_id: int) -> list[TopicCandidate]:
    """Return the topics proposed with the batch that hold some of its reports, best first.

    A small batch has earlier reports clustered again too, and those clusters are not its own news.
    """
    standing = col(Topic.status).in_([Status.PENDING, Status.ACCEPTED, Status.DISPUTED])
    with_its_reports = select(Membership.topic_id).join(Report).where(Report.batch_id == batch_id)
    query = select(Topic).where(Topic.batch_id == batch_id, standing, col(Topic.id).in_(with_its_reports))
    query = query.order_by(col(Topic.score).desc(), col(Topic.id))
    return topic_listing.described(session, list(session.exec(query)), 0)
