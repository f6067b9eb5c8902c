"""Recurring anomalies, accounts of one event, similar reports, and the digest of a batch."""

import getpass
import threading
from collections.abc import Collection
from functools import partial
from typing import TYPE_CHECKING

from sqlmodel import Session, col

from curation.browsing.results import Digest
from curation.errors import InputError
from curation.host import reproducible
from curation.recurrences import deciding, listing
from curation.recurrences.results import Flag, RecurrenceGroup, Similar, WholeRecurrence
from curation.reports.batches import batch_id, newest_batch_id
from curation.reports.query import Period, ReportQuery
from curation.results import Page
from curation.settings import Settings
from curation.text.analysers import check_models
from models.bulk import count_rows
from models.database import Database
from models.recurrence_choices import Mark, RecurrenceKind, Ruling, Standing
from models.recurrences import Cue
from models.tables import Batch, Report
from models.vocabulary import Shown

if TYPE_CHECKING:
    from curation.recurrences.history import History
    from curation.text.passages import Floats

SIMILAR = 10


@reproducible
class Recurrences:
    """Reading and deciding on the groups that ingests find, and searching for similar reports.

    The first search loads an index of all reports, which is then kept.
    """

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._settings = database, settings
        self._indexing = threading.Lock()
        self._index: tuple[tuple[int, ...], History | None] = ((), None)

    def groups(
        self,
        *,
        kind: RecurrenceKind | None = None,
        status: Standing | None = None,
        mark: Mark | None = None,
        batch: str | None = None,
        site: str | None = None,
        asset: str | None = None,
        report: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[RecurrenceGroup]:
        """Return a page of the groups: those on one asset first, and then the strongest.

        Without a status it has the pending and the confirmed. `batch` keeps those that the batch added to.
        """
        kind, status, mark = kind and RecurrenceKind(kind), status and Standing(status), mark and Mark(mark)
        with self._database.read() as session:
            ids = listing.chosen(session, kind, status, mark, batch_id(session, batch), site, report, asset)
            return Page(listing.described(session, ids[offset:][:limit]), offset, len(ids))

    def group(self, id_: str) -> WholeRecurrence | None:
        """Return one group in full, or None. A merged group's id leads to the group that has its reports."""
        from curation.recurrences.showing import whole_recurrence

        with self._database.read() as session:
            found = listing.resolved(session, id_)
            return whole_recurrence(session, found, partial(self._history, session)) if found else None

    def decide(
        self,
        id_: str,
        ruling: Ruling,
        *,
        kind: RecurrenceKind | None = None,
        without: Collection[str] = (),
        seen: int | None = None,
        seen_ruling: int | None = None,
        reviewer: str | None = None,
        via: str = "python",
    ) -> RecurrenceGroup:
        """Record a ruling on a group, and return the group. A confirmation may change its `kind` and leave reports out.

        A ruling fails if the group is not `seen` reports long, or if it would replace someone else's ruling with a
        higher id than `seen_ruling`.
        """
        kind = kind and RecurrenceKind(kind)
        verdict = deciding.Verdict(Ruling(ruling), reviewer or getpass.getuser(), via, kind, without, seen, seen_ruling)
        with self._database.write() as session:
            if (group := listing.resolved(session, id_)) is None:
                raise InputError(f"No recurrence has the id {id_!r}.")
            deciding.decide(session, group, verdict)
            return listing.described(session, [group.id])[0]

    def flags(
        self,
        *,
        mark: Mark | None = None,
        batch: str | None = None,
        report: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[Flag]:
        """Return a page of the sentences that earn a mark by themselves, in a group or not, newest report first."""
        with self._database.read() as session:
            equal = (Cue.mark, mark and Mark(mark)), (Report.batch_id, batch_id(session, batch)), (Report.name, report)
            query = listing.cues(col(Cue.suffices), *(column == value for column, value in equal if value))
            total = count_rows(session, query.order_by(None))
            return Page(listing.flags(session, query.offset(offset).limit(limit)), offset, total)

    def similar(
        self,
        *,
        report: str | None = None,
        text: str | None = None,
        site: str | None = None,
        asset: str | None = None,
        since: str | None = None,
        until: str | None = None,
        limit: int = SIMILAR,
    ) -> Similar:
        """Return the reports nearest to a stored report or to a text.

        `since` and `until` are YYYY, YYYY-MM or YYYY-MM-DD.
        """
        from curation.recurrences.similar import Within, like_report, like_text

        if bool(report) == bool(text and text.strip()):
            raise InputError("Give either a report's id or a text to compare the reports with.")
        within = Within(ReportQuery(site=site, asset=asset, show=Shown.ALL), Period(since, until))
        with self._database.read() as session:
            history = self._history(session)
            if report:
                return like_report(session, history, report, within, limit)
            if history is None:
                return Similar([], {}, {})
            check_models(session, self._settings)
            return like_text(session, history, text or "", self._embed, within, limit)

    def digest(self, batch: str | None = None) -> Digest:
        """Return the digest of a batch, by default the newest."""
        from curation.browsing.digest import digest_of

        with self._database.read() as session:
            if (number := batch_id(session, batch) or newest_batch_id(session)) is None:
                raise InputError("There is no batch to make a digest of yet.")
            return digest_of(session, session.get_one(Batch, number))

    def _history(self, session: Session) -> History | None:
        """Return the cached index of all reports, reading it again if it is out of date."""
        from curation.recurrences.history import History, cache_key

        with self._indexing:
            if self._index[0] != (current := cache_key(session)):
                self._index = current, History.read(self._database, session)
            return self._index[1]

    def _embed(self, text: str) -> Floats:
        from curation.text.encoding import load_encoder

        vector: Floats = load_encoder(self._settings.pinned_encoder).queries([text])[0]
        return vector
