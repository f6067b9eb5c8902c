"""A concept's topics: the accepted ones whose reports use it far more often than the other reports do."""

from collections import Counter, defaultdict

from sqlmodel import Session, func, select

from curation.ids import public_id
from curation.termbase.results import Named
from curation.text.search import unpack_ids
from curation.topics.members import filed_under_accepted
from models.tables import Report, Sighting, Topic
from models.termbase import Concept, Designation
from models.vocabulary import Kind, Status

_FEWEST_REPORTS = 2
_OVER_REPRESENTED = 3
_MOST_TOPICS = 5


def topics_of(session: Session, concept: str | None = None) -> dict[str, list[Named]]:
    """For one concept or for all, by id. The topic with most of its reports comes first."""
    names = dict(session.exec(select(Topic.id, Topic.name).where(Topic.status == Status.ACCEPTED)).all())
    if not names:
        return {}
    query = select(Concept.name, Sighting.report_ids).select_from(Concept).join(Designation)
    query = query.join(Sighting, Sighting.term_id == Designation.term_id)  # type: ignore[arg-type]
    packed, filed = defaultdict(list), defaultdict(list)
    for name, report_ids in session.exec(query.where(Concept.name == concept) if concept else query):
        packed[name].append(report_ids)
    for report, topic, _ in filed_under_accepted(session) if packed else ():
        filed[report].append(topic)
    sizes = Counter(topic for topics in filed.values() for topic in topics)
    total, found = session.exec(select(func.count()).select_from(Report)).one(), {}
    for name, some in packed.items():
        reports = unpack_ids(some)
        inside = Counter(topic for report in sorted(reports) for topic in filed.get(report, ()))
        found[name] = [
            Named(public_id(Kind.TOPIC, topic), names[topic] or "")
            for topic, count in inside.most_common()
            if count >= _FEWEST_REPORTS
            and count * (total - sizes[topic]) >= _OVER_REPRESENTED * (len(reports) - count) * sizes[topic]
        ][:_MOST_TOPICS]
    return found
