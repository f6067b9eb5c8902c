"""Bringing both models up to date with the decisions."""

from contextlib import AbstractContextManager, nullcontext
from functools import partial

from curation.learning.versions import is_outdated, prune, remember_target, restored, serving, standing_rollback
from curation.learning.window import read_window
from curation.pipeline.threads import in_background
from curation.reports.batches import newest_batch_id
from curation.reports.state import check_analysed
from curation.settings import Settings
from curation.terms.listed import needs_retraining
from curation.topics.staleness import changed_topics
from models.database import Database
from models.tables import Model
from models.vocabulary import Kind, Ranking


def retrain(database: Database, settings: Settings, *, before_new_batch: bool = False) -> list[Kind]:
    """Retrain each model that is out of date, and return their kinds. The caller holds the ranking lock.

    With `before_new_batch`, the newest batch counts as backlog, and filing is left to the new batch's own steps.
    """
    with database.read() as session:
        check_analysed(session)
        outdated = [
            kind
            for kind in Kind
            if is_outdated(session, kind, settings) or needs_retraining(session, serving(session, kind))
        ]
        newest = None if before_new_batch else newest_batch_id(session)
        is_filing_due = newest is not None and (Kind.TOPIC in outdated or changed_topics(session))
    with _refiling(database, settings) if is_filing_due else nullcontext():
        if Kind.TERM in outdated:
            _serve(database, settings, Kind.TERM, newest)
    # After the filing, so that a retraining that dies there is still due.
    if Kind.TOPIC in outdated:
        _serve(database, settings, Kind.TOPIC, newest)
    return outdated


def learn_from_termbase(database: Database, settings: Settings, batch_id: int) -> None:
    """Retrain the term model if the termbase has something new to teach it, and rescore this batch.

    A listed term can be learnt from only once a batch has shown it in use, and that batch should gain by it.
    """
    with database.read() as session:
        has_news = needs_retraining(session, serving(session, Kind.TERM))
    if has_news:
        _serve(database, settings, Kind.TERM, batch_id)


def roll_back(database: Database, settings: Settings, version_id: int) -> Kind:
    """Put an earlier model version back in service, and return its kind. The caller holds the ranking lock."""
    with database.read() as session:
        model, newest = restored(session, version_id, settings.window), newest_batch_id(session)
    _serve(database, settings, model.kind, newest, model)
    return model.kind


def _refiling(database: Database, settings: Settings) -> AbstractContextManager[object]:
    from curation.topics.refiling import refile

    return in_background(partial(refile, database, settings, everything=False, locked=True))


def _serve(database: Database, settings: Settings, kind: Kind, newest: int | None, given: Model | None = None) -> None:
    """Put the given model in service, or else a newly trained one. While a rollback stands, its model is used."""
    from curation.learning.scoring import Scorer
    from curation.terms import rescoring
    from curation.terms.ranking import TermRanker
    from curation.terms.training import add_termbase, train_terms
    from curation.topics.ranking import put_in_service, trained

    with database.read() as session:
        given = given or standing_rollback(session, kind, settings.window)
    if kind is Kind.TERM:
        with in_background(rescoring.read_pending, database, newest) as pending, database.read() as session:
            if given:
                ranker = TermRanker.of(session, given)
            else:
                model, precedents = train_terms(session, read_window(session, kind, settings.window))
                add_termbase(session, model, precedents)
                if model.ranking is Ranking.SVM:
                    model.weights = Scorer.unpack(model.weights).for_the_queue(model.accepted + model.rejected).pack()
                ranker = TermRanker(model, precedents)
        rescoring.put_in_service(database, ranker, pending.result(), settings)
    else:
        with database.read() as session:
            model = given or trained(session, settings.window)
        put_in_service(database, model, settings.recall_or_default)
    with database.write() as session:
        remember_target(session, kind, settings)
        prune(session, kind)
