"""Reading a term's contexts: its occurrences, with the words around them."""

import re
from collections import defaultdict

from sqlmodel import Session, col, select

from curation.results import Context
from curation.terms.places import PLACE, read_places
from curation.text.passages import BLANK_LINE
from curation.text.stored import reports_of
from models.bulk import select_in
from models.tables import Sighting

_REACH = 110


def read_contexts(session: Session, term_ids: list[int], most: int) -> dict[int, list[Context]]:
    """Return up to `most` contexts for each term, from its newest batches and preferring different reports."""
    places: dict[int, bytes] = defaultdict(bytes)
    query = select(Sighting.term_id, Sighting.places).order_by(col(Sighting.batch_id).desc())
    for id_, packed in select_in(session, query, col(Sighting.term_id), term_ids):
        if len(places[id_]) < most * PLACE.itemsize:
            places[id_] += packed if most > 1 else packed[: PLACE.itemsize]
    if not places:
        return {}
    found = read_places(session, list(places.values()), word_vectors=False)
    corpus, reports = found.corpus, reports_of(session, found.corpus)
    contents = {id_: report.content for id_, report in reports.items()}
    contexts: list[list[Context]] = [[] for _ in places]
    spans = found.spans
    for owner, at, first, end in zip(
        found.owners, corpus.passage_at(spans.starts), spans.starts, spans.ends, strict=True
    ):
        passage = corpus.passages[at]
        offsets = passage.start + corpus.starts[first], passage.start + corpus.ends[end - 1]
        contexts[owner].append(context_at(reports[passage.report_id].name, contents[passage.report_id], *offsets))
    return {id_: _varied(of_term)[:most] for id_, of_term in zip(places, contexts, strict=True)}


def context_at(report: str, text: str, start: int, end: int) -> Context:
    """Return `text[start:end]` with the words around it.

    The context stays within the paragraph, so that a title does not run into the text under it.
    """
    before, after = text[max(start - _REACH, 0) : start], text[end : end + _REACH]
    if BLANK_LINE.search(before):
        before = BLANK_LINE.split(before)[-1].lstrip()
    elif start > _REACH:
        before = "…" + re.sub(r"^\S*\s+", "", before)
    if BLANK_LINE.search(after):
        after = BLANK_LINE.split(after)[0].rstrip()
    elif end + _REACH < len(text):
        after = re.sub(r"\s+\S*$", "", after) + "…"
    return Context(report, *(re.sub(r"\s+", " ", part) for part in (before, text[start:end], after)))


def _varied(contexts: list[Context]) -> list[Context]:
    """Reorder the contexts so that every report's first comes before any report's second."""
    reports = [context.report_id for context in contexts]
    return [contexts[i] for i in sorted(range(len(contexts)), key=lambda i: reports[:i].count(reports[i]))]
