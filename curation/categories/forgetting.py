"""Taking the labels that only removed reports had out of the classifiers."""

from collections.abc import Collection
from dataclasses import replace

from sqlmodel import Session, col, delete, select

from curation.categories.assigning import assignments, read_labels, store_assignments
from curation.categories.model import Classifier, read_concepts, read_terms
from models.categories import Assignment, Scheme
from models.tables import Report
from models.vocabulary import Outcome


def forget_labels(session: Session) -> None:
    """Drop each category that no report is labelled with, and a classifier that is left with nothing to tell apart."""
    for scheme in session.exec(select(Scheme)).all():
        labels = read_labels(session, session.exec(select(Report.id)).all(), scheme.label_column, scheme.separator)
        used = set[str]().union(*labels.values())
        if len(used.intersection(scheme.categories[: scheme.learnt])) < 2:
            session.delete(scheme)
        elif not used.issuperset(scheme.categories):
            _keep_only(session, scheme, used)


def _keep_only(session: Session, scheme: Scheme, used: Collection[str]) -> None:
    """Cut the other categories out of the classifier, and classify again the reports that it had given one."""
    own = col(Assignment.scheme_id) == scheme.id
    stored = select(Assignment.report_id, Assignment.category, Assignment.outcome, Assignment.confidence).where(own)
    rows = [(id_, scheme.categories[at], Outcome(outcome), sure) for id_, at, outcome, sure in session.exec(stored)]
    again = {id_ for id_, category, outcome, _ in rows if category not in used and outcome is Outcome.PREDICTED}
    rows = [row for row in rows if row[1] in used and row[0] not in again]

    whole = Classifier.unpack(scheme.categories[: scheme.learnt], scheme.weights, scheme.cutoff)
    kept = [at for at, category in enumerate(whole.categories) if category in used]
    scheme.categories = [category for category in scheme.categories if category in used]
    classifier = replace(
        whole,
        categories=scheme.categories[: len(kept)],
        weights=whole.weights[:, kept],
        intercepts=whole.intercepts[kept],
    )
    scheme.learnt, scheme.weights = len(kept), classifier.pack()
    rows += assignments(classifier, read_terms(session, sorted(again), read_concepts(session)), {})
    session.exec(delete(Assignment).where(own))
    store_assignments(session, scheme, rows)
