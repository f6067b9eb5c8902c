"""The example reports that teach the classifier each accepted topic.

They come from experts' filings, from accepted candidates, and from the reports that a topic's seeds capture.
"""

from collections import defaultdict

from sqlmodel import Session, col, select

from curation.topics.members import expert_filings, homes, proposed_members
from curation.topics.seeds import mentions
from models.steering import Capture


def read_examples(session: Session) -> tuple[dict[int, set[int]], set[int]]:
    """Return each example report's topics, surest and newest first, and the reports that an expert filed.

    An expert's filing of a report outweighs its having been in an accepted candidate. A seed's capture counts beside
    both, or a seed whose subject overlaps other topics would be left with only its poorest captures. Beside an expert's
    filing, a capture counts only if the report mentions the seed.
    """
    home = homes(session)
    said = expert_filings(session, home)
    seen = [(report, home[topic]) for topic, reports in proposed_members(session, home).items() for report in reports]
    captures = select(Capture.report_id, Capture.topic_id).order_by(col(Capture.report_id))
    captured = [(report, home[topic]) for report, topic in session.exec(captures) if topic in home]
    filed = [pair for pair, belongs in said.items() if belongs]
    examples: dict[int, set[int]] = {}
    for pairs in (filed, seen):
        topics = defaultdict(set)
        for report, topic in sorted(pairs, reverse=True):
            if report not in examples and said.get((report, topic), True):
                topics[report].add(topic)
        examples |= topics
    fixed = {report for report, _ in filed}
    saying = mentions(session, fixed & {report for report, _ in captured})
    for report, topic in reversed(captured):
        if said.get((report, topic), report not in fixed or report in saying.get(topic, ())):
            examples.setdefault(report, set()).add(topic)
    # What was only taken out of a topic is an example of none.
    examples |= {report: set() for report, _ in sorted(said, reverse=True) if report not in examples}
    return examples, fixed
