"""Rebuilding all that was derived from the spaCy model and the encoder.

One transaction deletes it all and marks each batch as unfinished. The ordinary steps of an ingest then bring it back,
so old vectors never meet new ones, and an interrupted rebuild resumes as an ingest does.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
from sqlmodel import Session, col, delete, select, update

from curation.learning.versions import make_outdated
from curation.maintenance.languages import changing_languages
from curation.maintenance.terms import UNSIGHTED, drop_unsighted
from curation.maintenance.topics import measure_again, supersede
from curation.messages import Progress, counted
from curation.pipeline.retrain import retrain
from curation.recurrences.snapshots import drop_snapshots
from curation.reports.batches import HAS_REPORTS
from curation.reports.language import assumed_languages, report_languages, taken_for_english
from curation.reports.state import Stage, set_stage, stage
from curation.settings import Settings
from curation.text.analysers import analyser_for, changed_model, choose_encoder, remember_models
from curation.text.languages import ENGLISH, language_name
from curation.topics.members import canonical_ids
from curation.words.vectors import forget_words
from models.abbreviations import Meaning
from models.bulk import among
from models.database import Database
from models.insight import Study
from models.recurrences import Citation, Cue, Neighbourhood, Profile
from models.reports import next_generation
from models.snapshots import Supersession
from models.steering import Capture, SeedVectors, TopicOdds
from models.tables import Batch, Fact, Membership, Model, Passage, Sighting, Term, Topic
from models.vocabulary import Kind, Origin, Status

_DERIVED = (
    Sighting,
    Passage,
    Model,
    Capture,
    SeedVectors,
    TopicOdds,
    Profile,
    Neighbourhood,
    Cue,
    Citation,
    Study,
    Supersession,
)
_SIGNATURE = "signature of the models"
_PROBE = (
    "During the night shift an operator noticed water under the second pump. The seal had worn through, "
    "so the crew isolated the line, fitted a spare, and wrote to the supplier about the early failure."
)
# One model stays above the first in 8 bits and in 32. Under another name it may be a tuned one, so more is asked.
_SAME_ENCODER, _SAME_ENCODER_RENAMED = 0.95, 0.999


def follow_models(database: Database, settings: Settings, *, anyway: bool = False) -> list[str]:
    """Begin a rebuild if other models analysed the reports, or `anyway`, and return notes for the user.

    Models are compared by their output, since a folder's content can change, and one model can have two names. The
    caller holds the ingest lock.
    """
    with database.read() as session:
        found = assumed_languages(session) if anyway else {}
        languages = Counter(report_languages(session)) + Counter(found.values()) - Counter({ENGLISH: len(found)})
    chosen, notes = choose_encoder(database, settings, languages, anew=anyway)
    signature = _signature(chosen)
    with database.read() as session:
        stored, begun = session.get(Fact, _SIGNATURE), stage(session) is not None
        renamed = changed_model(session, settings) is not None or chosen.pinned_encoder != settings.pinned_encoder
        due = not _alike(stored.value, signature, renamed) if stored else bool(changed_model(session, settings))
    if due or (anyway and not begun):
        with database.lock("ranking"), database.write() as session:
            found = found if anyway else assumed_languages(session)
            with changing_languages(session, found):
                _discard(session)
            _remember(session, chosen, signature)
        foreign = Counter(language for language in found.values() if language != ENGLISH).most_common()
        said = "Found {} in {}, which had been taken for English."
        notes = [said.format(counted(count, "report"), language_name(code)) for code, count in foreign] + notes
    elif renamed or not stored or stored.value.get("revision") != signature["revision"]:
        with database.write() as session:
            _remember(session, chosen, signature)
    with database.read() as session:
        if languages.keys() - {ENGLISH} and (finding := taken_for_english(session)):
            notes.append(f"{finding} `termtide rebuild` gives them their language.")
    return notes


def analyse_all(database: Database, analyse: Callable[[Batch], object]) -> None:
    """Analyse every batch, measure the topics again, and move the rebuild on to finding candidates.

    All analysis comes first, since a topic's members may be in any batch.
    """
    with database.read() as session:
        batches = session.exec(select(Batch).order_by(col(Batch.id))).all()
    for batch in batches:
        analyse(batch)
    measure_again(database)
    with database.write() as session:
        set_stage(session, Stage.FINDING)


def conclude(database: Database, settings: Settings, progress: Progress) -> str:
    """End a rebuild: drop the terms that were not found again, retrain, and return a note for the user."""
    progress("Retraining", 0, 0)
    with database.lock("ranking"):
        with database.write() as session:
            drop_unsighted(session)
            for kind in Kind:
                make_outdated(session, kind)
        retrain(database, settings)
        with database.write() as session:
            set_stage(session, None)
    return f"Analysed all reports again, with {settings.spacy_model} and {settings.encoder_in_use}."


def _discard(session: Session) -> None:
    """Delete all that the models gave, mark the batches as unfinished, and start a new generation."""
    for table in _DERIVED:
        session.exec(delete(table))
    forget_words(session)
    # A retired topic is never filed under again, so what it has is its history.
    retired = among(session, col(Membership.topic_id), canonical_ids(session, Status.RETIRED))
    session.exec(delete(Membership).where(col(Membership.origin) == Origin.MODEL, ~retired))
    session.exec(update(Topic).values(filed_from=None, basis=None))
    session.exec(delete(Meaning).where(col(Meaning.source).is_(None)))
    session.exec(update(Meaning).values(count=0, report_id=None))
    # Terms stay until the end, so that reviewers' answers about them are taken meanwhile.
    session.exec(update(Term).values(UNSIGHTED))
    supersede(session.exec(select(Topic).where(Topic.status == Status.PENDING)))
    drop_snapshots(session)
    session.exec(update(Batch).where(HAS_REPORTS).values(has_terms=False, has_topics=False))
    next_generation(session)
    set_stage(session, Stage.ANALYSING)


def _remember(session: Session, settings: Settings, signature: dict[str, Any]) -> None:
    remember_models(session, settings)
    session.merge(Fact(name=_SIGNATURE, value=signature))


def _signature(settings: Settings) -> dict[str, Any]:
    """Return what identifies the configured models, including the encoder's vector for a fixed text."""
    analyser = analyser_for(settings)
    (vector,), metas = analyser.encoder.vectors([_PROBE]), [one.meta for one in analyser.pipelines.values()]
    return {
        "spacy_model": ", ".join(f"{meta['name']} {meta['version']}" for meta in metas),
        "prompts": [prompt for prompt in analyser.encoder.network.prompts.values() if prompt],
        "revision": analyser.encoder.network.revision,
        "vector": vector.astype(float).round(4).tolist(),
    }


def _alike(one: dict[str, Any], other: dict[str, Any], renamed: bool) -> bool:
    """Return whether two signatures are of the same models."""
    if one["spacy_model"] != other["spacy_model"] or len(one["vector"]) != len(other["vector"]):
        return False
    if one.get("prompts", []) != other["prompts"]:
        return False
    renamed = renamed or one.get("revision", other["revision"]) != other["revision"]
    return bool(np.dot(one["vector"], other["vector"]) >= (_SAME_ENCODER_RENAMED if renamed else _SAME_ENCODER))
