"""Lists of terms, whole or a page at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import inspect, select
from sqlmodel import Session, col

from curation.ids import public_id
from curation.learning.verdicts import covered_by
from curation.learning.versions import lowest_recommended, serving_id
from curation.reports.batches import newest_batch_id
from curation.results import Page, TermCandidate
from curation.terms.abbreviations import links
from curation.terms.citation import citation_forms
from curation.terms.forms import undecided_forms
from curation.terms.listed import statuses_of
from curation.terms.query import TermQuery
from curation.terms.queue import ARRANGED, HEAD, needless, needless_above, once_each, places
from curation.terms.variants import read_variants
from models.bulk import among, select_in
from models.tables import Decision, Term
from models.vocabulary import DISCOURAGED, Kind, Status

# How many older candidates are rescored at a time.
BACKLOG = 5000
# A search that finds more has a head of its own, and scoring its tail would hold up every page of it.
_SCORED_SEARCH = 2000
# Going down the ranking, each term is looked up in the batch, so counting stops this far past the page's start.
_COUNTED_AHEAD = 1000


def page_of_terms(session: Session, query: TermQuery, offset: int, limit: int, contexts: int) -> Page[TermCandidate]:
    """Return a page of terms, best first, without writing. A small search is ranked by the serving model's scores."""
    pending, unwritten, most = Status.PENDING in query.statuses, {}, None
    is_slow_to_count = pending and query.is_slow_to_count
    if pending and query.lowest is not None and (left_out := needless_above(session, query.lowest)):
        query = replace(query, conditions=[*query.conditions, ~among(session, col(Term.id), left_out)])
    if pending and query.lowest is None and query.ids is not None and len(query.ids) <= _SCORED_SEARCH:
        unwritten = unwritten_scores(session, query.ids)
    if list(query.statuses) == [Status.PENDING] and offset < HEAD:
        ids, total = query.best(session, 0, max(offset + limit, HEAD), unwritten)
        ids = once_each(session, ids, offset + limit)[offset:]
    else:
        ids, total = query.best(session, offset, limit, unwritten)
    if total is None:
        most = offset + max(_COUNTED_AHEAD, limit + 1) if is_slow_to_count else None
        total = query.count(session, most)
    items = described(session, term_rows(session, ids), contexts, unwritten=unwritten)
    return Page(items, offset, most, exact=False) if most and total >= most else Page(items, offset, total)


def first_rows(session: Session, query: TermQuery, limit: int | None) -> list[Any]:
    """Return the rows of the best terms, or of the first in review order if only the pending are asked for."""
    if Status.PENDING not in query.statuses or len(query.statuses) > 1:
        return term_rows(session, query.best(session, 0, limit).ids)
    ids, place = query.best(session, 0, None if limit is None else max(limit + ARRANGED, HEAD)).ids, places(session)
    return term_rows(session, once_each(session, sorted(ids, key=lambda id_: place.get(id_, ARRANGED)), limit))


def term_rows(session: Session, ids: Sequence[int]) -> list[Any]:
    """Return the rows of those terms that exist, in the order given, each with the decision that it stands by."""
    query = select(*inspect(Term, raiseerr=True).columns, col(Decision.text).label("corrected"))
    query = query.add_columns(col(Decision.candidate_id).label("asked_id"), col(Decision.shown))
    query = query.outerjoin(Decision, col(Decision.id) == Term.decision_id).where(among(session, col(Term.id), ids))
    rows = {row.id: row for row in session.execute(query)}
    return [rows[id_] for id_ in ids if id_ in rows]


def stale(session: Session, rows: Sequence[Any], query: TermQuery, limit: int | None) -> list[int]:
    """Return the pending terms to rescore before these rows are shown: none, if the serving model scored them all.

    Rescoring one brings up the next, so a backlog's worth is taken at once.
    """
    model_id = serving_id(session, Kind.TERM)

    def outdated(rows: Sequence[Any]) -> list[int]:
        return [row.id for row in rows if _is_outdated(row, model_id)]

    if (found := outdated(rows)) and limit is not None:
        found += outdated(first_rows(session, replace(query, statuses=[Status.PENDING]), limit + BACKLOG))
    return sorted(set(found))


def unwritten_scores(session: Session, ids: Collection[int], *, any_batch: bool = False) -> dict[int, float]:
    """Compute the serving model's scores for the terms whose stored score is outdated, without storing them.

    This is for a reader that must not wait for a writer. Only the newest batch's terms are scored, unless `any_batch`.
    """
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
    """Turn term rows into `TermCandidate`s, with up to `contexts` contexts each and, if `explained`, their reasons.

    Scores in `unwritten` replace the stored ones.
    """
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
    passed_over = discouraged | needless(
        session, [row.id for row in rows if row.status is Status.PENDING and scores[row.id] >= lowest]
    )
    spellings = {row.id: read_variants(row.text, row.variants, row._mapping["count"]) for row in rows}
    corrected = {row.id: row.corrected for row in rows if row.status is Status.ACCEPTED and row.asked_id == row.id}
    cited, together = citation_forms(session, spellings), _together_with(session, rows)
    return [
        TermCandidate(
            id=public_id(Kind.TERM, row["id"]),
            term=corrected.get(row["id"]) or row["text"],
            variants=list(spellings[row["id"]]),
            long_forms=long_forms.get(row["id"], []),
            abbreviations=abbreviations.get(row["id"], []),
            count=row["count"],
            reports=row["reports"],
            score=scores[row["id"]],
            recommended=scores[row["id"]] >= lowest and row["id"] not in passed_over,
            status=row["status"],
            usage=usage.get(row["id"], []),
            contexts=found.get(row["id"], []),
            reasons=reasons.get(row["id"], []),
            citation_form=corrected.get(row["id"]) or cited[row["id"]],
            language=row["language"],
            together_with=together.get(row["id"], []),
        )
        for row in (row._mapping for row in rows)
    ]


def _together_with(session: Session, rows: Sequence[Any]) -> dict[int, list[str]]:
    """Return the forms that a decision on each pending term would cover, and that each other one was decided with."""
    forms = undecided_forms(session, {row.id: row.text for row in rows if row.status is Status.PENDING})
    return {id_: [form.text for form in some] for id_, some in forms.items()} | {
        row.id: list(covered_by(row.shown).values()) if row.asked_id == row.id else [row.shown["label"]]
        for row in rows
        if row.shown
    }
