"""What is kept beside the log of decisions: who is who, and what each has submitted by table."""

from sqlmodel import Field

from models.columns import WIDE_INTEGER, Base, choice
from models.vocabulary import Kind


class Alias(Base, table=True):
    """Another name that a reviewer decides under, such as their login name."""

    name: str = Field(primary_key=True, description="In lower case.")
    reviewer: str | None = Field(description="Their address. None if an admin said that it is nobody's alias.")


class SubmittedRow(Base, table=True):
    """What a table of decisions said about a candidate when a reviewer last submitted it, as digests."""

    origin: str = Field(primary_key=True, description="The table's. Empty for those of the first release.")
    reviewer: str = Field(primary_key=True, description="The name as it was given.")
    kind: Kind = Field(primary_key=True, sa_type=choice(Kind))
    candidate_id: int = Field(primary_key=True, sa_type=WIDE_INTEGER)
    content: str
    settles: bool
