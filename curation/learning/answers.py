"""What a reviewer says about a candidate, through any way in."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from models.vocabulary import Kind, Manner, Verdict


@dataclass(frozen=True, slots=True)
class TableFile:
    """A file of decisions: its name, a digest of its bytes, and whether it has the id of a review workbook."""

    name: str
    digest: str
    is_workbook: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Recording an answer again changes nothing. Recording another one with its `source` edits it.

    Attributes:
        candidate: The candidate's id. A term may be given by `term` instead, even if no report has it yet.
        language: The language of `term`, such as "fr". It is needed only where the reports leave that open.
        source: The answer's lasting identity where it was given. `Verdict.WITHDRAW` takes back what it said.
            Without one, the answer is the reviewer's current opinion of the candidate.
        text: The corrected form of a term, or the name of a topic.
        together_with: The other forms of a term's concept that the verdict covers, as `TermCandidate` has them. By
            default those that it lists now, or that the term was decided with before. Empty for this form alone.
        keywords: A topic's seed keywords, when the reviewer was able to edit them.
        excluding: Words that keep a report out of the topic. None leaves them as they are.
        leave_out: The ids of a topic's reports that do not belong in it, when the reviewer was able to untick them.
        merge_into: The id of the topic that this one is merged into.
        decided_at: When it was given, which sets its place among the others. By default it comes after them all.
        clock_offset: How far the clock that told `decided_at` is ahead of this machine's.
        settles: Overrules what anyone said before, which ends a dispute. `Verdict.REOPEN`, or a withdrawal
            that settles, leaves the candidate pending.
        seen: The highest id of the candidate's decisions that the reviewer saw, or 0. An answer that settles is
            refused if it would overrule what someone else has said since.
        manner: What became of a suggestion. A skip that is `Manner.UNSURE` asks for a closer look.
        origin: The table that it is a row of. A reviewer's row counts once, however often that table is recorded.
        file: The file that the table came in. A copy of one that was submitted before counts for nothing.
        place: Where an error message says that the answer is, such as a file and row.
    """

    kind: Kind
    verdict: Verdict
    reviewer: str
    candidate: str | None = None
    term: str | None = None
    language: str | None = None
    via: str = "python"
    source: str | None = None
    text: str | None = None
    together_with: list[str] | None = None
    keywords: list[str] | None = None
    excluding: list[str] | None = None
    leave_out: list[str] | None = None
    merge_into: str | None = None
    decided_at: datetime | None = None
    clock_offset: timedelta = timedelta()
    settles: bool = False
    seen: int | None = None
    manner: Manner | None = None
    origin: str | None = None
    file: TableFile | None = None
    place: str | None = None
