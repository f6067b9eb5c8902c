"""What a reviewer says about a candidate, through any way in."""

from dataclasses import dataclass
from datetime import datetime

from models.vocabulary import Kind, Manner, Verdict


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Recording an answer again changes nothing. Recording another one with its `source` edits it.

    Attributes:
        candidate: The candidate's id. A term may be given by `term` instead, even if no report has it yet.
        source: The answer's lasting identity where it was given. `Verdict.WITHDRAW` takes back what it said.
            Without one, the answer is the reviewer's current opinion of the candidate.
        text: The corrected form of a term, or the name of a topic.
        keywords: A topic's seed keywords, when the reviewer was able to edit them.
        merge_into: The id of the topic that this one is merged into.
        settles: Overrules what anyone said before, which ends a dispute. `Verdict.REOPEN`, or a withdrawal
            that settles, leaves the candidate pending.
        manner: What became of a suggestion. A skip that is `Manner.UNSURE` asks for a closer look.
        place: Where an error message says that the answer is, such as a file and row.
    """

    kind: Kind
    verdict: Verdict
    reviewer: str
    candidate: str | None = None
    term: str | None = None
    via: str = "python"
    source: str | None = None
    text: str | None = None
    keywords: list[str] | None = None
    merge_into: str | None = None
    decided_at: datetime | None = None
    settles: bool = False
    manner: Manner | None = None
    place: str | None = None
