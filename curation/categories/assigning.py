"""Assigning categories to reports, and comparing them with the labels that the reports came with."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from sqlmodel import Session, col, delete, func, select

from curation.categories import LOCK
from curation.categories.model import Classifier, Terms, read_concepts, read_terms
from curation.errors import InputError
from curation.reports.conditions import cell_values, own_columns
from models.bulk import among, insert_all
from models.categories import Assignment, Scheme
from models.database import Database
from models.tables import Batch, Report
from models.vocabulary import Outcome

_LATEST_SHARE = 0.2


def assignments(
    classifier: Classifier, reports: Mapping[int, Terms], labels: Mapping[int, Sequence[str]]
) -> Iterator[tuple[int, str, Outcome, float]]:
    """Classify reports, and yield (report id, category, outcome, confidence) for each category given or missed.

    A label that the classifier never learnt counts as missed too.
    """
    for id_, row in zip(reports, classifier.confidences(list(reports.values())) if reports else [], strict=True):
        confidence = dict(zip(classifier.categories, row.tolist(), strict=True))
        given = [classifier.categories[at] for at in classifier.given(row)]
        yield from _compared(id_, given, labels.get(id_, []), confidence)


def compare_with_labels(session: Session, report_ids: Collection[int]) -> None:
    """Compare the categories that the reports were given with their labels again, after those may have changed."""
    for scheme in session.exec(select(Scheme)).all():
        theirs = col(Assignment.scheme_id) == scheme.id, among(session, col(Assignment.report_id), report_ids)
        given, confidences = defaultdict[int, list[str]](list), defaultdict[int, dict[str, float]](dict)
        stored = select(Assignment.report_id, Assignment.category, Assignment.outcome, Assignment.confidence)
        for id_, at, outcome, confidence in session.exec(stored.where(*theirs)):
            given[id_] += [scheme.categories[at]] * (outcome is not Outcome.MISSED)
            confidences[id_][scheme.categories[at]] = confidence
        labels = read_labels(session, given, scheme.label_column, scheme.separator)
        rows = [row for id_ in given for row in _compared(id_, given[id_], labels.get(id_, []), confidences[id_])]
        session.exec(delete(Assignment).where(*theirs))
        store_assignments(session, scheme, rows)


def classify_unlabelled(session: Session, report_ids: Collection[int]) -> None:
    """Classify those of the reports that have no label and no category yet, though a classifier is past them.

    Labelled reports are skipped, since it may have been trained on them.
    """
    for scheme in session.exec(select(Scheme)).all():
        labels = read_labels(session, report_ids, scheme.label_column, scheme.separator)
        theirs = col(Assignment.scheme_id) == scheme.id, among(session, col(Assignment.report_id), report_ids)
        done = {*labels, *session.exec(select(Assignment.report_id).where(*theirs))}
        # `classify_new` takes the later ones.
        ids = sorted(id_ for id_ in report_ids if id_ not in done and id_ <= scheme.last_report_id)
        classifier = Classifier.unpack(scheme.categories[: scheme.learnt], scheme.weights, scheme.cutoff)
        reports = read_terms(session, classifier.readable(session, ids), read_concepts(session))
        store_assignments(session, scheme, list(assignments(classifier, reports, {})))


def _compared(
    id_: int, given: Sequence[str], own: Sequence[str], confidence: Mapping[str, float]
) -> Iterator[tuple[int, str, Outcome, float]]:
    """Yield each given category as right, wrong or merely predicted, and then each label that was missed."""
    for category in given:
        outcome = Outcome.RIGHT if category in own else Outcome.WRONG if own else Outcome.PREDICTED
        yield id_, category, outcome, confidence[category]
    yield from ((id_, label, Outcome.MISSED, confidence.get(label, 0.0)) for label in own if label not in given)


def store_assignments(session: Session, scheme: Scheme, found: Sequence[tuple[int, str, Outcome, float]]) -> None:
    """Store rows from `assignments`, leaving out the reports that were removed meanwhile."""
    left = set(session.exec(select(Report.id).where(among(session, col(Report.id), {row[0] for row in found}))))
    scheme.categories = [*scheme.categories, *sorted({row[1] for row in found}.difference(scheme.categories))]
    places = {category: at for at, category in enumerate(scheme.categories)}
    rows: Iterator[dict[str, Any]] = (
        {"scheme_id": scheme.id, "report_id": id_, "category": places[name], "outcome": outcome, "confidence": sure}
        for id_, name, outcome, sure in found
        if id_ in left
    )
    insert_all(session, Assignment, rows)


def analysed_reports(session: Session, after: int = 0) -> Sequence[int]:
    """Return the ids above `after` of the reports whose batches have been analysed, in order."""
    query = select(Report.id).join(Batch).where(col(Batch.has_terms), Report.id > after)
    return session.exec(query.order_by(col(Report.id))).all()


def classify_new(database: Database) -> None:
    """Have each stored classifier classify the reports after the last one that it saw, and store the results."""
    with database.lock(LOCK):
        with database.read() as session:
            found = [(scheme.id, *_classified(session, scheme)) for scheme in session.exec(select(Scheme)).all()]
        for id_, last, rows in found:
            with database.write() as session:
                store_assignments(session, scheme := session.get_one(Scheme, id_), rows)
                scheme.last_report_id = last


def classify_passed_over(database: Database, batch_id: int) -> None:
    """Classify those of the batch's reports that the classifiers went past while it was set aside."""
    passed = Report.id <= select(func.max(Scheme.last_report_id)).scalar_subquery()
    unassigned = ~select(Assignment.report_id).where(Assignment.report_id == Report.id).exists()
    with database.lock(LOCK):
        with database.read() as session:
            ids = session.exec(select(Report.id).where(Report.batch_id == batch_id, passed, unassigned)).all()
        if ids:
            with database.write() as session:
                classify_unlabelled(session, ids)


