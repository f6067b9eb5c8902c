"""Reading term candidates, in review order."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from sqlalchemy import inspect, select
from sqlmodel import Session, col

from curation.ids import public_id
from curation.learning.versions import lowest_recommended, serving_id
from curation.reports.batches import newest_batch_id
from curation.results import TermCandidate
from curation.terms.abbreviations import links
from curation.terms.listed import statuses_of
from curation.terms.queue import ARRANGED, places
from curation.terms.variants import read_variants
from models.bulk import among, select_in
from models.tables import Decision, Sighting, Term
from models.vocabulary import DISCOURAGED, Kind, Status

# How many older candidates are rescored at a time.
BACKLOG = 5000


def term_rows(
    session: Session, batch_id: int | None, status: Status | None, ids: list[int] | None, limit: int | None
) -> Sequence[Any]:
    query = select(*inspect(Term, raiseerr=True).columns, col(Decision.text).label("corrected"))
    query = query.outerjoin(Decision, col(Decision.id) == Term.decision_id)
    if batch_id is not None:
        query = query.join(Sighting, col(Sighting.term_id) == Term.id).where(col(Sighting.batch_id) == batch_id)
    if status is not None:
        query = query.where(col(Term.status) == status)
    if status is Status.PENDING:
        # A term that a reviewer added and took back is in no report, so there is nothing to ask.
        query = query.where(col(Term.batch_id).is_not(None))
    if ids is not None:
        query = query.where(among(session, col(Term.id), ids))
    query = query.order_by(col(Term.score).desc(), col(Term.id).desc())
    if status is not Status.PENDING:
        return session.execute(query.limit(limit)).all()
    place = places(session)
    rows = session.execute(query.limit(None if limit is None else limit + ARRANGED))
    return sorted(rows, key=lambda row: place.get(row.id, ARRANGED))[:limit]


def stale(
    session: Session, rows: Sequence[Any], batch_id: int | None, ids: list[int] | None, limit: int | None
) -> list[int]:
    """The pending terms to rescore before these rows are shown: none, if the serving model scored them all.

    Rescoring one brings up the next, so a backlog's worth is taken at once.
    """
    model_id = serving_id(session, Kind.TERM)

    def outdated(rows: Sequence[Any]) -> list[int]:
        return [row.id for row in rows if _is_outdated(row, model_id)]

    if (found := outdated(rows)) and limit is not None:
        found += outdated(term_rows(session, batch_id, Status.PENDING, ids, limit + BACKLOG))
    return sorted(set(found))


def unwritten_scores(session: Session, ids: Collection[int], *, any_batch: bool = False) -> dict[int, float]:
    """The serving model's scores of those that it is not stored for, for a reader who must not wait for a writer."""
    model_id, newest = serving_id(session, Kind.TERM), newest_batch_id(session)
    query = select(col(Term.id), col(Term.status), col(Term.batch_id), col(Term.model_id))
    rows = select_in(session, query, col(Term.id), ids)
    wanted = [row.id for row in rows if _is_outdated(row, model_id) and (any_batch or row.batch_id == newest)]
    if not wanted:
        return {}
    from curation.terms.ranking import TermRanker

    return TermRanker.serving(session).score_ids(session, wanted)


def _is_outdated(row: Any, model_id: int | None) -> bool:
    return row.status is Status.PENDING and row.batch_id is not None and row.model_id != model_id


def described(
    session: Session,
    rows: Sequence[Any],
    contexts: int,
    explained: bool = False,
    unwritten: Mapping[int, float] | None = None,
) -> list[TermCandidate]:
    scores = {row.id: row.score for row in rows} | dict(unwritten or {})
    lowest, found, reasons = lowest_recommended(session, Kind.TERM), {}, {}
    if contexts:
        from curation.terms.contexts import read_contexts

        found = read_contexts(session, [row.id for row in rows], contexts)
    if explained:
        from curation.terms.ranking import explain

        reasons = explain(session, [row.id for row in rows])
    long_forms, abbreviations = links(session, {row.id: row.text for row in rows})
    usage = statuses_of(session, [row.id for row in rows if row.status is not Status.PENDING])
    discouraged = {id_ for id_, statuses in usage.items() if statuses[0] in DISCOURAGED}
    return [
        TermCandidate(
            id=public_id(Kind.TERM, row["id"]),
            term=(row["status"] is Status.ACCEPTED and row["corrected"]) or row["text"],
            variants=list(read_variants(row["text"], row["variants"], row["count"])),
            long_forms=long_forms.get(row["id"], []),
            abbreviations=abbreviations.get(row["id"], []),
            count=row["count"],
            reports=row["reports"],
            score=scores[row["id"]],
            recommended=scores[row["id"]] >= lowest and row["id"] not in discouraged,
            status=row["status"],
            usage=usage.get(row["id"], []),
            contexts=found.get(row["id"], []),
            reasons=reasons.get(row["id"], []),
        )
        for row in (row._mapping for row in rows)
    ]
