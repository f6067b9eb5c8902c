"""The values that a workspace returns, singly or in pages. They hold no connection to it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from curation.messages import batches_named, counted
from models.vocabulary import Kind, Ranking, Status, TermStatus, Verdict


@dataclass(frozen=True, slots=True)
class Context:
    """One occurrence of a term. The three parts are plain text."""

    report_id: str
    before: str
    term: str
    after: str


@dataclass(frozen=True, slots=True)
class TermCandidate:
    """A possible term, with its counts and its score.

    `status` is the review's verdict. `usage` has the statuses that the termbase gives it, in any of its meanings.
    `citation_form` is how the termbase would list it. `together_with` has the other forms of its concept that a
    decision on it covers, or that it was decided with. `language` is a code, such as "fr".
    """

    id: str
    term: str
    variants: list[str]
    long_forms: list[str]
    abbreviations: list[str]
    count: int
    reports: int
    score: float
    recommended: bool
    status: Status
    usage: list[TermStatus]
    contexts: list[Context]
    reasons: list[str]
    citation_form: str = ""
    together_with: list[str] = field(default_factory=list)
    language: str = "en"


@dataclass(frozen=True, slots=True)
class Abbreviation:
    """One meaning of an abbreviation.

    Reports define it `count` times, first in `example`; `source` is an imported list that has it. The ids are those of
    the term candidates, where there are any.
    """

    short: str
    long: str
    count: int
    example: str | None
    source: str | None
    short_id: str | None
    long_id: str | None


@dataclass(frozen=True, slots=True)
class ImportedAbbreviations:
    """How many of a file's meanings were new. `list_id` removes the list, and is None if it was imported before."""

    new: int
    known: int
    doubt: str = ""
    list_id: int | None = None


@dataclass(frozen=True, slots=True)
class ImportedList:
    """An imported list of abbreviations, under its file's name."""

    id: int
    name: str
    meanings: int


@dataclass(frozen=True, slots=True)
class Example:
    """An excerpt from one of a topic's reports."""

    report_id: str
    title: str | None
    excerpt: str


@dataclass(frozen=True, slots=True)
class TopicCandidate:
    """A proposed or decided topic. `resembles` names an accepted topic that a pending candidate might join.

    A report that mentions one of the `excluding` words is kept out of it.
    """

    id: str
    name: str
    keywords: list[str]
    score: float
    recommended: bool
    status: Status
    merged_into: str | None
    report_ids: list[str]
    examples: list[Example]
    resembles: str | None = None
    excluding: list[str] = field(default_factory=list)

    @property
    def reports(self) -> int:
        return len(self.report_ids)


@dataclass(frozen=True, slots=True)
class FiledReport:
    """A report with the topics that it is filed under, and the user's other `columns`.

    The `heading` is the title, or else the first words. `excluded` says why it is left out of all counts, if it is.
    `confidence` is the probability that it is on `topic`. If it is filed under none, `topic` may be a `guess`.
    """

    id: str
    batch: str
    date: str | None
    site: str | None
    title: str | None
    heading: str
    topic: str | None
    confidence: float | None
    other_topics: list[str]
    guess: bool
    language: str
    asset: str | None
    excluded: str | None
    columns: dict[str, Any]


@dataclass(frozen=True, slots=True)
class ModelVersion:
    """One version of the model that ranks terms or topics, and what it was trained on."""

    id: int
    kind: Kind
    ranking: Ranking
    created_at: datetime
    accepted: int
    rejected: int
    batches: list[str]
    decision_ids: list[int]
    restores: int | None
    unfound: int | None

    @property
    def outlook(self) -> str:
        """A sentence on how many more good candidates the newest batch should hold.

        It is empty unless an SVM ranks, since only its scores are calibrated and add up to an estimate.
        """
        if self.unfound is None or self.ranking is not Ranking.SVM:
            return ""
        # In replays of annotated corpora, the true number always lay between a third of the estimate and twice it.
        least, most = (round(float(f"{bound:.2g}")) for bound in (self.unfound / 3, 2 * max(self.unfound, 1)))
        return f"It expects the newest batch to hold {least:,} to {most:,} more."

    @property
    def description(self) -> str:
        subject, counts = f"{self.kind.capitalize()}s", f"{self.accepted:,} accepted and {self.rejected:,} rejected"
        if self.ranking is Ranking.SVM:
            batches = counted(len(self.batches), "batch")
            trained = f"trained on {counts} from {batches}"
            return f"{subject} are ranked by a linear SVM (model {self.id}), {trained}. {self.outlook}".strip()
        if self.ranking is Ranking.TERMBASE:
            return f"{subject} are ranked by what the termbase teaches. Decisions join in once there are both kinds."
        if self.restores is not None:
            return f"{subject} are ranked by statistics, as in model {self.restores}, until there are new decisions."
        had = f"the last retraining had {counts}"
        return f"{subject} are ranked by statistics. The SVM needs both kinds of decision, and {had}."


