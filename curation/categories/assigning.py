"""Giving reports their categories, and comparing those with the labels that they came with."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlmodel import Session, col, select

from curation.categories import LOCK
from curation.categories.labels import read_labels
from curation.categories.model import Classifier, Terms
from curation.categories.terms import read_concepts, read_terms
from models.bulk import among, insert_all
from models.categories import Assignment, Scheme
from models.database import Database
from models.tables import Batch, Report
from models.vocabulary import Outcome


def assignments(
    classifier: Classifier, reports: Mapping[int, Terms], labels: Mapping[int, Sequence[str]]
) -> Iterator[tuple[int, str, Outcome, float]]:
    """Report, category, outcome and confidence. A label that the classifier never learnt is missed too."""
    for id_, row in zip(reports, classifier.confidences(list(reports.values())) if reports else [], strict=True):
        confidence, own = dict(zip(classifier.categories, row.tolist(), strict=True)), labels.get(id_, [])
        given = [classifier.categories[at] for at in classifier.given(row)]
        for category in given:
            outcome = Outcome.RIGHT if category in own else Outcome.WRONG if own else Outcome.PREDICTED
            yield id_, category, outcome, confidence[category]
        yield from ((id_, label, Outcome.MISSED, confidence.get(label, 0.0)) for label in own if label not in given)


def store_assignments(session: Session, scheme: Scheme, found: Sequence[tuple[int, str, Outcome, float]]) -> None:
    """Leaves out the reports that were removed meanwhile."""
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
    query = select(Report.id).join(Batch).where(col(Batch.has_terms), Report.id > after)
    return session.exec(query.order_by(col(Report.id))).all()


def classify_new(database: Database) -> None:
    """Each stored classifier takes the reports that it has not seen. Its time does not grow with the history."""
    with database.lock(LOCK):
        with database.read() as session:
            found = [(scheme.id, *_classified(session, scheme)) for scheme in session.exec(select(Scheme)).all()]
        for id_, last, rows in found:
            with database.write() as session:
                store_assignments(session, scheme := session.get_one(Scheme, id_), rows)
                scheme.last_report_id = last


def _classified(session: Session, scheme: Scheme) -> tuple[int, list[tuple[int, str, Outcome, float]]]:
    if not (ids := analysed_reports(session, scheme.last_report_id)):
        return scheme.last_report_id, []
    classifier = Classifier.unpack(scheme.categories[: scheme.learnt], scheme.weights, scheme.cutoff)
    labels = read_labels(session, ids, scheme.label_column, scheme.separator)
    return ids[-1], list(assignments(classifier, read_terms(session, ids, read_concepts(session)), labels))
