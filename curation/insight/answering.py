"""Working out the answer to each kind of question. Importing this loads BERTopic."""

from collections.abc import Sequence
from typing import Any

from sqlmodel import Session

from curation.errors import InputError
from curation.insight import naming, quality, questions
from curation.insight.distribution import distributions
from curation.insight.findings import RefinedKeywords, SuggestedName
from curation.insight.fitted import Fitted
from curation.insight.grouping import group_reports
from curation.insight.hierarchy import hierarchy
from curation.insight.mapping import report_map
from curation.insight.reduction import propose
from curation.insight.reference import reference_texts
from curation.insight.refinement import refine
from curation.insight.sample import Sample
from curation.insight.scope import Scope, named_reports, topic_id
from curation.insight.wording import wordings
from curation.pretrained.generating import load_generator
from curation.settings import Settings
from curation.shares import check_models
from curation.text.analysis import Analyser, load_analyser
from models.vocabulary import Naming, Refinement


def answer(session: Session, settings: Settings, scope: Scope, question: questions.Question[Any]) -> Any:
    topic = topic_id(session, question.subject)
    if isinstance(question, questions.Map):
        return report_map(session, scope)
    if not any(one.reports for one in scope.topics):
        raise InputError(f"No {scope.status} topic has any report yet.")
    match question:
        case questions.Quality(reference=reference):
            texts = reference_texts(session) if reference else quality.workspace_texts(session)
            return quality.assess(scope.topics, texts, _analyser(settings).encoder)
        case questions.Distribution(report=report, batch=batch):
            names = named_reports(session, report, batch)
            sample = Sample.read(session, scope, also=names)
            if not names.keys() <= sample.phrases.of_report.keys():
                raise InputError("The batch is still being analysed. Ask again once it is in.")
            return distributions(Fitted(sample), names)
    sample = Sample.read(session, scope, topic)
    if not (rows := [row for row, one in enumerate(sample.topics) if topic in {None, one.id}]):
        raise InputError(f"{topic} has no reports yet.")
    match question:
        case questions.Reduction(min_size=min_size, number=number):
            return propose(Fitted(sample), min_size, number)
        case questions.Keywords(method=method):
            return _keywords(Fitted(sample), rows, [method] if method else list(Refinement), settings)
        case questions.Names():
            if question.method is Naming.ZERO_SHOT:
                check_models(session, settings)
            return _names(sample, rows, question, settings)
        case questions.Wording(by=by):
            return wordings(Fitted(sample), rows[0], group_reports(session, by))
    return hierarchy(Fitted(sample))


def _keywords(
    fitted: Fitted, rows: list[int], methods: Sequence[Refinement], settings: Settings
) -> list[RefinedKeywords]:
    by_method = [refine(fitted, rows, method, _analyser(settings)) for method in methods]
    return [found for of_topic in zip(*by_method, strict=True) for found in of_topic]


def _names(sample: Sample, rows: list[int], question: questions.Names, settings: Settings) -> list[SuggestedName]:
    if question.method is Naming.ZERO_SHOT:
        return naming.from_labels(sample, rows, question.choices, _analyser(settings).encoder)
    if question.method is Naming.GENERATED:
        return naming.generated(Fitted(sample), rows, load_generator(settings.generation_model))
    return naming.from_terms(Fitted(sample), rows)


def _analyser(settings: Settings) -> Analyser:
    return load_analyser(settings.spacy_model, settings.encoder)
