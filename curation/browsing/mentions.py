"""The terms in one report."""

from sqlmodel import Session, col, select

from curation.browsing.results import Mention
from curation.ids import public_id, term_id
from curation.learning.versions import lowest_recommended
from curation.terms.candidates import find_candidates
from curation.text.stored import read_reports
from models.bulk import select_in
from models.tables import Term
from models.vocabulary import Kind, Status

# The lowest that is recommended can be very low, and a text that is all marks shows nothing.
_LIKELY = 0.5


def mentions_in(session: Session, report_id: int) -> list[Mention]:
    """Accepted, disputed and likely terms. Where they overlap, the longest decided one wins, or else the likeliest."""
    corpus = read_reports(session, [report_id], word_vectors=False)
    if not corpus.passages:
        return []
    keys, found = find_candidates(corpus)
    ids, lowest = [term_id(key) for key in keys], max(lowest_recommended(session, Kind.TERM), _LIKELY)
    terms = {
        term.id: term
        for term in select_in(session, select(Term.id, Term.text, Term.status, Term.score), col(Term.id), ids)
        if term.status in {Status.ACCEPTED, Status.DISPUTED} or (term.status is Status.PENDING and term.score >= lowest)
    }
    spans, ranked = found.spans, []
    for owner, at, first, last in zip(
        found.owners, corpus.passage_at(spans.starts), spans.starts, spans.ends - 1, strict=True
    ):
        if term := terms.get(ids[owner]):
            start, end = (int(corpus.passages[at].start + one) for one in (corpus.starts[first], corpus.ends[last]))
            rank = (True, -term.score) if term.status is Status.PENDING else (False, start - end)
            ranked.append((rank, Mention(start, end, public_id(Kind.TERM, term.id), term.text, term.status)))
    return _apart([mention for _, mention in sorted(ranked, key=lambda pair: pair[0])])


def _apart(best_first: list[Mention]) -> list[Mention]:
    kept, taken = [], set[int]()
    for mention in best_first:
        if taken.isdisjoint(places := range(mention.start, mention.end)):
            taken.update(places)
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)
