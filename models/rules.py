"""What analysts have said about counting: which reports and passages are left out, and which sites belong together."""

from datetime import datetime

from sqlmodel import Field

from models.columns import NEVER_REUSE_IDS, Base, Moment, choice, now
from models.vocabulary import RuleKind


class Rule(Base, table=True):
    """A rule for all reports, including later ones. One that is withdrawn stays on record."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    kind: RuleKind = Field(sa_type=choice(RuleKind))
    subject: str = Field(description="A condition on a column, a pattern of wording, or a site.")
    target: str = Field(default="", description="What a site is merged into or grouped under, or else the reason.")
    author: str
    made_at: datetime = Field(default_factory=now, sa_type=Moment)
    withdrawn_by: str | None = None
    withdrawn_at: datetime | None = Field(default=None, sa_type=Moment)
    is_due: bool = Field(default=False, description="Whether the reports that it matches await a new analysis.")


class ExclusionDecision(Base, table=True):
    """An analyst's word on whether one report counts. Append-only: the latest holds, and it overrules every rule."""

    __table_args__ = NEVER_REUSE_IDS

    id: int = Field(default=None, primary_key=True)
    report_id: int = Field(foreign_key="report.id", index=True, ondelete="CASCADE")
    excluded: bool | None = Field(description="None leaves it to the rules again.")
    reason: str
    author: str
    made_at: datetime = Field(default_factory=now, sa_type=Moment)


class ExcludedReport(Base, table=True):
    """A report that is left out of all counts. It is derived from the decisions and the rules."""

    report_id: int = Field(foreign_key="report.id", primary_key=True, ondelete="CASCADE")
    rule_id: int | None = Field(foreign_key="rule.id", description="None if an analyst excluded it by hand.")
    reason: str
