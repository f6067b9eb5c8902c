"""Experts' changes to topics. Each is stored whole or not at all, and can be undone."""

import getpass
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from pathlib import Path

from sqlmodel import Session

from curation.files.tables import File
from curation.host import reproducible
from curation.messages import Progress, silently
from curation.reports.batches import batch_id
from curation.settings import Settings
from curation.topics import audit
from curation.topics.facets import list_facets
from curation.topics.lookup import find_topic
from curation.topics.staleness import changed_topics
from curation.topics.steering import changes, facets, filing, making, reshaping, tracing
from curation.topics.steering.results import Change, Facet, Lineage, Relative, Seed, TopicQuality, UncertainFiling
from models.database import Database
from models.tables import Topic
from models.vocabulary import Status


@reproducible
class Steering:
    """Creating and reshaping topics, and filing reports by hand.

    A topic is given by its id, or by its name if it is accepted. Filings follow at the next retraining.
    """

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._named: changes.Author | None = None
        self._seen: dict[str, int] = {}

    def by(self, reviewer: str | None, via: str = "python") -> Steering:
        """Return a `Steering` that acts in this reviewer's name, by default that of the user who is logged in."""
        named = copy(self)
        named._named = changes.Author(reviewer or getpass.getuser(), via)
        return named

    def as_seen(self, topic: str, seen: int | None) -> Steering:
        """Return a copy that refuses to reshape topics once someone else has decided on this one, or changed it.

        `seen` is the highest id of the topic's decisions that the reviewer saw, or 0.
        """
        guarded = copy(self)
        guarded._seen = self._seen | ({} if seen is None else {topic: seen})
        return guarded

    @contextmanager
    def _reshaping(self) -> Iterator[Session]:
        """Open a write transaction, and refuse it if a topic has changed since the reviewer saw it."""
        with self._database.write() as session:
            for topic, seen in self._seen.items():
                changes.refuse_stale(session, self._author, find_topic(session, topic), seen)
            yield session

    @property
    def _author(self) -> changes.Author:
        return self._named or changes.Author(getpass.getuser(), "python")

    def create(
        self, name: str, seeds: Sequence[str] = (), examples: Sequence[str] = (), excluding: Sequence[str] = ()
    ) -> Change:
        """Create an accepted topic from seeds and example reports.

        `examples` are the ids of reports, which stay in the topic. Without any, the name is a seed too.
        A report that mentions one of the `excluding` words is kept out.
        """
        with self._database.write() as session:
            return making.create(session, self._author, name, seeds, examples, excluding)

    def import_table(
        self,
        file: str | File,
        name_column: str | None = None,
        report_column: str | None = None,
        encoding: str | None = None,
    ) -> Change | None:
        """Import topics from a table, and return the change, or None if nothing was new.

        The table lists categories, with or without seeds, or reports and their labels.
        """
        table = Path(file) if isinstance(file, str) else file
        rows, doubt = making.read_rows(table, name_column, report_column, encoding)
        with self._database.write() as session:
            return making.adopt(session, self._author, making.categories_in(session, rows), f"“{table.name}”", doubt)

    def import_column(self, column: str) -> Change | None:
        """File reports by the labels that they were ingested with. Returns None if nothing was new."""
        with self._database.write() as session:
            categories = making.categories_by_column(session, column)
            return making.adopt(session, self._author, categories, f"the column “{column}”")

    def file(
        self, reports: Sequence[str], under: Sequence[str] = (), out_of: Sequence[str] = (), *, seen: int | None = None
    ) -> Change:
        """File reports by hand. No model overrules this, and it learns from it.

        Given the `latest_change` that the reviewer has `seen`, it refuses to reverse someone else's later filing.
        """
        with self._database.write() as session:
            return filing.file_reports(session, self._author, reports, under, out_of, seen=seen)

    def merge(self, topics: Sequence[str], name: str | None = None) -> Change:
        """Merge topics and candidates into one accepted topic: the first that is accepted, or else the first."""
        with self._reshaping() as session:
            return reshaping.merge(session, self._author, [topics], name)

    def merge_groups(self, groups: Sequence[Sequence[str]]) -> Change:
        """Merge each group of topics, all as one change."""
        with self._reshaping() as session:
            return reshaping.merge(session, self._author, groups, None)

    def split(self, topic: str, parts: int = 2, by: Sequence[str] = ()) -> Change:
        """Split a topic into that many parts of similar reports, or into a part named after each phrase of `by`."""
        from curation.topics.steering import splitting

        with self._database.read() as session:
            planned = splitting.plan(session, topic, parts, by)
        with self._reshaping() as session:
            return splitting.split(session, self._author, topic, planned)

    def edit(
        self,
        topic: str,
        name: str | None = None,
        seeds: Sequence[str] | None = None,
        excluding: Sequence[str] | None = None,
    ) -> Change:
        """Rename a topic, or replace its seeds or the words that keep a report out of it."""
        with self._reshaping() as session:
            return reshaping.edit(session, self._author, topic, name, seeds, excluding)

    def retire(self, topic: str) -> Change:
        """Retire a topic, so that it keeps the reports that it has and takes no more."""
        with self._reshaping() as session:
            return reshaping.retire(session, self._author, topic)

    def edit_facet(
        self,
        name: str,
        add: Sequence[str] = (),
        remove: Sequence[str] = (),
        *,
        exclusive: bool | None = None,
        rename: str | None = None,
    ) -> Change:
        """Put topics in a facet, which is made if need be, take them out, or rename it. A topic has one facet.

        In an `exclusive` facet the model files a report under at most one topic. None leaves that as it is.
        """
        with self._database.write() as session:
            return facets.edit_facet(session, self._author, name, add, remove, exclusive, rename)

    def facets(self) -> list[Facet]:
        """Return the facets with their accepted topics, sorted by name."""
        with self._database.read() as session:
            return list_facets(session)

    def undo(self, change: int | None = None) -> Change:
        """Undo a change, by default the reviewer's latest."""
        with self._database.write() as session:
            return changes.undo(session, self._author, change)

    def refile(self, progress: Progress = silently, *, changed: bool = False) -> int:
        """File every report again, and return their number. With `changed`, only under the topics that have changed."""
        if changed:
            with self._database.read() as session:
                if not changed_topics(session):
                    return 0
        from curation.topics.refiling import refile

        return refile(self._database, self._settings, progress, everything=not changed)

    def unconsidered(self, topic: str | None = None) -> int:
        """Return how many older reports only `refile` would try on this topic, or on any."""
        with self._database.read() as session:
            return tracing.unconsidered(session, find_topic(session, topic) if topic else None)

    def accepted(self) -> list[Relative]:
        """Return the accepted topics, sorted by name."""
        with self._database.read() as session:
            return sorted(tracing.relatives(session, Topic.status == Status.ACCEPTED), key=lambda t: t.name.casefold())

    def seeds(self, topic: str) -> list[Seed]:
        with self._database.read() as session:
            return tracing.seeds(session, find_topic(session, topic))

    def lineage(self, topic: str) -> Lineage:
        """Return the topics that this one came from, and those that it became."""
        with self._database.read() as session:
            return tracing.lineage(session, find_topic(session, topic))

    def changes(self, topic: str | None = None, *, offset: int = 0, limit: int | None = None) -> list[Change]:
        """Return the changes to one topic or to all, newest first."""
        with self._database.read() as session:
            return tracing.list_changes(session, find_topic(session, topic) if topic else None, offset, limit)

    def latest_change(self) -> int:
        """Return the id of the latest change to any topic, or 0."""
        return next((change.id for change in self.changes(limit=1)), 0)

    def uncertain(self, batch: str | None = None, limit: int | None = None) -> list[UncertainFiling]:
        """Draw reports to check, filed or not, at random from one batch or from all. The default `limit` is 30.

        The doubtful have better chances, which are stored. Reports that were drawn before and still wait come first.
        """
        with self._database.write() as session:
            size = audit.USUAL_SAMPLE if limit is None else limit
            return filing.audited(session, audit.draw(session, batch_id(session, batch), size))

    def check(
        self, report: str, topics: Sequence[str], *, shown: Sequence[str] | None = None, seen: int | None = None
    ) -> Change:
        """Say which topics a report is on. It is taken out of all others, or of the others that were `shown`."""
        with self._database.write() as session:
            return filing.check_report(session, self._author, report, topics, shown, seen)

    def quality(self, topics: Sequence[str] | None = None) -> list[TopicQuality]:
        """Return the estimated precision and recall of these accepted topics, or of all, sorted by name."""
        with self._database.read() as session:
            return audit.qualities(session, None if topics is None else {find_topic(session, one).id for one in topics})
