"""What is kept beside the log of decisions: who is who, what each has said again, and what they submitted by table."""

from datetime import datetime

from sqlmodel import Field

from models.columns import WIDE_INTEGER, Base, Moment, choice
from models.vocabulary import Kind


class Alias(Base, table=True):
    """Another name that a reviewer decides under, such as their login name."""

    name: str = Field(primary_key=True, description="In lower case.")
    reviewer: str | None = Field(description="Their address. None if an admin said that it is nobody's alias.")
    assumed: bool = Field(default=False, description="Whether it was inferred, rather than given by an admin.")


class Restatement(Base, table=True):
    """When a reviewer last gave an answer that changed nothing. It is logged after all if an earlier one comes late."""

    candidate_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    source: str = Field(primary_key=True)
    settles: bool = Field(primary_key=True)
    kind: Kind = Field(sa_type=choice(Kind))
    repeats: datetime | None = Field(sa_type=Moment, description="The time of its decision. None for a withdrawal.")
    reviewer: str = Field(description="The name as it was given.")
    via: str
    effective_at: datetime = Field(sa_type=Moment)


class CoveredForm(Base, table=True):
    """An index of the log: some decision on the term `asked_id` names this one as another form of its concept."""

    term_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    asked_id: int = Field(primary_key=True, index=True, sa_type=WIDE_INTEGER)


class MovedTerm(Base, table=True):
    """An id that a term had before its reports were given another language. Answers that name it still count."""

    id: int = Field(primary_key=True, sa_type=WIDE_INTEGER, sa_column_kwargs={"autoincrement": False})
    new_id: int = Field(sa_type=WIDE_INTEGER)
    language: str


class SubmittedRow(Base, table=True):
    """What a table of decisions said about a candidate when a reviewer last submitted it, as digests."""

    origin: str = Field(primary_key=True, description="The table's. Empty for those of the first release.")
    reviewer: str = Field(primary_key=True, description="The name as it was given.")
    kind: Kind = Field(primary_key=True, sa_type=choice(Kind))
    candidate_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    content: str
    settles: bool


class SubmittedFile(Base, table=True):
    """A file of decisions as it was first submitted, by which its copies are known."""

    digest: str = Field(primary_key=True, description="Of its bytes.")
    reviewer: str = Field(primary_key=True, description="The name as it was given.")
    name: str = Field(primary_key=True, description="A digest of the file's name.")
    settles: bool
