"""Answering the questions that need a sample of the topics' reports. Importing this loads BERTopic."""

from collections.abc import Mapping, Sequence
from itertools import batched
from typing import Any

import numpy as np
from sqlmodel import Session

from curation.errors import InputError
from curation.insight import naming, questions
from curation.insight.findings import TopicShare
from curation.insight.fitted import SEPARATOR, Fitted, Sample
from curation.insight.reduction import hierarchy, propose
from curation.insight.refinement import refine, wordings
from curation.reports.grouping import group_reports
from curation.settings import Settings
from curation.text.analysers import check_models
from curation.text.encoding import load_encoder
from curation.text.passages import Floats
from curation.topics.scope import Scope, named_reports, topic_id
from models.vocabulary import Naming, Refinement

_LEAST_SHARE = 0.02
_REPORTS_AT_ONCE = 100


def distributions(fitted: Fitted, names: Mapping[int, str]) -> list[TopicShare]:
    """Return each report's topic shares, largest first, given the reports' names by id.

    The shares may sum to less than 1: the rest resembles no topic, or is too slight to list.
    """
    shares = np.concatenate([_shares(fitted, some) for some in batched(list(names), _REPORTS_AT_ONCE)])
    topics = fitted.sample.topics
    return [
        TopicShare(name, topics[row].id, topics[row].name, float(of_report[row]))
        for name, of_report in zip(names.values(), shares[:, fitted.labels], strict=True)
        for row in np.argsort(-of_report, kind="stable")
        if of_report[row] >= _LEAST_SHARE
    ]


def _shares(fitted: Fitted, reports: Sequence[int]) -> Floats:
    shares, by_phrase = fitted.model.approximate_distribution(
        fitted.texts_of(reports),
        window=8,
        stride=2,
        padding=True,
        min_similarity=0.1,
        calculate_tokens=True,
        separator=SEPARATOR,
    )
    # BERTopic's shares are of the stretches that resemble any topic, so one such stretch would make a whole report.
    of_all: Floats = shares * np.array([phrases.any(axis=1).mean() for phrases in by_phrase])[:, None]
    return of_all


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
