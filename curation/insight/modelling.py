"""Answering the questions that need a sample of the topics' reports. Importing this loads BERTopic."""

from typing import Any

from sqlmodel import Session

from curation.errors import InputError
from curation.insight import naming, questions
from curation.insight.distribution import distributions
from curation.insight.fitted import Fitted, Sample
from curation.insight.reduction import hierarchy, propose
from curation.insight.refinement import refine, wordings
from curation.reports.grouping import group_reports
from curation.settings import Settings
from curation.text.analysers import check_models
from curation.text.encoding import load_encoder
from curation.topics.scope import Scope, named_reports, topic_id
from models.vocabulary import Naming, Refinement


def answer_by_model(session: Session, settings: Settings, scope: Scope, question: questions.Question[Any]) -> Any:
    """Sample the topics' reports, and pass them to the function that answers this kind of question."""
    if isinstance(question, questions.Distribution):
        names = named_reports(session, question.report, question.batch)
        sample = Sample.read(session, scope, also=names)
        if not names.keys() <= sample.phrases.of_report.keys():
            raise InputError("The batch is still being analysed. Ask again once it is in.")
        return distributions(Fitted(sample), names)
    topic = topic_id(session, question.subject)
    sample = Sample.read(session, scope, topic)
    if not (rows := [row for row, one in enumerate(sample.topics) if topic in {None, one.id}]):
        raise InputError(f"{topic} has no reports yet.")
    match question:
        case questions.Reduction(min_size=min_size, number=number):
            return propose(Fitted(sample), min_size, number)
        case questions.Keywords(method=method):
            if method in {None, Refinement.KEYBERT}:
                check_models(session, settings)
            methods = [method] if method else list(Refinement)
            return list(refine(Fitted(sample), rows, methods, load_encoder(settings.pinned_encoder)))
        case questions.Names(method=Naming.ZERO_SHOT):
            check_models(session, settings)
            return naming.from_labels(sample, rows, question.choices, load_encoder(settings.pinned_encoder))
        case questions.Names(method=Naming.GENERATED):
            return naming.generated(Fitted(sample), rows, settings.generation_model)
        case questions.Names():
            return naming.from_terms(Fitted(sample), rows)
        case questions.Wording(by=by):
            return wordings(Fitted(sample), rows[0], group_reports(session, by))
    return hierarchy(Fitted(sample))
