"""The reports that show what each accepted topic is about."""

from collections import defaultdict

from sqlmodel import Session, col, select

from curation.topics.members import expert_filings, homes, proposed_members
from models.steering import Capture


def read_examples(session: Session) -> tuple[dict[int, set[int]], set[int]]:
    """Each example's topics, the surest and newest first, and the reports that an expert put somewhere.

    An expert's filing of a report outweighs the rest. A seed's capture counts beside an accepted candidate, or a seed
    whose subject overlaps other topics would be left with only its poorest captures.
    """
    home = homes(session)
    said = expert_filings(session, home)
    seen = [(report, home[topic]) for topic, reports in proposed_members(session, home).items() for report in reports]
    captures = select(Capture.report_id, Capture.topic_id).order_by(col(Capture.report_id))
    captured = [(report, home[topic]) for report, topic in session.exec(captures) if topic in home]
    filed = [pair for pair, belongs in said.items() if belongs]
    examples: dict[int, set[int]] = {}
    for pairs in (filed, seen + captured):
        topics = defaultdict(set)
        for report, topic in sorted(pairs, reverse=True):
            if report not in examples and said.get((report, topic), True):
                topics[report].add(topic)
        examples |= topics
    # What was only taken out of a topic is an example of none.
    examples |= {report: set() for report, _ in sorted(said, reverse=True) if report not in examples}
    return examples, {report for report, _ in filed}
