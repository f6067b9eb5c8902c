"""The public Python API."""

import getpass
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Self

from sqlalchemy.exc import DatabaseError

from curation.browsing import report_lists as report_listing
from curation.browsing.term_filters import filtered
from curation.errors import TermtideError
from curation.files.sources import Upload
from curation.files.tables import File
from curation.host import reproducible
from curation.ids import parse_id, public_id
from curation.learning import log
from curation.learning.answers import Answer
from curation.messages import Progress, silently
from curation.pipeline.retrain import retrain
from curation.reports.batches import batch_id
from curation.reports.incoming import summarised
from curation.reports.options import AS_FOUND, ReadingOptions
from curation.reports.query import ReportQuery
from curation.results import (
    Abbreviation,
    FiledReport,
    ImportedAbbreviations,
    ImportedList,
    Ingested,
    ModelVersion,
    PastDecision,
    Recorded,
    TermCandidate,
    TopicCandidate,
)
from curation.review.decision_files import read_answers
from curation.review.recording import record
from curation.services.models import Models
from curation.services.reviewers import Reviewers
from curation.services.rules import Rules
from curation.settings import Settings, read_settings
from curation.termbase.abbreviation_lists import add_list, imported_lists, read_list, remove_list
from curation.termbase.store import renew_index
from curation.terms import listing as term_listing
from curation.terms.abbreviations import list_abbreviations
from curation.terms.lookup import present_id, spelled, term_language, term_languages
from curation.terms.options import ANY_TERM, TermFilters
from curation.terms.query import TermQuery
from curation.text.analysers import pinned
from curation.topics.listing import list_topics
from curation.topics.lookup import find_topic
from models.database import Database
from models.postgresql import UnsuitableDatabaseError
from models.privacy import make_private
from models.revisions import NewerSchemaError
from models.vocabulary import Kind, Shown, Status

if TYPE_CHECKING:
    from curation.services.browser import Browser
    from curation.services.categories import Categories
    from curation.services.entities import Entities
    from curation.services.insight import Insight
    from curation.services.intake import Intake
    from curation.services.maintenance import Maintenance
    from curation.services.recurrences import Recurrences
    from curation.services.steering import Steering
    from curation.services.summaries import Summaries
    from curation.services.termbase import Termbase
    from curation.services.words import Words


class NoWorkspaceError(TermtideError):
    """There is no workspace where one was looked for, and none was created."""


