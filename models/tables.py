"""The main tables. Reports and decisions are the truth, and the others are derived from them."""

import secrets
from datetime import datetime
from typing import Any

from sqlalchemy import JSON, Index
from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, WIDE_INTEGER, Base, Moment, choice, now
from models.vocabulary import Kind, Manner, Origin, Ranking, Status, Verdict


class Fact(Base, table=True):
    """A single value that the workspace remembers."""

    name: str = Field(primary_key=True)
    value: Any = Field(sa_type=JSON)


class Batch(Base, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    name: str = Field(unique=True)
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    # Each is set in the transaction that stores those candidates, so interrupted work can be taken up again.
    has_terms: bool = False
    has_topics: bool = False
    attempts: int = Field(default=0, description="How often its analysis was begun, less the times that it was ended.")
    fault: str | None = Field(default=None, description="Why it is set aside, if it is. It quotes no report.")


def content_of(title: str | None, text: str) -> str:
    """Join a report's title and text, with a blank line between them."""
    return f"{title}\n\n{text}" if title else text


class Report(Base, table=True):
    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    batch_id: int = Field(foreign_key="batch.id", index=True)
    name: str = Field(unique=True, description="The id that users know it by.")
    fingerprint: str = Field(unique=True)
    has_id: bool = Field(default=False, description="Whether its name came with it, or was made up from its file.")
    text_digest: str = Field(default="", index=True, description="Of its text as it came, before any erasure.")
    source: str
    title: str | None = None
    date: str | None = None
    date_order: str | None = Field(default=None, description="How its file writes dates such as 03/04/2024, if known.")
    date_is_of_event: bool = Field(default=False, description="Whether the heading of the date's column says so.")
    site: str | None = None
    language: str = Field(default="en", index=True, description="Its ISO 639 code.")
    language_is_assumed: bool = Field(default=False, description="Whether release 0.1.0 took it for English unseen.")
    columns: dict[str, Any] = Field(default_factory=dict, sa_type=JSON)
    text: str

    @property
    def content(self) -> str:
        """The title and text together: what is analysed, and what offsets point into."""
        return content_of(self.title, self.text)

    @property
    def searched(self) -> str:
        """The text that a search finds the report by."""
        return f"{self.name} {self.site or ''} {self.content}"


class Passage(Base, table=True):
    """A stretch of a report, as analysed. `curation.text.passages` has the formats."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    report_id: int = Field(foreign_key="report.id", index=True, ondelete="CASCADE")
    start: int
    end: int
    language: str = "en"
    vector: bytes
    words: bytes
    word_vectors: bytes
    # Only in the passages that were chosen for the second encoder.
    second_vectors: bytes | None = None


class Term(Base, table=True):
    """A term candidate. Its id is a hash of its folded form and its language."""

    __table_args__ = (Index(None, "status", "score"),)

    id: int = Field(primary_key=True, sa_type=WIDE_INTEGER, sa_column_kwargs={"autoincrement": False})
    text: str
    language: str = "en"
    variants: str | None = Field(default=None, description="Counts by spelling, as JSON, when there are several.")
    count: int = 0
    reports: int = 0
    batch_id: int | None = Field(default=None, foreign_key="batch.id", description="The latest that it occurs in.")
    status: Status = Field(default=Status.PENDING, sa_type=choice(Status))
    decision_id: int | None = Field(default=None, description="The decision that accepts or rejects it.")
    score: float = 0.0
    model_id: int | None = Field(default=None, description="The version that scored it, which may be gone.")


class Sighting(Base, table=True):
    """How a term occurs in one batch. `curation.terms.places` and `statistics` have the formats."""

    __table_args__ = ({"sqlite_with_rowid": False},)

    batch_id: int = Field(foreign_key="batch.id", primary_key=True)
    term_id: int = Field(foreign_key="term.id", primary_key=True, index=True, sa_type=WIDE_INTEGER)
    places: bytes
    report_ids: bytes = Field(description="Every report that it is in, where `places` has only a few.")
    statistics: bytes


class Topic(Base, table=True):
    """A topic candidate. What was proposed never changes; `name`, `seeds` and `status` follow the decisions."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    uid: str = Field(
        default_factory=lambda: secrets.token_hex(4),
        description="Tells it from a topic that gets its id after a restore. Empty if it is older than this column.",
    )
    batch_id: int | None = Field(
        foreign_key="batch.id", ondelete="SET NULL", description="None if an expert made it, or its batch was removed."
    )
    split_from: int | None = Field(default=None, foreign_key="topic.id")
    keywords: list[str] = Field(sa_type=JSON)
    features: bytes
    superseded: bool = False
    status: Status = Field(default=Status.PENDING, sa_type=choice(Status), index=True)
    name: str | None = None
    seeds: list[str] | None = Field(default=None, sa_type=JSON)
    excluding: list[str] | None = Field(default=None, sa_type=JSON, description="Words that keep a report out of it.")
    filed_from: int | None = Field(default=None, description="Reports from this id on were considered for it.")
    basis: str | None = Field(default=None, description="Digests of the decisions that its filings follow.")
    resembles: int | None = Field(default=None, description="The accepted topic that a candidate's reports lean to.")
    emergence: float = Field(default=0.0, description="How sure it is that its subject came with its batch.")
    place: float = Field(default=0.0, description="What reviewing a pending candidate is likely to add.")
    merged_into: int | None = Field(default=None, foreign_key="topic.id")
    decision_id: int | None = Field(default=None, description="The decision that accepts or rejects it.")
    score: float = 0.0
    model_id: int | None = Field(default=None, description="The version that scored it, which may be gone.")


