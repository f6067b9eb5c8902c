"""Reading a workspace a page at a time. Nothing here trains or writes, so it answers at once."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session, col, select, union_all

from curation.browsing import overview
from curation.browsing.report_lists import checked_columns
from curation.browsing.reports import found_reports, page_of_reports, whole_report
from curation.browsing.results import BatchSummary, FoundReport, History, Overview, WholeReport
from curation.browsing.term_filters import filtered
from curation.host import reproducible
from curation.ids import parse_id
from curation.learning import log, versions
from curation.learning.verdicts import outcome
from curation.reports.batches import batch_id, stored_ids
from curation.reports.conditions import own_columns
from curation.reports.language import report_languages
from curation.reports.query import ReportQuery
from curation.reports.sites import Sites
from curation.results import ModelVersion, Page, PastDecision, TermCandidate, TopicCandidate
from curation.terms import listing as term_listing
from curation.terms.forecast import Forecast, forecast
from curation.terms.lookup import present_id, term_languages
from curation.terms.options import ANY_TERM, TermFilters
from curation.terms.query import TermQuery
from curation.topics import listing as topic_listing
from curation.topics.lookup import accepted_names
from models.bulk import among, count_rows
from models.database import Database
from models.tables import Batch, Decision, Model, Term, Topic
from models.vocabulary import Kind, Shown, Status, Verdict

PAGE = 50


@reproducible
class Browser:
    """Read-only, paged lists of a workspace's batches, candidates, reports, decisions and models.

    Far down a list, a candidate that the last retraining passed over has the score of an earlier model.
    """

    def __init__(self, database: Database) -> None:
        self._read = database.read

    def overview(self) -> Overview:
        with self._read() as session:
            return overview.overview(session)

    def forecast(self) -> Forecast:
        """Return how many terms more reviewing should find, and how long it should take."""
        with self._read() as session:
            return forecast(session)

    def batches(self, *, offset: int = 0, limit: int = PAGE) -> Page[BatchSummary]:
        """Return a page of the batches, newest first."""
        with self._read() as session:
            return overview.page_of_batches(session, offset, limit)

    def topic_names(self) -> list[str]:
        """Return the names of the accepted topics, alphabetically."""
        with self._read() as session:
            return sorted(filter(None, accepted_names(session).values()))

    def batch_names(self) -> list[str]:
        """Return the names of all batches, newest first."""
        with self._read() as session:
            return list(session.exec(select(Batch.name).order_by(col(Batch.id).desc())))

    def term_languages(self) -> list[str]:
        """Return the codes of the languages in which the reports give terms, commonest first."""
        with self._read() as session:
            return term_languages(session)

    def terms(
        self,
        *,
        search: str | None = None,
        batch: str | None = None,
        status: Status | None = None,
        recommended: bool = False,
        filters: TermFilters = ANY_TERM,
        contexts: int = 0,
        offset: int = 0,
        limit: int = PAGE,
    ) -> Page[TermCandidate]:
        """Return a page of the term candidates that match the filters, best first."""
        with self._read() as session:
            query = TermQuery.of(session, batch_id(session, batch), status, search, recommended=recommended)
            return term_listing.page_of_terms(session, filtered(session, query, filters), offset, limit, contexts)

    def term(self, id_: str, contexts: int = 12) -> TermCandidate | None:
        """Return the term candidate with this id, or None."""
        with self._read() as session:
            rows = term_listing.term_rows(session, [parse_id(Kind.TERM, present_id(session, id_)) or 0])
            unwritten = term_listing.unwritten_scores(session, [row.id for row in rows], any_batch=True)
            return next(iter(term_listing.described(session, rows, contexts, contexts > 0, unwritten)), None)

    def topics(
        self,
        *,
        search: str | None = None,
        batch: str | None = None,
        status: Status | None = None,
        recommended: bool = False,
        offset: int = 0,
        limit: int = PAGE,
    ) -> Page[TopicCandidate]:
        """Return a page of the topics and candidates that match the filters, best first.

        Merged and superseded candidates are left out, unless asked for by status.
        """
        with self._read() as session:
            topics = topic_listing.chosen_topics(session, batch_id(session, batch), status, None, search)
            if recommended:
                lowest = versions.lowest_recommended(session, Kind.TOPIC)
                topics = [topic for topic in topics if topic.score >= lowest]
            return Page(topic_listing.described(session, topics[offset : offset + limit], 0), offset, len(topics))

    def topic(self, id_: str, examples: int = 5) -> TopicCandidate | None:
        """Return the topic or candidate with this id, or None."""
        with self._read() as session:
            topics = topic_listing.chosen_topics(session, None, None, [parse_id(Kind.TOPIC, id_) or 0], None)
            return next(iter(topic_listing.described(session, topics, examples)), None)

    def reports(
        self,
        *,
        search: str | None = None,
        batch: str | None = None,
        term: str | None = None,
        topic: str | None = None,
        site: str | None = None,
        asset: str | None = None,
        language: str | None = None,
        since: str | None = None,
        until: str | None = None,
        where: Sequence[str] = (),
        wording: str | None = None,
        show: Shown = Shown.COUNTED,
        offset: int = 0,
        limit: int = PAGE,
    ) -> Page[FoundReport]:
        """Return a page of `Workspace.reports`, but newest first, or most typical of the `topic`."""
        query = ReportQuery(batch, search, wording, site, asset, since, until, where, show, language)
        with self._read() as session:
            return page_of_reports(session, query, term, topic, offset, limit)

    def languages(self) -> dict[str, int]:
        """Return the number of reports in each language, by its code, commonest first."""
        with self._read() as session:
            return report_languages(session)

    def site_names(self) -> list[str]:
        """Return what a filter by site offers: the groups of sites, and then the sites."""
        with self._read() as session:
            sites = Sites.read(session)
            return list(dict.fromkeys([*sites.groups, *sites.names]))

    def columns(self, wanted: Sequence[str] = ()) -> list[str]:
        """Return the names of the user's own columns, or check the names of the `wanted` columns and return those."""
        with self._read() as session:
            return checked_columns(session, wanted) if wanted else own_columns(session)

    def named_reports(self, ids: Sequence[str], marked: str | None = None) -> list[FoundReport]:
        """Return the reports with these ids, in the order given, each with an excerpt around the `marked` words."""
        with self._read() as session:
            rows = stored_ids(session, ids)
            return found_reports(session, [rows[id_] for id_ in ids if id_ in rows], marked)

    def report(self, id_: str) -> WholeReport | None:
        """Return the whole of the report with this id, or None."""
        with self._read() as session:
            return whole_report(session, id_)

    def decisions(
        self,
        *,
        kind: Kind | None = None,
        verdict: Sequence[Verdict] = (),
        reviewer: str | None = None,
        batch: str | None = None,
        model: int | None = None,
        first: int | None = None,
        last: int | None = None,
        decisive: bool = False,
        offset: int = 0,
        limit: int = PAGE,
    ) -> Page[PastDecision]:
        """Return a page of the log, newest first.

        `model` keeps those that a version was trained on, `first` and `last` bound the ids, and `decisive` keeps the
        one decision that each candidate has its status from.
        """
        with self._read() as session:
            equal = {"kind": kind, "reviewer": reviewer, "batch_id": batch_id(session, batch)}
            query = select(Decision).filter_by(**{name: value for name, value in equal.items() if value})
            if verdict:
                query = query.where(col(Decision.verdict).in_(verdict))
            if model:
                trained_on = session.exec(select(Model.decision_ids).where(Model.id == model)).first()
                query = query.where(among(session, col(Decision.id), trained_on or []))
            if first:
                query = query.where(Decision.id >= first)
            if last:
                query = query.where(Decision.id <= last)
            if decisive:
                ids = (select(table.decision_id).where(table.status != Status.PENDING) for table in (Term, Topic))
                query = query.where(col(Decision.id).in_(union_all(*ids)))
            rows, total = _newest(session, query, Decision, offset, limit)
            return Page(log.described(session, rows), offset, total)

    def history(self, kind: Kind, id_: str) -> History:
        """Return a candidate's decisions, newest first, and which of them still count."""
        with self._read() as session:
            rows = log.Log(session, kind).history([parse_id(kind, present_id(session, id_)) or 0])
            return History(log.described(session, rows[::-1]), [opinion.id for opinion in outcome(rows).opinions])

    def models(self, *, kind: Kind | None = None, offset: int = 0, limit: int = PAGE) -> Page[ModelVersion]:
        """Return a page of the model versions, newest first. The newest of each kind is the one in use."""
        with self._read() as session:
            query = select(Model).where(Model.kind == kind) if kind else select(Model)
            rows, total = _newest(session, query, Model, offset, limit)
            return Page([versions.described(session, model) for model in rows], offset, total)


def _newest(session: Session, query: Any, table: Any, offset: int, limit: int) -> tuple[Sequence[Any], int]:
    total = count_rows(session, query)
    return session.exec(query.order_by(table.id.desc()).offset(offset).limit(limit)).all(), total