def _classified(session: Session, scheme: Scheme) -> tuple[int, list[tuple[int, str, Outcome, float]]]:
    """Classify the reports that are new to a classifier, and return the last one's id with the assignments."""
    if not (ids := analysed_reports(session, scheme.last_report_id)):
        return scheme.last_report_id, []
    classifier = Classifier.unpack(scheme.categories[: scheme.learnt], scheme.weights, scheme.cutoff)
    labels = read_labels(session, ids, scheme.label_column, scheme.separator)
    reports = read_terms(session, classifier.readable(session, ids), read_concepts(session))
    return ids[-1], list(assignments(classifier, reports, labels))


def read_labels(session: Session, report_ids: Collection[int], column: str, separator: str) -> dict[int, list[str]]:
    """Return the labels in a column, for each of the reports that has any.

    They come oldest first: by date if all have one, or else in the order that they were ingested.
    """
    query = select(Report.id, Report.date, Report.columns).where(among(session, col(Report.id), report_ids))
    labelled = []
    for id_, date, columns in session.exec(query.order_by(col(Report.id))):
        cells = cell_values(columns.get(column))
        parts = (part for cell in cells for part in (cell.split(separator) if separator else [cell]))
        if labels := list(dict.fromkeys(filter(None, (" ".join(part.split()) for part in parts)))):
            labelled.append((date or "", id_, labels))
    if all(date for date, _, _ in labelled):
        labelled.sort()
    return {id_: labels for _, id_, labels in labelled}


def earlier_and_later(report_ids: list[int]) -> tuple[list[int], list[int]]:
    """Split reports, given oldest first, into earlier ones to train on and the latest to test on.

    A random split would flatter a classifier, since reports of one time are alike.
    """
    cut = len(report_ids) - max(round(_LATEST_SHARE * len(report_ids)), 1)
    return report_ids[:cut], report_ids[cut:]


def no_labels(session: Session, column: str) -> InputError:
    """Return the error for a column without labels, which lists the columns that the reports do have."""
    columns = ", ".join(own_columns(session)) or "none"
    return InputError(f"No analysed report has a label in the column {column!r}. The reports' own columns: {columns}.")