@dataclass(frozen=True, slots=True)
class PastDecision:
    """One decision in the log. `together_with` has the other forms of a term that it covers, in its `language`."""

    id: int
    kind: Kind
    candidate: str
    label: str
    verdict: Verdict
    text: str | None
    keywords: list[str] | None
    merge_into: str | None
    reviewer: str
    via: str
    source: str
    settles: bool
    batch: str | None
    decided_at: datetime
    together_with: list[str] = field(default_factory=list)
    language: str | None = None


@dataclass(frozen=True, slots=True)
class Reviewer:
    """One reviewer's tallies.

    `followed` and `overruled` count suggestions. `overturned` are those of the `rechecked` that did not hold.
    """

    reviewer: str
    decisions: int
    followed: int
    overruled: int
    unsure: int
    rechecked: int
    overturned: int


@dataclass(frozen=True, slots=True)
class Agreement:
    """How far two reviewers agree on the candidates that both decided.

    `kappa` is None if they only ever gave one verdict.
    """

    kind: Kind
    first: str
    second: str
    shared: int
    disagreed: int
    kappa: float | None


@dataclass(frozen=True, slots=True)
class Dispute:
    """A candidate on which reviewers disagree, with their opinions."""

    id: str
    kind: Kind
    label: str
    opinions: list[PastDecision]


@dataclass(frozen=True, slots=True)
class PassedOver:
    """A row that was not recorded, since its table gave it before, although its candidate now stands otherwise.

    `text` is the corrected form or the name that the candidate has now, if any.
    """

    place: str | None
    candidate: str
    label: str
    verdict: Verdict
    status: Status
    text: str | None

    @property
    def sentence(self) -> str:
        now = f"{self.status} ({self.text!r})" if self.text else self.status
        return f"Passed over {self.place or 'a row'}: {self.verdict} for {self.label!r}, which stays {now}."


@dataclass(frozen=True, slots=True)
class Recorded:
    """What became of some answers.

    `repeated` counts those of the `unchanged` that came in the same table before, and `passed_over` names any of
    these that no longer hold. `doubt` says how a file was read whose encoding is not sure. `conflicts` tells where
    the termbase, as someone has edited it, now differs from these verdicts.
    """

    new: int
    unchanged: int
    disputed: list[str]
    doubt: str = ""
    repeated: int = 0
    passed_over: list[PassedOver] = field(default_factory=list)
    conflicts: list[str] = field(default_factory=list)

    @property
    def repeats(self) -> list[str]:
        """The sentences that tell the user about the repeated rows."""
        counts = f"This table gave {counted(self.repeated, 'row')} before. What was decided since stands."
        remedy = "To give such a row anew, put it in a new workbook, or add a `workbook` column with a new value."
        named = [row.sentence for row in self.passed_over]
        return [counts] * bool(self.repeated) + named + [remedy] * bool(named)


@dataclass(frozen=True, slots=True)
class Ingested:
    """What an ingest did. `reports` counts the new and the `revised`, and without any there is no batch.

    In the `updated`, only other columns changed.
    """

    batches: list[str]
    reports: int
    revised: int
    known: int
    notes: list[str]
    updated: int = 0

    @property
    def batch(self) -> str | None:
        """The name of the newest batch that the ingest made, if any."""
        return self.batches[-1] if self.batches else None

    @property
    def summary(self) -> list[str]:
        added, known = counted(self.reports, "report"), counted(self.known, "report")
        sentences = [f"Added {added} as {batches_named(self.batches)}."] if self.batch else []
        sentences += [f"That revises {self.revised:,}. Earlier versions are kept."] if self.revised else []
        sentences += [f"Updated the other columns of {counted(self.updated, 'report')}."] if self.updated else []
        sentences += [f"Left out {known} that the workspace has already."] if self.known else []
        return sentences + self.notes


@dataclass(frozen=True, slots=True)
class Page[T]:
    """One page of a list.

    `total` is how many there are on all pages. Unless it is `exact`, there are at least that many.
    """

    items: list[T]
    offset: int
    total: int
    exact: bool = True


def page_of[T](everything: Sequence[T], offset: int, limit: int | None) -> Page[T]:
    """Return one page of a complete list."""
    return Page(list(everything[offset:][:limit]), offset, len(everything))


def uncounted_page[T](read: Sequence[T], offset: int, limit: int) -> Page[T]:
    """Return a page of a list whose length is unknown.

    `read` starts at the offset, and has one item more than the limit if there is a next page.
    """
    return Page(list(read[:limit]), offset, offset + len(read), exact=len(read) <= limit)
