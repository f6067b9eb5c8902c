"""Drawing reports at random for an expert to check, with known chances that favour the doubtful."""

from hashlib import sha256

import numpy as np
from sqlmodel import Session, col, select

from curation.ids import public_id
from curation.reports.exclusions import COUNTED
from curation.topics.estimates import Estimates
from curation.topics.members import expert_filings, homes
from curation.topics.odds import Doubles
from curation.topics.steering.results import TopicQuality
from models.bulk import insert_all
from models.steering import AuditDraw
from models.tables import Batch, Report, Topic
from models.vocabulary import Kind, Status

# How many reports are drawn when nobody says: about a quarter of an hour's work.
USUAL_SAMPLE = 30


def draw(session: Session, batch_id: int | None, size: int) -> dict[int, float]:
    """Return the chances of up to `size` reports to check, by id, of one batch or of all.

    Those that were drawn before and still wait come first. The others are drawn now, and their chances are stored.
    """
    home = homes(session)
    query = select(Report.id, Report.fingerprint).join(Batch).where(Batch.has_topics, COUNTED)
    frame = dict(session.exec(query if batch_id is None else query.where(Batch.id == batch_id)).all()) if home else {}
    drawn = session.exec(select(AuditDraw).order_by(col(AuditDraw.place))).all()
    answered = {report for report, _ in expert_filings(session, home, [one.report_id for one in drawn])}
    waiting = {one.report_id: one.chance for one in drawn if one.report_id in frame and one.report_id not in answered}
    if len(waiting) >= size or not frame:
        return dict(list(waiting.items())[:size])
    estimates = Estimates.read(session, home.values())
    doubt = dict(zip(estimates.reports.tolist(), estimates.doubt.tolist(), strict=True))
    ids = sorted(id_ for id_ in frame.keys() - {one.report_id for one in drawn} if doubt[id_])
    uniform = np.array([_uniform(frame[id_]) for id_ in ids])
    sample = priority_sample(np.array([doubt[id_] for id_ in ids]), uniform, size - len(waiting))
    new, first = {ids[at]: chance for at, chance in sample.items()}, drawn[-1].place + 1 if drawn else 0
    rows = ({"report_id": id_, "place": place, "chance": new[id_]} for place, id_ in enumerate(new, first))
    insert_all(session, AuditDraw, rows)
    return waiting | new


def qualities(session: Session) -> list[TopicQuality]:
    """Return each accepted topic's estimated precision and recall, sorted by name."""
    names = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
    estimates = Estimates.read(session, names)
    found = (
        TopicQuality(public_id(Kind.TOPIC, id_), name or "", estimates.filed(id_), *estimates.quality(id_))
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
