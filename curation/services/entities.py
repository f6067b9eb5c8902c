"""Named entities: places, organisations, products, laws and the like. Found when asked for, and stored."""

import logging
from collections.abc import Sequence
from itertools import batched

from sqlmodel import Session, col, delete, func, select

from curation.browsing.reports import found_reports
from curation.browsing.results import FoundReport
from curation.entities.listing import Coverage, Entity, EntityGroup, counts_of, described, entity_number, groups_of
from curation.errors import InputError
from curation.host import reproducible
from curation.messages import Progress, counted, silently
from curation.results import Page, page_of
from curation.settings import Settings
from curation.summaries.requests import chosen_reports
from curation.text.search import has_words
from curation.topics.scope import Scope
from models.bulk import among
from models.database import Database
from models.summaries import EntityMention, EntityScan
from models.tables import Report
from models.vocabulary import Status

_REPORTS_AT_ONCE = 128
# Stored with the model's name, so that reports are searched again when the way of finding entities changes.
_METHOD_VERSION = 2


@reproducible
class Entities:
    """Finding named entities in the reports, and listing those that were found."""

    def __init__(self, database: Database, settings: Settings) -> None:
        self._database, self._model = database, settings.entity_model
        self._method = f"{self._model} {_METHOD_VERSION}"

    def find(
        self,
        *,
        reports: Sequence[str] = (),
        batch: str | None = None,
        topic: str | None = None,
        progress: Progress = silently,
    ) -> int:
        """Find and store the entities of the chosen reports, by default all, and return how many were searched.

        Reports that this model has already searched are skipped, and those that are not in its language passed by.
        """
        with self._database.lock("entities"):
            with self._database.read() as session:
                done = select(EntityScan.report_id).where(EntityScan.model == self._method)
                query = select(Report.id).where(col(Report.id).not_in(done)).order_by(col(Report.id))
                if (chosen := chosen_reports(session, reports, batch, topic)) is not None:
                    query = query.where(among(session, col(Report.id), chosen))
                ids, searched = session.exec(query).all(), 0
            for number, some in enumerate(batched(ids, _REPORTS_AT_ONCE)):
                progress("Finding entities", number * _REPORTS_AT_ONCE, len(ids))
                searched += self._search(list(some))
        if passed := len(ids) - searched:
            logging.getLogger(__name__).warning(
                "%s passes by %s in other languages than its own.", self._model, counted(passed, "report")
            )
        return searched

    def coverage(self, *, report: str | None = None, batch: str | None = None, topic: str | None = None) -> Coverage:
        """Return how many of the chosen reports this model has searched, and how many there are."""
        searched = func.count().filter(col(EntityScan.model) == self._method)
        with self._database.read() as session:
            query = select(searched, func.count()).select_from(Report).outerjoin(EntityScan)
            if (ids := chosen_reports(session, [report] if report else [], batch, topic)) is not None:
                query = query.where(among(session, col(Report.id), ids))
            return Coverage(*session.exec(query).one())

    def named(
        self,
        *,
        report: str | None = None,
        batch: str | None = None,
        topic: str | None = None,
        label: str | None = None,
        search: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[Entity]:
        """Return a page of the entities found so far, commonest first."""
        with self._database.read() as session:
            counts = counts_of(session, chosen_reports(session, [report] if report else [], batch, topic))
            entities = [
                entity
                for entity in described(session, counts).values()
                if label in {None, entity.label} and (not search or has_words(entity.name, search))
            ]
        return page_of(entities, offset, limit)

    def labels(self) -> Sequence[str]:
        """Return the types of entity found so far, sorted."""
        with self._database.read() as session:
            return sorted(session.exec(select(EntityMention.label).distinct()))

    def entity(self, id_: str) -> Entity | None:
        with self._database.read() as session:
            number = entity_number(id_)
            return described(session, {number: len(_naming(session, number))}).get(number)

    def reports(
        self,
        id_: str,
        *,
        report: str | None = None,
        batch: str | None = None,
        topic: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[FoundReport]:
        """Return a page of the reports that name the entity, newest first."""
        if (entity := self.entity(id_)) is None:
            raise InputError(f"No entity has the id {id_!r}.")
        with self._database.read() as session:
            ids = _naming(session, entity_number(entity.id))
            if (chosen := chosen_reports(session, [report] if report else [], batch, topic)) is not None:
                ids = ids.intersection(chosen)
            shown = sorted(ids, reverse=True)[offset:][:limit]
            return Page(found_reports(session, shown, entity.name), offset, len(ids))

    def groups(
        self, *, status: Status | None = None, label: str | None = None, offset: int = 0, limit: int | None = None
    ) -> Page[EntityGroup]:
        """Return a page of entities, each with the topics that it marks.

        By default these are the accepted topics, or the candidates while there are none.
        """
        with self._database.read() as session:
            groups = groups_of(session, Scope.read(session, status))
        groups = [group for group in groups if label in {None, group.entity.label}]
        return page_of(groups, offset, limit)

    def _search(self, ids: list[int]) -> int:
        """Find the entities in these reports, store them in place of any earlier ones, and count the reports read."""
        from curation.entities.finding import find_entities, readable

        with self._database.read() as session:
            reports = session.exec(select(Report).where(col(Report.id).in_(ids)).order_by(col(Report.id))).all()
        mentions = find_entities(reports := readable(reports, self._model), self._model)
        with self._database.write() as session:
            # Some may have been removed meanwhile.
            left = set(session.exec(select(Report.id).where(col(Report.id).in_(ids))))
            for table in (EntityMention, EntityScan):
                session.exec(delete(table).where(col(table.report_id).in_(ids)))
            session.add_all(EntityScan(report_id=id_, model=self._method) for id_ in sorted(left))
            session.add_all(mention for mention in mentions if mention.report_id in left)
        return len(reports)


def _naming(session: Session, entity: int) -> set[int]:
    """Return the ids of the reports that name an entity."""
    return set(session.exec(select(EntityMention.report_id).where(EntityMention.entity_id == entity)))
