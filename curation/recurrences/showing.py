"""Reading one recurrence in full, with the passages that link its reports."""

from collections.abc import Callable

from scipy.cluster.hierarchy import DisjointSet
from sqlmodel import Session, col, select

from curation.recurrences import listing
from curation.recurrences.citations import Register
from curation.recurrences.history import History
from curation.recurrences.linkage import Edge, spanning_tree
from curation.recurrences.passages import linking, marked
from curation.recurrences.results import Account, Connection, PastRuling, WholeRecurrence
from curation.reports.rules import ignored_in
from curation.text.ignoring import Ignored
from curation.text.search import content_lemmas
from models.bulk import among
from models.recurrence_choices import Mark, Tie
from models.recurrences import Citation, Cue, Link, Occurrence, Recurrence, RecurrenceDecision
from models.tables import Report

_MOST_LINKS = 80


def whole_recurrence(session: Session, row: Recurrence, history: Callable[[], History | None]) -> WholeRecurrence:
    """Return a group with its timeline, strongest links, marked sentences and decisions."""
    (group,), members = listing.described(session, [row.id]), listing.members_of(session, [row.id])[row.id]
    ids = [member.id for member in members]
    inside = (among(session, col(end), ids) for end in (Link.first_id, Link.second_id))
    stored = session.exec(select(Link).where(Link.recurrence_id == row.id, *inside))
    links = [Edge(link.similarity, link.first_id, link.second_id, link.tie) for link in stored]
    links = sorted(links + _missing_links(ids, links, history), key=lambda link: (-link.similarity, *link[1:3]))
    cues = listing.cues(among(session, col(Cue.report_id), ids), col(Cue.mark).in_(group.marks))
    left_out = select(Report.name).join(Occurrence).where(Occurrence.recurrence_id == row.id, Occurrence.left_out)
    decisions = select(RecurrenceDecision).filter_by(recurrence_id=row.id).order_by(col(RecurrenceDecision.id).desc())
    ignored = ignored_in(session)
    return WholeRecurrence(
        **{name: getattr(group, name) for name in group.__slots__},
        timeline=[Account(one.name, one.title, one.date, one.site, one.confirmed) for one in members],
        links=[_connection(session, link, group.terms, ignored) for link in links[:_MOST_LINKS]],
        flags=listing.flags(session, cues),
        left_out=sorted(session.exec(left_out)),
        decisions=[PastRuling(**one.model_dump(exclude={"recurrence_id"})) for one in session.exec(decisions)],
    )


def _missing_links(ids: list[int], links: list[Edge], read: Callable[[], History | None]) -> list[Edge]:
    """Return the strongest links that join a group again after a report that held it together has left."""
    joined = DisjointSet(ids)
    for link in links:
        joined.merge(link.first, link.second)
    if joined.n_subsets < 2 or not (history := read()):
        return []
    known = sorted(set(ids).intersection(history.ids.tolist()))
    tree = spanning_tree(known, history.space.among(history.rows(known)), Tie.ALIKE) if known else []
    return [link for link in tree if joined.merge(link.first, link.second)]


def _connection(session: Session, link: Edge, terms: list[str], ignored: Ignored) -> Connection:
    """Return a link with a sentence from each of its reports, and their shared words highlighted."""
    reports = first, second = session.get_one(Report, link.first), session.get_one(Report, link.second)
    texts, languages = [ignored.without_passages(one.text) for one in reports], (first.language, second.language)
    passages = list(linking(texts[0], texts[1], terms, languages))
    for side, report in enumerate(reports):
        if said := _saying(session, link.tie, report, reports[1 - side]):
            passages[side] = report.content[said.start : said.end]
    shared = set(content_lemmas(passages[0], first.language)) & set(content_lemmas(passages[1], second.language))
    sides = (marked(one, shared, language) for one, language in zip(passages, languages, strict=True))
    return Connection(first.name, second.name, link.tie, round(link.similarity, 3), *sides)


def _saying(session: Session, tie: Tie, report: Report, other: Report) -> Cue | Citation | None:
    """Return the citation or mark in which the report itself gives the reason for a link, if it does."""
    if tie is Tie.SAYS_SO:
        return session.get(Cue, (report.id, Mark.REPEATED_FAILURE))
    if tie is not Tie.CITES:
        return None
    register = Register([report.name, other.name], [report.site, other.site])
    citations = session.exec(select(Citation).filter_by(report_id=report.id).order_by(col(Citation.start)))
    return next((one for one in citations.all() if register.cited(0, one.reference) == 1), None)
