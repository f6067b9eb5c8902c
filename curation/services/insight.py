"""Understanding the topics: how many, how good, where, when, and which rise or fall."""

from collections.abc import Sequence
from pathlib import Path

from sqlmodel import Session

from curation.browsing.reports import found_reports
from curation.browsing.results import FoundReport
from curation.errors import InputError
from curation.files.sources import Upload
from curation.host import reproducible
from curation.insight import studies
from curation.insight.breakdown import Census, break_down
from curation.insight.findings import Studied
from curation.insight.questions import Distribution, Question, Wording
from curation.insight.results import FACET, SUPPORT, Alarms, Breakdown, Comparison, FalseAlarms, TrendReport
from curation.reports.exclusions import standing_rules
from curation.reports.grouping import PERIODS, group_reports, groupings
from curation.reports.options import ReadingOptions
from curation.reports.reading import read_reports
from curation.reports.rules import described
from curation.reports.state import check_generation
from curation.results import Page
from curation.services.browser import PAGE
from curation.services.steering import Steering
from curation.settings import Settings
from curation.topics.facets import list_facets
from curation.topics.scope import Scope, named_reports, scope_status, topic_id
from curation.topics.steering.results import Change
from models.database import Database
from models.reports import generation
from models.vocabulary import RuleKind, Status


@reproducible
class Insight:
    """Counts, trends and studies of the topics.

    Counts are computed on each call. A study needs models, so its answer is stored.

    `status` picks accepted topics or pending candidates: by default the accepted, if there are any. `by` is one of
    `groupings`: by default, periods that suit the reports' dates.
    """

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings

    def groupings(self) -> list[str]:
        """Return the values that `by` can take."""
        with self._database.read() as session:
            return [*groupings(session), *(FACET + facet.name for facet in list_facets(session))]

    def breakdown(
        self, by: str | None = None, *, status: Status | None = None, topic: str | None = None, facet: str | None = None
    ) -> Breakdown:
        """Count each topic's reports in each group, such as each month or site, and estimate the true counts.

        One `facet` by another, as in `breakdown("facet:Cause", facet="Equipment")`, is a cross-table.
        """
        with self._database.read() as session:
            census = Census.take(session, Scope.read(session, status, topic), by)
            return break_down(session, census, topic_id(session, topic), facet)

    def trends(
        self, by: str | None = None, *, status: Status | None = None, topic: str | None = None, facet: str | None = None
    ) -> tuple[Breakdown, Alarms | None]:
        """Return a `breakdown`, and if it is of accepted topics over time, what is `rising`. Both take one count."""
        with self._database.read() as session:
            return _trends(session, Census.take(session, Scope.read(session, status, topic), by), topic, facet)

    def report(self, by: str | None = None, *, topic: str | None = None, facet: str | None = None) -> TrendReport:
        """Return a breakdown of the accepted topics, with their rises and falls and how well each is filed."""
        with self._database.read() as session:
            census = Census.take(session, Scope.read(session, None, topic), by)
            if census.scope.status is not Status.ACCEPTED:
                raise InputError(f"A trend report is of accepted topics. Accept {topic or 'one'} first.")
            found, alarms = _trends(session, census, topic, facet)
            dates = census.dates(session)
            rules = described(session, standing_rules(session, RuleKind.COLUMN, RuleKind.WORDING))
        shown = [one.topic_id for one in found.series if one.topic_id] + [one.id for one in census.across]
        return TrendReport(found, alarms, Steering(self._database, self._settings).quality(shown), dates, rules)

    def comparison(self, by: str, *, status: Status | None = None) -> Comparison:
        """Compare how the topics are distributed over the groups."""
        from curation.insight.comparison import compare

        with self._database.read() as session:
            scope = Scope.read(session, status)
            return compare(scope, Census.take(session, scope, by))

    def rising(self, by: str | None = None, *, support: int = SUPPORT) -> Alarms:
        """Return the accepted topics whose estimated share of a period is well above their baseline, or well below.

        The higher of the two shares must come to `support` reports in the period.
        """
        from curation.insight.rising import rising_and_falling

        with self._database.read() as session:
            return rising_and_falling(session, by, support)

    def false_alarms(self, by: str | None = None, *, support: int = SUPPORT, shuffles: int = 100) -> FalseAlarms:
        """Measure how often `rising` flags a topic when the reports' dates are shuffled."""
        from curation.insight.rising import false_alarms

        with self._database.read() as session:
            return false_alarms(session, by, support, shuffles)

    def counted(
        self,
        by: str | None = None,
        *,
        status: Status | None = None,
        topic: str | None = None,
        group: Sequence[str] = (),
        unfiled: bool = False,
        ungrouped: bool = False,
        offset: int = 0,
        limit: int = PAGE,
    ) -> Page[FoundReport]:
        """Return a page of the reports behind a count, newest first: those in the `topic` and in any `group`."""
        with self._database.read() as session:
            census = Census.take(session, Scope.read(session, status, topic), by)
            ids = census.chosen(topic_id(session, topic), group, unfiled, ungrouped)
            return Page(found_reports(session, ids[offset : offset + limit], None), offset, len(ids))

    def stored[T](self, question: Question[T]) -> Studied[T] | None:
        """Return a question's stored answer, or None. A question about something that does not exist is refused."""
        with self._database.read() as session:
            scope_status(session, question.status, question.subject)
            if isinstance(question, Distribution):
                named_reports(session, question.report, question.batch)
            if isinstance(question, Wording):
                group_reports(session, question.by)
            return studies.stored(session, self._settings, question)

    def study[T](self, question: Question[T]) -> Studied[T]:
        """Return the stored answer if it is current, or else compute and store a new one. It changes no topic."""
        if (known := self.stored(question)) and known.current:
            return known
        with self._database.read() as session:
            scope = Scope.read(session, question.status, question.subject)
            basis = studies.basis(session, self._settings, question, scope)
            result, read_in = studies.answer(session, self._settings, scope, question), generation(session)
        with self._database.write() as session:
            check_generation(session, read_in)
            return studies.store(session, question, scope, basis, result)

    def accept(
        self, proposal: int, mergers: Sequence[int] | None = None, reviewer: str | None = None, via: str = "python"
    ) -> Change:
        """Make the merges of a studied `Reduction`, or those with these numbers, as one change that can be undone."""
        with self._database.read() as session:
            proposed = {merger.number: merger.topic_ids for merger in studies.proposal(session, proposal).mergers}
        chosen = sorted(proposed if mergers is None else set(mergers))
        if unknown := [number for number in chosen if number not in proposed]:
            raise InputError(f"The proposal {proposal} has no merger {unknown[0]}. It has {len(proposed)}.")
        steering = Steering(self._database, self._settings).by(reviewer, via)
        return steering.merge_groups([proposed[number] for number in chosen])

    def set_reference(self, sources: Sequence[str | Path | Upload], text_column: str = "") -> list[str]:
        """Replace the corpus that `Quality(reference=True)` measures coherence on, and return how it was read."""
        from curation.insight.reference import folded, replace_reference

        reading = read_reports(sources, ReadingOptions(text_column=text_column))
        texts = folded(report.text for report in reading.reports)
        with self._database.write() as session:
            replace_reference(session, texts)
        return reading.summary


def _trends(session: Session, census: Census, topic: str | None, facet: str | None) -> tuple[Breakdown, Alarms | None]:
    from curation.insight.rising import raise_alarms

    found = break_down(session, census, topic_id(session, topic), facet)
    can_rise = found.by in PERIODS and found.status is Status.ACCEPTED
    return found, raise_alarms(session, census, SUPPORT) if can_rise else None
