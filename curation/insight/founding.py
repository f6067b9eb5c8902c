"""Recognising a rise that appears only because a topic was discovered in that period's reports."""

from collections import defaultdict
from dataclasses import dataclass, field

from sqlmodel import Session, col, select

from curation.ids import public_id
from curation.insight.alarms import is_rise
from curation.topics.members import homes, proposed_members
from models.tables import Report, Topic
from models.vocabulary import Kind


@dataclass(frozen=True, slots=True)
class Founding:
    """The reports that a topic was proposed with, and all the reports of the batches that it was proposed in."""

    founders: set[int] = field(default_factory=set)
    batches: set[int] = field(default_factory=set)

    def explains(self, members: set[int], period: set[int], baseline: set[int], support: int, level: float) -> bool:
        """Tell whether a rise is only an effect of how the topic was discovered.

        Founders are all in the topic, while other reports are in it only if the classifier recognises them. So a real
        rise has to hold among reports that were treated alike: those that are not founders, or those of the founding
        batches.
        """
        if not self.founders & period:
            return False
        # Those batches have no more weight in the period than before it.
        if baseline & self.batches and not is_rise(self.batches, period, baseline, support, level):
            return False
        return not (
            is_rise(members, period - self.founders, baseline - self.founders, support, level)
            or is_rise(members, period & self.batches, baseline & self.batches, support, level)
        )


def foundings(session: Session) -> defaultdict[str, Founding]:
    """Return each accepted topic's founding, including those of the candidates that were merged into it."""
    home, of_batch, found = homes(session), defaultdict(set), defaultdict[str, Founding](Founding)
    for report, batch in session.exec(select(Report.id, Report.batch_id)):
        of_batch[batch].add(report)
    proposed = proposed_members(session, home)
    for topic, batch_id in session.exec(select(Topic.id, Topic.batch_id).where(col(Topic.batch_id).is_not(None))):
        if topic in home:
            founding = found[public_id(Kind.TOPIC, home[topic])]
            founding.founders.update(proposed.get(topic, ()))
            founding.batches.update(of_batch[batch_id or 0])
    return found
