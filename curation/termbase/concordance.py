"""Every use of a term in the reports, and how often each batch has it."""

from collections import Counter

from sqlmodel import Session, col, func, select

from curation.errors import InputError
from curation.paging import Page
from curation.reports.batches import batch_id
from curation.termbase.occurrences import Occurrence, in_context, occurrences, reports_that_may_have
from curation.termbase.results import Concordance, Frequency
from curation.text.folding import fold
from models.bulk import select_in
from models.tables import Batch, Report


def concordance(session: Session, term: str, batch: str | None, offset: int, limit: int | None) -> Concordance:
    if not any(map(str.isalnum, term)):
        raise InputError(f"{term!r} is not a term.")
    number, found = batch_id(session, batch), list[Occurrence]()
    # A word typed in capitals is an acronym only where the reports have it as one.
    for key in dict.fromkeys(map(fold, (term, term.lower(), term.upper()))):
        found = found or list(occurrences(session, reports_that_may_have(session, term, key), {key}))
    counts = Counter(one.report_id for one in found)
    batch_of: dict[int, int] = dict(select_in(session, select(Report.id, Report.batch_id), col(Report.id), counts))
    lines = [one for one in found if number in {None, batch_of[one.report_id]}]
    lines.sort(key=lambda one: (-one.report_id, one.start))
    shown = in_context(session, lines[offset:][:limit])
    return Concordance(_frequencies(session, counts, batch_of), Page(shown, offset, len(lines)))


def _frequencies(session: Session, counts: Counter[int], batch_of: dict[int, int]) -> list[Frequency]:
    reports, uses = Counter(batch_of.values()), Counter[int]()
    for report, count in counts.items():
        uses[batch_of[report]] += count
    sizes = select(Batch.id, Batch.name, func.count()).join(Report).group_by(col(Batch.id)).order_by(col(Batch.id))
    return [
        Frequency(name, uses[id_], reports[id_], 100 * reports[id_] / size) for id_, name, size in session.exec(sizes)
    ]
