"""Drawing reports at random for an expert to check, with known chances that favour the doubtful."""

from collections.abc import Collection
from hashlib import sha256

import numpy as np
from sqlmodel import Session, col, select

from curation.ids import public_id
from curation.reports.exclusions import COUNTED
from curation.topics.estimates import Estimates, read_doubt
from curation.topics.lookup import accepted_names
from curation.topics.members import canonical_ids, filed_by_hand
from curation.topics.odds import Doubles
from curation.topics.steering.results import TopicQuality
from models.bulk import insert_all
from models.steering import AuditDraw
from models.tables import Batch, Report
from models.vocabulary import Kind

# How many reports are drawn when nobody says: about a quarter of an hour's work. No fewer are drawn at once, since
# the first of a draw of one would have so small a chance that its answer outweighed dozens of later ones.
USUAL_SAMPLE = 30


def draw(session: Session, batch_id: int | None, size: int) -> dict[int, float]:
    """Return the chances of up to `size` reports to check, by id, of one batch or of all.

    Those that were drawn before and still wait come first. The others are drawn now, and their chances are stored.
    A report that an expert picked and filed is not drawn, since it would pass for a check.
    """
    if not canonical_ids(session):
        return {}
    query = select(Report.id, Report.fingerprint).join(Batch).where(Batch.has_topics, COUNTED)
    frame = dict(session.exec(query if batch_id is None else query.where(Batch.id == batch_id)).all())
    drawn = session.exec(select(AuditDraw).order_by(col(AuditDraw.place))).all()
    answered = set(session.exec(filed_by_hand()))
    waiting = {one.report_id: one.chance for one in drawn if one.report_id in frame and one.report_id not in answered}
    if len(waiting) >= size or not frame:
        return dict(list(waiting.items())[:size])
    doubt = dict(zip(sorted(session.exec(select(Report.id))), read_doubt(session).tolist(), strict=True))
    ids = sorted(id_ for id_ in frame.keys() - answered - {one.report_id for one in drawn} if doubt[id_])
    uniform = np.array([_uniform(frame[id_]) for id_ in ids])
    sample = priority_sample(np.array([doubt[id_] for id_ in ids]), uniform, max(size - len(waiting), USUAL_SAMPLE))
    new, first = {ids[at]: chance for at, chance in sample.items()}, drawn[-1].place + 1 if drawn else 0
    rows = ({"report_id": id_, "place": place, "chance": new[id_]} for place, id_ in enumerate(new, first))
    insert_all(session, AuditDraw, rows)
    return dict(list((waiting | new).items())[:size])


def qualities(session: Session, topic_ids: Collection[int] | None = None) -> list[TopicQuality]:
    """Return the estimated precision and recall of these accepted topics, or of all, sorted by name."""
    accepted = accepted_names(session).items()
    names = {id_: name for id_, name in accepted if topic_ids is None or id_ in topic_ids}
    estimates, doubt = Estimates.read(session, names), read_doubt(session)
    found = (
        TopicQuality(public_id(Kind.TOPIC, id_), name or "", estimates.filed(id_), *estimates.quality(id_, doubt))
        for id_, name in names.items()
    )
    return sorted(found, key=lambda one: one.name.casefold())


def priority_sample(weights: Doubles, uniform: Doubles, size: int) -> dict[int, float]:
    """Draw `size` positions with chances in proportion to the weights, and return the chances in the order drawn.

    This is priority sampling (Duffield, Lund and Thorup, 2007): a sum weighted by inverse chances is unbiased.
    """
    keys = uniform / weights
    order = np.argsort(keys, kind="stable")
    threshold = keys[order[size]] if size < len(keys) else np.inf
    return {at: float(min(weights[at] * threshold, 1)) for at in order[:size].tolist()}


def _uniform(fingerprint: str) -> float:
    """Return a report's own random number, from 0 to 1. It never changes, so a later draw extends the earlier ones."""
    return (int.from_bytes(sha256(f"audit {fingerprint}".encode()).digest()[:6]) + 1) / 2**48