@reproducible
class Workspace:
    """One subject field's reports, candidates, decisions and models. Threads and processes may share one."""

    def __init__(self, folder: Path, settings: Settings, database: Database) -> None:
        self.folder, self.database = folder, database
        self.settings = settings

    @property
    def settings(self) -> Settings:
        """The settings, whose `pinned_encoder` is the one that this workspace uses."""
        return self._settings

    @settings.setter
    def settings(self, settings: Settings) -> None:
        self._settings = pinned(self.database, settings)

    @classmethod
    def open(cls, folder: str | Path, *, create: bool = True) -> Self:
        """Open a workspace, migrate it if it is older than this release, and make its files private.

        If there is none, create it, or without `create` raise `NoWorkspaceError`.
        """
        folder = Path(folder).expanduser().absolute()
        try:
            settings = read_settings(folder)
            url = settings.database_url.get_secret_value() if settings.database_url else None
            database = Database(folder / "termtide.sqlite", url)
            if not create and not database.exists():
                database.engine.dispose()
                raise NoWorkspaceError(
                    f"There is no workspace in {'the database at database_url' if url else folder}. Check --workspace, "
                    "or start one with `termtide ingest`, `serve` or `restore`."
                )
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            make_private(folder)
            database.migrate()
            renew_index(database)
        except (OSError, DatabaseError, NewerSchemaError, UnsuitableDatabaseError) as error:
            raise TermtideError(f"The workspace {folder} cannot be opened: {getattr(error, 'orig', error)}") from error
        return cls(folder, settings, database)

    @property
    def browse(self) -> Browser:
        """The workspace as it stands, a page at a time."""
        from curation.services.browser import Browser

        return Browser(self.database)

    @property
    def reviewers(self) -> Reviewers:
        """What each reviewer did, how far they agree, and their disputes."""
        return Reviewers(self.database, self.record)

    @property
    def rules(self) -> Rules:
        """Excluding reports from all counts, ignoring passages, and merging and grouping sites."""
        return Rules(self.database, self.settings)

    @property
    def models(self) -> Models:
        """The versions of the term and topic models."""
        return Models(self.database, self.settings)

    @property
    def termbase(self) -> Termbase:
        """The concepts that accepted and imported terms make up."""
        from curation.services.termbase import Termbase

        return Termbase(self.database, self.settings)

    @property
    def steering(self) -> Steering:
        """Making, merging, splitting and retiring topics, and filing reports by hand."""
        from curation.services.steering import Steering

        return Steering(self.database, self.settings)

    @property
    def insight(self) -> Insight:
        """Trends, quality, keywords, names, the hierarchy and the map of the topics."""
        from curation.services.insight import Insight

        return Insight(self.database, self.settings)

    @property
    def words(self) -> Words:
        """Words that the reports use alike."""
        from curation.services.words import Words

        return Words(self.database, self.settings)

    @property
    def intake(self) -> Intake:
        """An ingest step by step: reading files, seeing what would become of them, and adding them."""
        from curation.services.intake import Intake

        return Intake(self.database, self.settings)

    @property
    def gists(self) -> Summaries:
        """Summaries of reports and topics, and answers to questions."""
        from curation.services.summaries import Summaries

        return Summaries(self.database, self.settings)

    @property
    def entities(self) -> Entities:
        """Named entities, and the topics that they group."""
        from curation.services.entities import Entities

        return Entities(self.database, self.settings)

    @property
    def categories(self) -> Categories:
        """Classifying reports into the categories of a label column."""
        from curation.services.categories import Categories

        return Categories(self.database)

    @property
    def keeping(self) -> Maintenance:
        """Backups, removals and rebuilding."""
        from curation.services.maintenance import Maintenance

        return Maintenance(self.folder, self.database, self.settings, partial(setattr, self, "settings"))

    @cached_property
    def recurrences(self) -> Recurrences:
        """Recurring problems, accounts of one event, similar reports, and each batch's digest."""
        from curation.services.recurrences import Recurrences

        return Recurrences(self.database, self.settings)

    def close(self) -> None:
        self.database.engine.dispose()

    def ingest(
        self,
        paths: Sequence[str | Path],
        batch: str | None = None,
        options: ReadingOptions = AS_FOUND,
        progress: Progress = silently,
    ) -> Ingested:
        """Add the new and the revised reports as one batch, score its candidates and file its reports."""
        reading = self.intake.read(paths, options)
        ingested = self.intake.ingest(reading, batch, progress)
        return replace(ingested, notes=summarised([], reading.remarks) + ingested.notes)

    def terms(
        self,
        *,
        batch: str | None = None,
        status: Status | None = None,
        ids: Iterable[str] | None = None,
        search: str | None = None,
        filters: TermFilters = ANY_TERM,
        limit: int | None = None,
        contexts: int = 0,
        reasons: bool = False,
    ) -> list[TermCandidate]:
        """Return the term candidates, best first, or in review order if only the pending are asked for.

        Contexts and reasons take time.
        """
        status, numbers = status and Status(status), _numbers(Kind.TERM, ids)
        while True:
            with self.database.read() as session:
                query = TermQuery.of(session, batch_id(session, batch), status, search, ids=numbers)
                query = filtered(session, query, filters)
                rows = term_listing.first_rows(session, query, limit)
                if not (stale := term_listing.stale(session, rows, query, limit)):
                    return term_listing.described(session, rows, contexts, reasons)
            from curation.terms.rescoring import rescore

            rescore(self.database, stale)

    def term(self, id_or_spelling: str, contexts: int = 8, *, language: str | None = None) -> TermCandidate | None:
        """Return the term candidate with this id or spelling, with its contexts and reasons, or None.

        A spelling that is a candidate in several languages needs its `language`.
        """
        with self.database.read() as session:
            id_ = present_id(session, id_or_spelling)
        if not (found := self.terms(ids=[id_], contexts=contexts, reasons=True)):
            with self.database.read() as session:
                term = spelled(
                    session, id_or_spelling, [term_language(language)] if language else term_languages(session)
                )
                ids = [public_id(Kind.TERM, term.id)] if term else []
            found = self.terms(ids=ids, contexts=contexts, reasons=True)
        return found[0] if found else None

    def abbreviations(
        self, *, term: str | None = None, search: str | None = None, limit: int | None = None
    ) -> list[Abbreviation]:
        """Return the abbreviations, one item for each meaning. `term` is the id of a short or a long form."""
        with self.database.read() as session:
            return list_abbreviations(session, _numbers(Kind.TERM, None if term is None else [term]), limit, search)

    def import_abbreviations(
        self,
        file: str | File,
        short_column: str | None = None,
        long_column: str | None = None,
        encoding: str | None = None,
        author: str | None = None,
    ) -> ImportedAbbreviations:
        """Import a table of abbreviations: all of its rows, or none if one is unusable."""
        file = Path(file) if isinstance(file, str) else file
        pairs, doubt = read_list(file, short_column, long_column, encoding)
        with self.database.write() as session:
            return replace(add_list(session, file.name, pairs, author or getpass.getuser()), doubt=doubt)

    def abbreviation_lists(self) -> list[ImportedList]:
        """Return the imported lists, newest first."""
        with self.database.read() as session:
            return imported_lists(session)

    def remove_abbreviation_list(self, list_id: int, author: str | None = None) -> int:
        """Remove an imported list, and return how many meanings were deleted.

        A meaning that a report or another list also has is kept.
        """
        with self.database.write() as session:
            return remove_list(session, list_id, author or getpass.getuser())

    def set_reference(self, paths: Sequence[str | Path | Upload], text_column: str = "") -> int:
        """Make these texts the general-language reference corpus for later batches, and return its size in words.

        With no paths, wordfreq's frequencies are used.
        """
        from curation.terms.contrast import count_words, set_reference

        reports = self.intake.read(paths, ReadingOptions(text_column=text_column)).reports if paths else []
        counts = count_words((report.text, report.language) for report in reports) if paths else Counter[str]()
        with self.database.write() as session:
            set_reference(session, counts)
        return counts.total()

    def reference_words(self) -> int:
        """Return the size of the reference corpus in words, or 0 while wordfreq is used."""
        from curation.terms.contrast import read_reference

        with self.database.read() as session:
            return read_reference(session).total()

    def topics(
        self,
        *,
        batch: str | None = None,
        status: Status | None = None,
        ids: Iterable[str] | None = None,
        search: str | None = None,
        limit: int | None = None,
        examples: int = 0,
    ) -> list[TopicCandidate]:
        """Return the topics and topic candidates in review order.

        Merged and superseded candidates are left out, unless asked for by status or id.
        """
        status, numbers = status and Status(status), _numbers(Kind.TOPIC, ids)
        with self.database.read() as session:
            return list_topics(session, batch_id(session, batch), status, numbers, limit, examples, search)

    def topic(self, id_or_name: str, examples: int = 5) -> TopicCandidate:
        with self.database.read() as session:
            return list_topics(session, None, None, [find_topic(session, id_or_name).id], None, examples, None)[0]

    def reports(
        self,
        *,
        batch: str | None = None,
        search: str | None = None,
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
        limit: int | None = None,
    ) -> list[FiledReport]:
        """Return the matching reports, oldest first, or most typical of the `topic`. `term` is an id.

        `where` has conditions on columns, such as "status=open". Excluded reports are left out unless `show` asks.
        """
        query = ReportQuery(batch, search, wording, site, asset, since, until, where, show, language)
        with self.database.read() as session:
            ids = report_listing.matching_reports(session, query, term, topic)
            return report_listing.described(session, (ids if topic else ids[::-1])[:limit])

    def record(self, answers: Iterable[Answer]) -> Recorded:
        """Store all of the answers as decisions, or none if one is unusable."""
        answers = list(answers)
        with self.database.write() as session:
            return record(session, answers)

    def decide(
        self,
        kind: Kind,
        file: str | File,
        reviewer: str | None = None,
        settles: bool = False,
        encoding: str | None = None,
    ) -> Recorded:
        """Record a table of decisions, by default as those of the user who is logged in."""
        file = Path(file) if isinstance(file, str) else file
        answers, doubt = read_answers(file, Kind(kind), reviewer or getpass.getuser(), settles, encoding)
        return replace(self.record(answers), doubt=doubt)

    def decisions(self, limit: int | None = None) -> list[PastDecision]:
        """Return the log of decisions, or its last `limit` entries, oldest first."""
        with self.database.read() as session:
            return log.described(session, log.all_decisions(session, limit=limit))

    def retrain(self) -> list[ModelVersion]:
        """Train the models that have new decisions, rescore what is pending, and return the new versions."""
        with self.database.lock("ranking"):
            trained = retrain(self.database, self.settings)
            return [model for kind in trained if (model := self.models.serving(kind))]


def _numbers(kind: Kind, ids: Iterable[str] | None) -> list[int] | None:
    """Convert public ids to database ids, dropping malformed ones."""
    return None if ids is None else [number for id_ in ids if (number := parse_id(kind, id_)) is not None]
