"""Classifying reports into the user's own categories, learnt from a label column."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from sqlalchemy.orm import defer
from sqlmodel import Session, col, func, select

from curation.categories import LOCK
from curation.categories.results import Classified, ClassifierSummary, mean_f, pooled, scores_of
from curation.errors import InputError
from curation.files.headers import column_name
from curation.host import reproducible
from curation.messages import Progress, silently
from curation.reports.batches import batch_id
from curation.reports.conditions import own_columns
from curation.reports.exclusions import counted
from curation.results import Page
from models.bulk import count_rows
from models.categories import Assignment, Scheme
from models.database import Database
from models.tables import Report
from models.vocabulary import Learner, Outcome


@reproducible
class Categories:
    """Classifiers that assign reports to the user's own categories, one for each label column."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def train(
        self,
        column: str,
        *,
        learner: Learner = Learner.SVM,
        terms: int | None = None,
        separator: str = ";",
        progress: Progress = silently,
    ) -> ClassifierSummary:
        """Train a classifier on a label column, replacing any earlier one, and return how well it does.

        It classifies the reports without labels, now and in each new batch. With `terms`, each category keeps that
        many, by information gain. The `separator` divides the labels in a cell.
        """
        from curation.categories.training import train

        if terms is not None and terms < 1:
            raise InputError(f"A category needs at least one term, not {terms}.")
        train(self._database, column_name(column), Learner(learner), terms, separator, progress)
        return self.classifier(column)

    def columns(self) -> list[str]:
        """Return the names of the reports' columns that could hold labels."""
        with self._database.read() as session:
            return own_columns(session)

    def classifiers(self) -> list[ClassifierSummary]:
        """Return a summary of each trained classifier, in order of column name."""
        with self._database.read() as session:
            return [_summary(session, scheme) for scheme in _schemes(session, None)]

    def classifier(self, column: str) -> ClassifierSummary:
        """Return the settings and scores of a column's classifier, or raise `InputError` if it has none."""
        with self._database.read() as session:
            return _summary(session, _schemes(session, column)[0])

    def classified(
        self,
        *,
        column: str | None = None,
        category: str | None = None,
        outcome: Outcome | None = None,
        report: str | None = None,
        batch: str | None = None,
        offset: int = 0,
        limit: int | None = None,
    ) -> Page[Classified]:
        """Return a page of classifications, with a row for each category of each report, newest report first."""
        with self._database.read() as session:
            schemes = {scheme.id: scheme for scheme in _schemes(session, column)}
            conditions: list[Any] = [col(Assignment.scheme_id).in_(schemes)]
            conditions += [Assignment.outcome == outcome] * bool(outcome)
            conditions += [Report.name == report] * bool(report)
            conditions += [Report.batch_id == batch_id(session, batch)] * bool(batch)
            if category is not None:
                conditions.append(Assignment.category == _place(list(schemes.values()), column, category))
            query = select(Assignment, Report.name, Report.title).join(Report).where(*conditions)
            total = count_rows(session, query)
            order = col(Assignment.scheme_id), col(Assignment.confidence).desc(), col(Assignment.category)
            rows = session.exec(query.order_by(col(Report.id).desc(), *order).offset(offset).limit(limit))
            items = []
            for row, name, title in rows:
                scheme = schemes[row.scheme_id]
                label = scheme.categories[row.category]
                items.append(Classified(name, title, scheme.label_column, label, row.confidence, row.outcome))
        return Page(items, offset, total)

    def remove(self, column: str) -> None:
        """Delete a column's classifier and its predictions. The reports keep their own labels."""
        with self._database.lock(LOCK), self._database.write() as session:
            session.delete(_schemes(session, column)[0])


def _schemes(session: Session, column: str | None) -> Sequence[Scheme]:
    query = select(Scheme).options(defer(Scheme.weights)).order_by(col(Scheme.label_column))  # type: ignore[arg-type]
    schemes = [scheme for scheme in session.exec(query) if column is None or scheme.label_column == column_name(column)]
    if column is not None and not schemes:
        raise InputError(f"No classifier was trained for the column {column!r}.")
    return schemes


def _place(schemes: list[Scheme], column: str | None, category: str) -> int:
    """Return a category's position among those of the column's classifier."""
    if column is None:
        raise InputError(f"Name the column that the category {category!r} is in.")
    if category not in schemes[0].categories:
        raise InputError(f"The column {column!r} has no category {category!r}.")
    return schemes[0].categories.index(category)


def _summary(session: Session, scheme: Scheme) -> ClassifierSummary:
    own = (col(Assignment.scheme_id) == scheme.id) & counted(Assignment.report_id)
    keys = col(Assignment.category), col(Assignment.outcome)
    counts = {category: Counter[Outcome]() for category in scheme.categories}
    for place, outcome, count in session.exec(select(*keys, func.count()).where(own).group_by(*keys)):
        counts[scheme.categories[place]][outcome] = count
    tested = select(func.count(col(Assignment.report_id).distinct())).where(own, keys[1] != Outcome.PREDICTED)
    return ClassifierSummary(
        column=scheme.label_column,
        learner=scheme.learner,
        terms=scheme.terms,
        separator=scheme.separator,
        trained_at=scheme.trained_at,
        examples=scheme.examples,
        tested=session.exec(tested).one(),
        overall=pooled(counts),
        mean_f=mean_f(scores := scores_of(counts)),
        scores=scores,
    )