class Membership(Base, table=True):
    topic_id: int = Field(foreign_key="topic.id", primary_key=True)
    report_id: int = Field(foreign_key="report.id", primary_key=True, index=True, ondelete="CASCADE")
    origin: Origin = Field(sa_type=choice(Origin))
    confidence: float
    dropped: bool = Field(default=False, description="Whether the model takes this member of a candidate for a stray.")


class Decision(Base, table=True):
    """A reviewer's answer. It is append-only: a later row with the same source and candidate edits or withdraws it."""

    __table_args__ = (Index(None, "kind", "candidate_id"), NEVER_REUSE_IDS)

    id: int = Field(default=None, primary_key=True)
    kind: Kind = Field(sa_type=choice(Kind))
    candidate_id: int = Field(sa_type=WIDE_INTEGER)
    batch_id: int | None = Field(default=None, foreign_key="batch.id", ondelete="SET NULL")
    verdict: Verdict = Field(sa_type=choice(Verdict))
    reviewer: str
    alias: str | None = Field(default=None, description="The name that was given, if it only stands for `reviewer`.")
    via: str
    source: str = Field(index=True)
    settles: bool = False
    manner: Manner | None = Field(default=None, sa_type=choice(Manner), index=True)
    text: str | None = Field(default=None, description="A term's corrected form, or a topic's name.")
    keywords: list[str] | None = Field(default=None, sa_type=JSON)
    excluding: list[str] | None = Field(default=None, sa_type=JSON)
    merge_into: int | None = None
    shown: dict[str, Any] = Field(sa_type=JSON)
    decided_at: datetime = Field(sa_type=Moment, description="By the clock of the place where it was given.")
    effective_at: datetime = Field(
        default_factory=now, sa_type=Moment, description="That time by our clock. It orders a candidate's decisions."
    )
    recorded_at: datetime = Field(default_factory=now, sa_type=Moment)


class Model(Base, table=True):
    """One version of the ranking of terms or of topics. The newest of its kind serves."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    kind: Kind = Field(sa_type=choice(Kind), index=True)
    ranking: Ranking = Field(sa_type=choice(Ranking))
    created_at: datetime = Field(default_factory=now, sa_type=Moment)
    window: int
    last_decision_id: int = Field(description="The newest decision of its kind that existed at training.")
    accepted: int
    rejected: int
    cutoff: float = Field(default=0.5, description="The lowest recommended score. It follows the newest batch.")
    batch_ids: list[int] = Field(sa_type=JSON)
    decision_ids: list[int] = Field(sa_type=JSON)
    patterns: dict[str, bool] = Field(default_factory=dict, sa_type=JSON, description="POS patterns, open or closed.")
    listed: int | None = Field(default=None, description="How many undecided candidates the termbase had.")
    unfound: int | None = Field(default=None, description="How many terms the newest batch is expected to hide.")
    restores: int | None = Field(default=None, description="The earlier version that it is a copy of.")
    weights: bytes | None = None
