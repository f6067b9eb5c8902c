"""Training, testing and storing a classifier for a column of labels."""

from dataclasses import replace

from sqlmodel import col, delete, select

from curation.categories import LOCK
from curation.categories.assigning import (
    analysed_reports,
    assignments,
    classify_new,
    earlier_and_later,
    no_labels,
    read_labels,
    store_assignments,
)
from curation.categories.fitting import fit
from curation.categories.model import read_concepts, read_terms
from curation.messages import Progress
from curation.reports.state import check_generation
from models.bulk import among
from models.categories import Scheme
from models.database import Database
from models.reports import generation
from models.tables import Report
from models.vocabulary import Learner


def train(
    database: Database, column: str, learner: Learner, terms: int | None, separator: str, progress: Progress
) -> None:
    """Train and store a classifier for a label column, and classify the reports that have no label.

    A first classifier is tested on the latest labelled reports, and thrown away. The stored one learns from them too.
    """
    progress("Reading the reports", 0, 0)
    with database.read() as session:
        ids, read_in = analysed_reports(session), generation(session)
        labels = read_labels(session, ids, column, separator)
        reports = read_terms(session, ids if labels else [], read_concepts(session))
        if not (labelled := [id_ for id_ in labels if id_ in reports]):
            raise no_labels(session, column)
    earlier, later = earlier_and_later(labelled)
    progress("Testing on the latest reports", 0, 0)
    tested = fit([reports[id_] for id_ in earlier], [labels[id_] for id_ in earlier], learner, terms)
    found = list(assignments(tested, {id_: reports[id_] for id_ in later}, labels))
    progress("Training on all labelled reports", 0, 0)
    kept = fit([reports[id_] for id_ in labelled], [labels[id_] for id_ in labelled], learner, terms)
    with database.read() as session:
        languages = select(Report.language).where(among(session, col(Report.id), labelled)).distinct()
        kept = replace(kept, languages=sorted(session.exec(languages)))
        unlabelled = kept.readable(session, [id_ for id_ in reports if id_ not in labels])
    found += assignments(kept, {id_: reports[id_] for id_ in unlabelled}, {})
    scheme = Scheme(
        label_column=column,
        separator=separator,
        learner=learner,
        terms=terms,
        examples=len(labelled),
        last_report_id=ids[-1],
        categories=kept.categories,
        learnt=len(kept.categories),
        cutoff=kept.cutoff,
        weights=kept.pack(),
    )
    with database.lock(LOCK), database.write() as session:
        check_generation(session, read_in)
        session.exec(delete(Scheme).where(col(Scheme.label_column) == column))
        session.add(scheme)
        session.flush()
        store_assignments(session, scheme, found)
    # A batch may have arrived meanwhile.
    classify_new(database)
